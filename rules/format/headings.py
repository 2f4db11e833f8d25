"""A body has the required headings, each with something to read under it."""

import re
from collections.abc import Iterator, Sequence

from rules.format.body import Body
from rules.format.policy import BodyPolicy
from rules.format.rule import Problem, Rule, listed, nearest
from rules.format.visible import is_blank
from rules.markdown import CLOSING_KEYWORD, Kind, Section, heading_key

# What a template leaves to be filled in: `Closes #` with no number, and marks such as `...`.
_UNFILLED = CLOSING_KEYWORD + r"#(?:\(\w*+ ?\w*+\))?(?!\w)|\[x\]|[][.…_*:?–—-]"


def _problems(body: Body, policy: BodyPolicy) -> Iterator[Problem]:
    if not policy.headings:
        return
    for heading, under in body.under(policy.headings).items():
        if not under:
            yield _missing(_written(heading), body.sections, policy)
        elif not any(map(_has_content, under)):
            yield _empty(_written(heading), under)


def _has_content(section: Section) -> bool:
    text = re.sub(_UNFILLED, "", section.text(Kind.TEXT)) + section.text(Kind.CODE, Kind.LINK_TEXT)
    return not is_blank(text) or any(span.kind is Kind.MEDIA for span in section.spans)


def _empty(heading: str, under: Sequence[Section]) -> Problem:
    if any(section.text(Kind.COMMENT).strip() for section in under):
        seen = f"The section `{heading}` shows nothing: its only text is hidden in a comment."
        return Problem(seen, "Write the answer outside the `<!-- -->` marks.")
    return Problem(f"The section `{heading}` is empty.", "Write something under the heading.")


def _missing(heading: str, sections: Sequence[Section], policy: BodyPolicy) -> Problem:
    key, seen = heading_key(heading), f"The heading `{heading}` is missing"
    for kind, cause in (
        (Kind.TEXT, "it is plain or bold text, or lacks the space after `##`"),
        (Kind.CODE, "it is inside code, by an indent or a fence"),
        (Kind.COMMENT, "it is hidden in a comment, after a `<!--`"),
    ):
        if key in map(heading_key, {line for section in sections for line in section.text(kind).splitlines()}):
            return Problem(
                f"{seen}: {cause}. Did you mean `{heading}`?",
                f"Write `{heading}` after a blank line.",
                suggestion=heading,
            )
    required = set(map(heading_key, policy.headings))
    others = {other: each.heading for each in sections if (other := heading_key(each.heading)) not in required}
    longer = (
        other for other in others if other and (other.startswith((f"{key} ", f"{key}:")) or key.startswith(f"{other} "))
    )
    if near := nearest(key, others, 0.65) or next(longer, None):
        seen = f"{seen}, but there is `{others[near]}`. Did you mean `{heading}`?"
        return Problem(seen, f"Rename `{others[near]}` to `{heading}`.", suggestion=heading)
    return Problem(f"{seen}.", f"Add `{heading}`, and write something under it.", suggestion=heading)


def _written(heading: str) -> str:
    return f"## {heading.lstrip('# ')}"


def _in_force(policy: BodyPolicy) -> Iterator[str]:
    if policy.headings:
        yield f"The body has these headings, each with text under it: {listed(map(_written, policy.headings))}."


RULE = Rule("heading", _problems, _in_force)
