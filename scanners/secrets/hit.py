"""What a rule matched, before it is given a line."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Hit:
    kind: str
    title: str
    value: str = field(repr=False)
    start: int
    end: int
    """The bytes that hold the secret, which spell `value` unless it is encoded."""
    confident: bool = True
    scanner: str = "prgate"
