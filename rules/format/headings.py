"""A body has the required headings, each with something to read under it."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from rules.format.body import Body, text_of
from rules.format.policy import BodyPolicy
from rules.format.rule import Problem, Rule, listed, nearest
from rules.markdown import Kind, Section, heading_key

_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"


def _problems(body: Body, policy: BodyPolicy) -> Iterator[Problem]:
    required = {heading_key(heading): _written(heading) for heading in policy.headings}
    if not required:
        return
    sections = body.sections
    keys = [heading_key(section.heading) for section in sections]
    for key, heading in required.items():
        under = [
            each for start in range(len(keys)) if keys[start] == key for each in _under(start, sections, keys, required)
        ]
        if not under:
            others = {
                other: section.heading for other, section in zip(keys, sections, strict=True) if other not in required
            }
            yield _missing(heading, sections, others)
        elif not any(map(_has_content, under)):
            yield _empty(heading, under)


def _under(
    start: int, sections: Sequence[Section], keys: Sequence[str], required: Collection[str]
) -> Sequence[Section]:
    """A section with its subsections. Another required heading ends it, whatever its level."""
    end = start + 1
    while end < len(sections) and sections[end].level > sections[start].level and keys[end] not in required:
        end += 1
    return sections[start:end]


def _has_content(section: Section) -> bool:
    text = re.sub(r"(?m)^\[[ xX]\]", "", text_of(section, Kind.TEXT)) + text_of(section, Kind.CODE, Kind.LINK_TEXT)
    shown = (each for each in text if unicodedata.category(each)[0] in "LNPS" and each not in _BLANK_GLYPHS)
    return any(shown) or any(span.kind is Kind.MEDIA for span in section.spans)


def _empty(heading: str, under: Sequence[Section]) -> Problem:
    if any(text_of(section, Kind.COMMENT).strip() for section in under):
        seen = f"The section `{heading}` shows nothing: its only text is hidden in a comment."
        return Problem(seen, "Write the answer outside the `<!-- -->` marks.")
    return Problem(f"The section `{heading}` is empty.", "Write something under the heading.")


def _missing(heading: str, sections: Sequence[Section], others: dict[str, str]) -> Problem:
    key, seen = heading_key(heading), f"The heading `{heading}` is missing"
    for kind, cause in (
        (Kind.TEXT, "it is plain or bold text, or lacks the space after `##`"),
        (Kind.CODE, "it is inside code, by an indent or a fence"),
        (Kind.COMMENT, "it is hidden in a comment, after a `<!--`"),
    ):
        if any(heading_key(line) == key for section in sections for line in text_of(section, kind).splitlines()):
            return Problem(
                f"{seen}: {cause}. Did you mean `{heading}`?",
                f"Write `{heading}` after a blank line.",
                suggestion=heading,
            )
    longer = (other for other in others if other and (other.startswith(f"{key} ") or key.startswith(f"{other} ")))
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
