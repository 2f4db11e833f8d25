"""Finds the slash commands in a comment."""

import re
from dataclasses import dataclass

from rules.markdown import Kind, sections

_COMMAND = re.compile(r"(?P<indent>\s*)/gate(?:\s+(?P<name>\S+)(?P<arguments>.*))?\s*", re.IGNORECASE)
_UNDERLINE = re.compile(r" {0,3}(?:-+|=+)\s*")
_TAG = "\ue000"


@dataclass(frozen=True)
class Invocation:
    name: str
    """Casefolded, and not yet known to be a command."""
    arguments: str = ""


def commands_in(body: str) -> tuple[Invocation, ...]:
    """The lines that start with `/gate`, outside code, quotes and HTML comments."""
    lines = re.split(r"\r\n?|\n", body.removeprefix("\ufeff"))
    candidates = {number: match for number, line in enumerate(lines) if (match := _COMMAND.fullmatch(line))}
    shown = _shown_as_text(lines, candidates) if candidates else set()
    return tuple(
        Invocation((match["name"] or "help").casefold(), (match["arguments"] or "").strip())
        for number, match in candidates.items()
        if number in shown
    )


def _shown_as_text(lines: list[str], candidates: dict[int, re.Match[str]]) -> set[int]:
    """Tags each candidate with its number, and sees which tags a reader would find in the comment's own words.

    Block tokens alone cannot tell: code and comments also open within a paragraph, and in raw HTML.
    """
    # A signature's `--` would make a heading of the command above it, and `&` could spell a tag.
    tagged = ["" if _UNDERLINE.fullmatch(line) else re.sub(f"[&{_TAG}]", "?", line) for line in lines]
    for number, match in candidates.items():
        indent = match.end("indent")
        tagged[number] = f"{match['indent']}{_TAG}{number}{tagged[number][indent:]}"
    spans = (span for section in sections("\n".join(tagged)) for span in section.spans)
    words = (span.text for span in spans if span.kind is Kind.TEXT and not span.quoted)
    return {int(number) for text in words for number in re.findall(rf"{_TAG}(\d+)", text)}
