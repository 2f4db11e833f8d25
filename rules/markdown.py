"""The one place that reads Markdown as GitHub renders it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

CLOSING_KEYWORD = r"(?i)(?<![\w/-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::[^\S\n]*|[^\S\n]+)"
CLOSING_REFERENCE = CLOSING_KEYWORD + (
    r"(?:(?P<named>[\w.-]+/[\w.-]+)?#|GH-|https?://[^/\s]+/(?P<addressed>[\w.-]+/[\w.-]+)/issues/)"
    r"(?P<number>[1-9][0-9]{0,9})(?!\w)"
)
_MARKUP = (
    r"(?s)<!--(?P<comment>-?>|.*?(?:-->|\Z))|<[!?][^>]*+>"
    r"""|<(?P<tag>/?[A-Za-z][\w-]*+)(?P<attributes>(?>(?:"[^"<]*+"|'[^'<]*+'|[^<>])*))>"""
)
# The emoji that Unicode does not class as symbols, with those written as a name, a keycap or a variant.
_ODD_EMOJI = r":[a-z0-9_+-]+:|.\ufe0f?\u20e3|\W?[\ufe0e\ufe0f]|[ℹ‼⁉↔◻-◾⤴⤵〰〽]"
_INLINE_TAGS = frozenset(("a", "b", "del", "em", "i", "ins", "mark", "s", "span", "strike", "strong", "sub", "sup"))
_CODE_TAGS = frozenset(("code", "kbd", "pre", "samp", "tt"))
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}


class Kind(Enum):
    TEXT = auto()
    CODE = auto()
    LINK_TEXT = auto()
    ADDRESS = auto()
    """Where a link leads. It comes before the link's text."""
    MEDIA = auto()
    COMMENT = auto()


@dataclass(frozen=True)
class Span:
    kind: Kind
    text: str
    quoted: bool = False


@dataclass(frozen=True)
class Section:
    """A heading and what stands before the next one. The text above the first heading has level 0."""

    level: int
    heading: str
    spans: tuple[Span, ...]

    def text(self, *kinds: Kind) -> str:
        return "".join(span.text for span in self.spans if span.kind in kinds)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and a commit message needs none of it

    return MarkdownIt("commonmark", {"maxNesting": 40}).enable(["table", "strikethrough"])


def tokens(text: str) -> "list[Token]":
    """markdown-it's block tokens; `token.map` counts lines from 0, whatever the line ends."""
    return _parser().parse(text.removeprefix("\ufeff"))


def heading_key(text: str) -> str:
    """Equal for headings that differ only in level, case, spacing, a colon, emoji, ё/е or Unicode form."""
    # Symbols go first: NFKC would turn some of them, such as ℹ️, into letters.
    text = re.sub(_ODD_EMOJI, "", text)
    text = "".join(each for each in text if unicodedata.category(each) not in ("So", "Sk", "Cf", "Cn"))
    text = unicodedata.normalize("NFKC", text).casefold().replace("ё", "е")
    return " ".join(text.split()).lstrip("# ").rstrip(": ")


@lru_cache(maxsize=4)
def sections(text: str) -> tuple[Section, ...]:
    """What a reader sees, read from the rendered page, since raw HTML can open a heading or hide any Markdown."""
    parts: list[tuple[int, list[Span], list[Span]]] = [(0, [], [])]
    spans = parts[0][2]
    for part in _page(_rendered(text)):
        if isinstance(part, Span):
            spans.append(part)
        elif part:
            spans = []
            parts.append((part, spans, []))
        else:
            spans = parts[-1][2]
    shown = (Kind.TEXT, Kind.CODE, Kind.LINK_TEXT)
    return tuple(
        Section(level, "".join(span.text for span in heading if span.kind in shown).strip(), tuple(content))
        for level, heading, content in parts
    )


def _rendered(text: str) -> str:
    """Not by markdown-it, which takes seconds over some texts that anyone can post."""
    import pyromark

    source = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).encode(errors="replace").decode()
    on = pyromark.Options
    page = pyromark.html(
        source, options=on.ENABLE_TABLES | on.ENABLE_STRIKETHROUGH | on.ENABLE_TASKLISTS | on.ENABLE_GFM
    )
    # A wide table's short rows are padded, so a small text can make a great many empty cells.
    return re.sub(r"<td[^<>]*+></td>", "", page)


def _page(page: str) -> Iterator[Span | int]:
    """The page's spans, with a heading's level where it opens and 0 where it closes.

    Not html.parser: it shows an unclosed comment as text, where a browser hides the rest of the page.
    """
    from html import unescape

    depth = dict.fromkeys(("code", "a", "blockquote"), 0)
    position = 0
    for markup in re.finditer(_MARKUP, page + "<br>"):
        quoted = depth["blockquote"] > 0
        kind = Kind.CODE if depth["code"] else Kind.LINK_TEXT if depth["a"] else Kind.TEXT
        if markup.start() > position:
            yield Span(kind, unescape(page[position : markup.start()]), quoted)
        position = markup.end()
        if markup["tag"] is None:
            yield Span(Kind.COMMENT, (markup["comment"] or "").removesuffix("-->").removesuffix("<br>"), quoted)
            continue
        opens, tag = markup["tag"][0] != "/", markup["tag"].lstrip("/").lower()
        if (nest := "code" if tag in _CODE_TAGS else tag) in depth:
            depth[nest] = max(0, depth[nest] + (1 if opens else -1))
        if tag in _HEADING_LEVELS:
            yield _HEADING_LEVELS[tag] if opens else 0
        elif tag in ("img", "video"):
            yield Span(Kind.MEDIA, "", quoted)
        elif tag == "a" and (address := re.search(r"""href=["']([^"']*)""", markup["attributes"])):
            yield Span(Kind.ADDRESS, address[1], quoted)
        elif tag not in _INLINE_TAGS and tag not in _CODE_TAGS:
            yield Span(Kind.TEXT, "\n", quoted)


def linked_issues(body: str, repository: str | None) -> tuple[int, ...]:
    """The issues of `repository` (`owner/name`) that the body closes. Where it is unknown, only `#N` counts."""
    lines = (
        section.heading + "\n" + "".join(s.text if s.kind in (Kind.TEXT, Kind.ADDRESS) else "\n" for s in section.spans)
        for section in sections(body)
    )
    ours = ("", (repository or "").casefold())
    references = re.finditer(CLOSING_REFERENCE, "\n".join(lines))
    numbers = (int(ref["number"]) for ref in references if (ref["named"] or ref["addressed"] or "").casefold() in ours)
    return tuple(dict.fromkeys(numbers))
