"""A secret that a scanner found."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Secret:
    kind: str
    """A stable rule id, such as `github-pat` or `password`."""
    title: str
    """What a person would call it, such as "GitHub token"."""
    value: str = field(repr=False)
    line: int
    """Where it starts, counted from 1."""
    scanner: str
    confident: bool = True
    """False for what may well be harmless, and so deserves a note and no block."""
    encoded: str | None = field(default=None, repr=False)
    """The text as it stands in the file, where that is not `value` itself."""

    @property
    def spellings(self) -> tuple[str, ...]:
        """Every text that gives the secret away."""
        return (self.value, self.encoded) if self.encoded else (self.value,)
