"""The body of a pull request or an issue."""

from typing import NamedTuple

from rules.markdown import Kind, Section, sections

MAX_CHARACTERS = 65536
"""GitHub's own limit."""


class Body(NamedTuple):
    text: str
    repository: str | None = None

    @property
    def sections(self) -> tuple[Section, ...]:
        return tuple(map(_answered, sections(self.text)))


def text_of(section: Section, *kinds: Kind) -> str:
    return "".join(span.text for span in section.spans if span.kind in kinds)


def _answered(section: Section) -> Section:
    """An issue form writes `No response` under a field that was left empty."""
    if text_of(section, Kind.TEXT).strip() != "No response":
        return section
    return Section(section.level, section.heading, tuple(span for span in section.spans if span.kind is not Kind.TEXT))
