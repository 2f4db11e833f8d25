"""Markdown as a flat run of headings, list items and text, from which rules and criteria are read."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from rules.markdown import tokens

if TYPE_CHECKING:
    from markdown_it.token import Token

_CHECKBOX = re.compile(r"\A\[[ xXхХ]?\](?:\s+|\Z)")


@dataclass(frozen=True)
class Passage:
    """A heading, the opening of a list item, or any other text."""

    kind: Literal["heading", "item", "text"]
    text: str
    line: int
    depth: int
    """How many list items it stands in."""
    level: int = 0
    """Of a heading."""
    bold: bool = False
    is_contents: bool = False
    """Whether it opens with a link to a heading, as a table of contents does."""
    lines: tuple[str, ...] = ()
    """Of a paragraph, or of the first cell in a table's row."""


@lru_cache(maxsize=1)
def passages(markdown: str) -> tuple[Passage, ...]:
    """What a reader sees, in order, without markup, checkboxes, comments or struck text."""
    return tuple(_passages(markdown))


def _passages(markdown: str) -> Iterator[Passage]:
    depth = 0
    all_tokens = tokens(markdown.replace("\u00a0", " "))  # pasted after a bullet, it would hide the item
    for index, token in enumerate(all_tokens):
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        line = token.map[0] + 1 if token.map else 0
        if token.type in ("fence", "code_block"):
            yield Passage("text", _tidy(token.content), line, depth)
        elif token.type == "html_block":
            text = _tidy(re.sub(r"(?s)<!--.*?(?:-->|\Z)|<[^<>]*>", " ", token.content))
            if heading := re.match(r"(?i)\s*(?:<details[^<>]*>\s*)?<(?:h([1-6])|summary)\b", token.content):
                yield Passage("heading", text, line, depth, int(heading[1] or 6))
            elif text:
                yield Passage("text", text, line, depth)
        elif token.type == "inline":
            yield _inline(token, all_tokens[max(0, index - 2) : index], line, depth)


def _inline(token: "Token", openers: "list[Token]", line: int, depth: int) -> Passage:
    children = [child for child in token.children or () if child.type != "text" or child.content]
    words, struck = [], 0
    for child in children:
        struck += child.nesting if child.tag == "s" else 0
        if not struck and child.type != "html_inline":
            words.append("\n" if child.type.endswith("break") else child.content)
    text = _CHECKBOX.sub("", _tidy("".join(words)))
    bold = bool(children) and children[0].type == "strong_open"
    if openers[-1].type == "heading_open":
        return Passage("heading", text, line, depth, int(openers[-1].tag[1]))
    if openers[0].type == "list_item_open":
        is_contents = any(re.match(r"[^:]*#", str(child.attrs.get("href", ""))) for child in children[:1])
        return Passage("item", text, line, depth, bold=bold, is_contents=is_contents)
    opens_a_line = openers[-1].type == "paragraph_open" or openers[0].type == "tr_open"
    lines = tuple(map(_tidy, "".join(words).split("\n"))) if opens_a_line else ()
    return Passage("text", text, line, depth, bold=bold, lines=lines)


def _tidy(text: str) -> str:
    return " ".join(re.sub("[\u200b-\u200f\u2060\ufeff\u00ad]", "", unicodedata.normalize("NFC", text)).split())
