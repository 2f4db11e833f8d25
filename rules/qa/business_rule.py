"""Business rules, as Markdown files state them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_lowercase

from rules.qa.ids import DASH, id_key
from rules.qa.passages import Passage, passages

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
    def statement(self) -> str:
        return f"{self.id}: {self.text}"

    @property
    def manual(self) -> bool:
        return bool(_MANUAL.search(self.text))


Rules = Mapping[str, tuple[BusinessRule, ...]]
"""The statements of each id, by key."""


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


def strays_in(markdown: str, path: str) -> tuple[BusinessRule, ...]:
    """The table rows and lines of paragraphs that would be rules, were they list items."""
    return tuple(
        rule
        for passage in passages(markdown)
        for index, text in enumerate(passage.lines)
        if (rule := _opened_by(Passage("item", text, passage.line + index, passage.depth), path))
        and (rule.punctuated or not index)  # a wrapped sentence may put any word first
    )


def _opened_by(passage: Passage, path: str) -> BusinessRule | None:
    text = passage.text
    if manual := _MANUAL.match(text):
        text = f"{text[manual.end() :].lstrip()} {manual[0]}"
    found = None if passage.kind == "text" or passage.is_contents else _OPENING.match(text)
    if not found:
        return None
    rule_id, mark = found["id"], found["mark"]
    upper = rule_id.rstrip(ascii_lowercase).isupper()
    with_colon = ":" in (mark or "")
    # `BR-4` is an id on its own, and `br-4` and `BR4` only before a colon.
    if not ((upper or found["dash"]) if with_colon else (upper and found["dash"])):
        return None
    if id_key(rule_id).partition("-")[0] in _STANDARDS and not with_colon:
        return None
    punctuated = bool(mark) or passage.bold or passage.kind == "heading"
    return BusinessRule(re.sub(f"[{DASH}]", "-", rule_id), text[found.end() :], path, passage.line, punctuated)


def by_key(rules: Iterable[BusinessRule]) -> Rules:
    """The different statements of each id, without mere references to a rule that is stated elsewhere."""
    stated: dict[str, dict[str, BusinessRule]] = {}
    referred: dict[str, dict[str, BusinessRule]] = {}
    for rule in rules:
        (stated if rule.punctuated else referred).setdefault(rule.key, {}).setdefault(rule.text, rule)
    return {key: tuple(texts.values()) for key, texts in (referred | stated).items()}
