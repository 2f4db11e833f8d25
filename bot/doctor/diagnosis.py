"""What a check answers."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """prgate works, with something left out."""
    FAULT = "fault"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Diagnosis:
    level: Level
    seen: str
    cure: str = ""
