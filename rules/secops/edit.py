"""What one commit did to one file."""

from dataclasses import dataclass

from rules.change import Blob


@dataclass(frozen=True)
class Edit:
    commit: str
    before: tuple[Blob, ...]
    """The file in each parent that has it."""
    after: Blob | None
