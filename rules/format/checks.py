"""The list of format rules, and how each kind of text is put to them."""

from collections.abc import Iterator, Sequence

from rules.format import (
    breaking,
    change_type,
    headings,
    language,
    layout,
    length,
    letter_case,
    linked_issue,
    scope,
    syntax,
)
from rules.format.body import MAX_CHARACTERS, Body
from rules.format.generated import is_fixup, is_revert
from rules.format.header import Header
from rules.format.policy import BodyPolicy, FormatPolicy, TitlePolicy
from rules.format.rule import Problem, Rule

HEADER_RULES: tuple[Rule[Header, TitlePolicy], ...] = (
    syntax.RULE,
    change_type.RULE,
    scope.RULE,
    breaking.RULE,
    length.RULE,
    letter_case.RULE,
    language.HEADER_RULE,
)
BODY_RULES: tuple[Rule[Body, BodyPolicy], ...] = (
    headings.RULE,
    language.BODY_RULE,
    linked_issue.RULE,
)
MESSAGE_RULES: tuple[Rule[Sequence[str], FormatPolicy], ...] = (layout.RULE,)

Named = tuple[str, Problem]
"""A problem, after the name of the rule that found it."""


def header_problems(text: str, policy: TitlePolicy) -> list[Named]:
    """Each problem that can be repaired suggests the wholly corrected header, if that would pass."""
    text = text.rstrip()
    if is_revert(text):
        return []
    if is_fixup(text):
        fix = "Fold it into the commit that it corrects, or give it a subject of its own."
        return [("fixup", Problem("It marks a commit to be folded into another, and must not land.", fix, text))]
    header = Header.read(text, policy.types)
    found = _header_problems(header, policy)
    repairs = [problem.repair for _, problem in found if problem.repair is not None]
    suggestion = None
    if repairs:
        repaired = header._replace(**{part: value for repair in repairs for part, value in repair.items()})
        corrected = f"{repaired.opening} {repaired.description}"
        suggestion = None if _header_problems(Header.read(corrected, policy.types), policy) else corrected
    return [(name, problem._replace(excerpt=text or None, suggestion=suggestion)) for name, problem in found]


def _header_problems(header: Header, policy: TitlePolicy) -> list[Named]:
    return [(rule.name, problem) for rule in HEADER_RULES for problem in rule.problems(header, policy)]


def body_problems(body: Body, policy: BodyPolicy) -> Iterator[Named]:
    if len(body.text) > MAX_CHARACTERS:
        seen = f"The body has {len(body.text):,} characters; GitHub takes at most {MAX_CHARACTERS:,}."
        yield "length", Problem(seen, "Shorten it, and link to long logs.")
    else:
        yield from ((rule.name, problem) for rule in BODY_RULES for problem in rule.problems(body, policy))


def message_lines(message: str) -> list[str]:
    """A message's lines without the blank ones around them; always at least one."""
    return "\n".join(line.rstrip() for line in message.removeprefix("\ufeff").split("\n")).strip("\n").split("\n")


def message_problems(lines: Sequence[str], policy: FormatPolicy) -> list[Named]:
    if is_revert(lines[0]):
        return []
    below = [(rule.name, problem) for rule in MESSAGE_RULES for problem in rule.problems(lines, policy)]
    return header_problems(lines[0], policy.title) + below
