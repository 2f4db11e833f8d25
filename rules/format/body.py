"""The body of a pull request or an issue."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from rules.markdown import Kind, Section, heading_key, sections

MAX_CHARACTERS = 65536
"""GitHub's own limit."""


@dataclass(frozen=True)
class Body:
    text: str
    repository: str | None = None

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return tuple(map(_answered, sections(self.text)))

    def under(self, required: Iterable[str]) -> dict[str, list[Section]]:
        """Each required heading's sections and subsections. Another required heading ends one, whatever its level."""
        headings = {heading_key(heading): heading for heading in required}
        found: dict[str, list[Section]] = {heading: [] for heading in headings.values()}
        current, level = None, 0
        for section in self.sections:
            heading = headings.get(heading_key(section.heading))
            if heading or section.level <= level:
                current, level = heading, section.level
            if current:
                found[current].append(section)
        return found


def _answered(section: Section) -> Section:
    """An issue form writes `No response` under a field that was left empty."""
    if section.text(Kind.TEXT).strip() != "No response":
        return section
    return replace(section, spans=tuple(span for span in section.spans if span.kind is not Kind.TEXT))
