"""Makes other people's text safe inside GitHub's Markdown: it shows as it was written, and does nothing."""

import re
from collections.abc import Iterator

from markupsafe import Markup

from bot.report.text import one_line, printable, shortened

PROSE_BYTES = 1500
CODE_BYTES = 400
FENCE_BYTES = 3000
GAP = "\N{ZERO WIDTH SPACE}"

# These act on the raw text, even within code, so each match is followed by a gap.
_LIVE = re.compile(
    r"""
      @(?=\w)     # agents search the raw comment for their name
    | <(?=!--)    # the start of prgate's hidden marker
    | `{16}(?=`)  # GitHub's parser stops counting backticks in a long run
    """,
    re.VERBOSE,
)
# A line of a fence is a line of the raw comment, where another bot may look for its slash commands.
_COMMAND = re.compile(r"^[^\S\n]*/(?=[a-z][\w-]*(?:\s|$))", re.MULTILINE | re.IGNORECASE)
_BACKTICKED = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# GitHub makes links, mentions and images of these after it has parsed, where a backslash no longer helps.
_LINKED = re.compile(r"://|www\.|@|#\d|gh-\d|:[\w+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>&~$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)])|(?=[-+#=:|/]))")


def prose(text: str, limit: int = PROSE_BYTES) -> Markup:
    """One line of Markdown, in which only `backticked` spans keep their meaning."""
    lines = (line.strip() for line in shortened(printable(text), limit).split("\n"))
    joined = "<br>".join(_prose_line(line) for line in lines if line)
    return Markup(_BLOCK_START.sub(r"\g<0>\\", joined))


def code(text: str) -> Markup:
    return Markup(_span(shortened(one_line(text), CODE_BYTES)))


def fence(text: str) -> Markup:
    content = _defused(shortened(printable(text), FENCE_BYTES).strip("\n"))
    content = _COMMAND.sub(rf"\g<0>{GAP}", content)
    ticks = "`" * max(3, _longest_run(content) + 1)
    return Markup(f"{ticks}text\n{content}\n{ticks}")


def cell(markdown: Markup) -> Markup:
    """Inert text, for a table: there a bar ends the cell even within code."""
    return Markup(str(markdown).replace("\\|", f"\\{GAP}|").replace("|", "\\|"))


def _prose_line(line: str) -> str:
    parts: list[str] = []
    after_code = False
    for piece, is_code in _pieces(line):
        if piece:
            # Two spans that touch would read as one longer run of backticks.
            parts.append(GAP * after_code + _span(piece) if is_code else _MARKUP.sub(r"\\\g<0>", _defused(piece)))
            after_code = is_code
    return "".join(parts)


def _pieces(line: str) -> Iterator[tuple[str, bool]]:
    """The line in pieces, each with whether it is to be shown as code."""
    for index, part in enumerate(_BACKTICKED.split(line)):
        if index % 2:
            yield part, True
            continue
        plain = ""
        for word in re.split(r"(\s+)", part):
            if _LINKED.search(word):
                core = word.lstrip("(\"'").rstrip(".,;!?)\"'")
                before, _, after = word.partition(core)
                yield from ((plain + before, False), (core, True))
                plain = after
            else:
                plain += word
        yield plain, False


def _span(text: str) -> str:
    content = _defused(text) or " "
    ticks = "`" * (_longest_run(content) + 1)
    padding = " " if content.strip(" ") and {content[0], content[-1]} & {"`", " "} else ""
    return f"{ticks}{padding}{content}{padding}{ticks}"


def _defused(text: str) -> str:
    return _LIVE.sub(rf"\g<0>{GAP}", text)


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
