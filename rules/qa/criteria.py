"""The acceptance criteria of a linked issue."""

import re

from rules.change import LinkedIssue
from rules.markdown import heading_key
from rules.qa.business_rule import BusinessRule
from rules.qa.passages import Passage, passages

_HEADING = re.compile(r"(?:\d+[.)]\s*)?(?:acceptance criteri(?:a|on)|критери[ий] (?:приемки|приема))(?:\s*\(.*\))?")
_BELOW_HEADINGS = 7
_EMPTY_FORM_FIELD = "No response"


def acceptance_criteria(issue: LinkedIssue) -> tuple[BusinessRule, ...]:
    """The list items under the heading, numbered from 1, each with what is nested in it.

    Where the heading has no list, each paragraph is a criterion, so that none is dropped for its layout.
    """
    section = _section(issue.body)
    listed = any(passage.kind == "item" for passage in section)
    criteria: list[list[str]] = []
    for passage in section:
        if not listed or (passage.kind == "item" and passage.depth == 1):
            criteria.append([passage.text])
        elif passage.depth and criteria:
            criteria[-1].append(passage.text)
    texts = [text for parts in criteria if (text := " ".join(parts).strip()) not in ("", _EMPTY_FORM_FIELD)]
    return tuple(BusinessRule(f"#{issue.number}.{number}", text) for number, text in enumerate(texts, 1))


def _opens_criteria(text: str) -> bool:
    """A label typed on the line after a sentence is part of the same paragraph."""
    label = text.rpartition(". ")[2] if text.endswith(":") else text
    return bool(_HEADING.fullmatch(heading_key(label)))


def _section(body: str) -> list[Passage]:
    section: list[Passage] = []
    level = 0
    for passage in passages(body):
        if not passage.depth and _opens_criteria(passage.text):
            level = passage.level or _BELOW_HEADINGS
        elif passage.kind == "heading":
            level = level if passage.level > level else 0
        elif level == _BELOW_HEADINGS and section and not passage.depth and (passage.bold or passage.text[-1:] == ":"):
            level = 0  # one label ends the section that another opened
        elif level:
            section.append(passage)
    return section
