"""A weakness that a scanner found in code."""

from dataclasses import dataclass, field
from enum import IntEnum

from rules.secops.kinds import Kind


class Confidence(IntEnum):
    POSSIBLE = 1
    """Often harmless."""
    LIKELY = 2
    """A fault in code that ships, though tests do it on purpose."""
    CERTAIN = 3
    """A fault wherever it stands."""


@dataclass(frozen=True)
class Weakness:
    kind: Kind
    confidence: Confidence
    scanner: str
    spans: tuple[range, ...]
    """Its lines, counted from 1, and then those of each of its sources."""
    code: str = field(repr=False)
    """The text that the rule matched."""
    sources: str = field(default="", repr=False)
    """The assignments that its values came from, where the rule followed them."""
    suppressed: bool = False
    """Whether a comment beside it tells scanners to overlook it."""

    @property
    def line(self) -> int:
        return self.spans[0].start
