"""Business rules, as Markdown files state them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from rules.markdown import tokens
from rules.qa.ids import DASH, id_key

if TYPE_CHECKING:
    from markdown_it.token import Token

_CHECKBOX = re.compile(r"\A\[[ xXхХ]?\](?:\s+|\Z)")
_OPENING = re.compile(
    rf"(?:\d+(?:\.\d+)*[.)]?\s+)?[^\w#]*(?P<id>[^\W\d_][^\W_]{{0,19}}?(?:[{DASH}_][^\W\d_][^\W_]{{0,19}}?){{0,3}}?"
    rf"(?P<dash>[{DASH}_])?\d+(?:[.{DASH}]\d+)*[a-z]?)(?![\w'’]|[.{DASH}]\w)(?P<mark>[\])]?\s*[:.)\]—–-]|\s*\Z)?\s*"
)
_STANDARDS = frozenset(("aes", "covid", "cve", "cwe", "ecma", "ieee", "iso", "pep", "rfc", "sha", "utf"))
_MANUAL = re.compile(r"(?i)[(\[]\s*(?:manual|вручную)\s*[)\]]")


@dataclass(frozen=True)
class BusinessRule:
    id: str
    text: str
    path: str | None = None
    """None for an acceptance criterion."""
    line: int | None = None
    punctuated: bool = True
    """False for `- BR-4 applies here too`, which may only refer to a rule."""

    @cached_property
    def key(self) -> str:
        return id_key(self.id)

    @property
    def manual(self) -> bool:
        return bool(_MANUAL.search(self.text))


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


def passages(markdown: str) -> Iterator[Passage]:
    """What a reader sees, in order, without markup, checkboxes, comments or struck text."""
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
            words.append(" " if child.type.endswith("break") else child.content)
    text = _CHECKBOX.sub("", _tidy("".join(words)))
    bold = bool(children) and children[0].type == "strong_open"
    if openers[-1].type == "heading_open":
        return Passage("heading", text, line, depth, int(openers[-1].tag[1]))
    if openers[0].type == "list_item_open":
        is_contents = any(re.match(r"[^:]*#", str(child.attrs.get("href", ""))) for child in children[:1])
        return Passage("item", text, line, depth, bold=bold, is_contents=is_contents)
    return Passage("text", text, line, depth, bold=bold)


def _tidy(text: str) -> str:
    return " ".join(re.sub("[\u200b-\u200f\u2060\ufeff\u00ad]", "", unicodedata.normalize("NFC", text)).split())


@dataclass
class _Draft:
    rule: BusinessRule
    opening: Passage
    more: list[str] = field(default_factory=list)

    def holds(self, passage: Passage) -> bool:
        if self.opening.kind == "heading":
            return passage.kind != "heading" or passage.level > self.opening.level
        return passage.depth - (passage.kind == "item") >= self.opening.depth


def rules_in(markdown: str, path: str) -> tuple[BusinessRule, ...]:
    """Each heading or list item that opens with an id. Its text is all that stands under it, but for other rules."""
    drafts: list[_Draft] = []
    enclosing: list[_Draft] = []
    for passage in passages(markdown):
        while enclosing and not enclosing[-1].holds(passage):
            enclosing.pop()
        rule = _opened_by(passage, path)
        if enclosing and not (rule and rule.punctuated):
            enclosing[-1].more.append(passage.text)
        if rule:
            drafts.append(_Draft(rule, passage))
            enclosing.append(drafts[-1])
    return tuple(replace(each.rule, text=" ".join(filter(None, (each.rule.text, *each.more)))) for each in drafts)


def _opened_by(passage: Passage, path: str) -> BusinessRule | None:
    text = passage.text
    if manual := _MANUAL.match(text):
        text = f"{text[manual.end() :].lstrip()} {manual[0]}"
    found = None if passage.kind == "text" or passage.is_contents else _OPENING.match(text)
    if not found:
        return None
    rule_id, mark = found["id"], found["mark"]
    upper = rule_id.rstrip("abcdefghijklmnopqrstuvwxyz").isupper()
    with_colon = ":" in (mark or "")
    if not (upper or found["dash"]) or not (with_colon or (upper and found["dash"])):
        return None
    if id_key(rule_id).partition("-")[0] in _STANDARDS and not with_colon:
        return None
    punctuated = bool(mark) or passage.bold or passage.kind == "heading"
    return BusinessRule(re.sub(f"[{DASH}]", "-", rule_id), text[found.end() :], path, passage.line, punctuated)


def by_key(rules: Iterable[BusinessRule]) -> dict[str, tuple[BusinessRule, ...]]:
    """The different statements of each id, without mere references to a rule that is stated elsewhere."""
    stated: dict[str, dict[str, BusinessRule]] = {}
    referred: dict[str, dict[str, BusinessRule]] = {}
    for rule in rules:
        (stated if rule.punctuated else referred).setdefault(rule.key, {}).setdefault(rule.text, rule)
    return {key: tuple(texts.values()) for key, texts in (referred | stated).items()}
