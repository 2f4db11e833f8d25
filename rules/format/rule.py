"""What a format rule is."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from rules.verdict import Finding, Severity, finding_id

Subject = TypeVar("Subject")
Settings = TypeVar("Settings")


class Problem(NamedTuple):
    message: str
    fix: str
    excerpt: str | None = None
    suggestion: str | None = None
    repair: Mapping[str, Any] | None = None
    """For a header, the parts to replace. All of its repairs together make one suggestion."""

    def finding(self, rule: str, judged: str, severity: Severity = Severity.BLOCK) -> Finding:
        """`judged` is the whole text that the rule read, so a waiver covers no later edit of it."""
        identity = finding_id(f"format/{rule}", None, self.message, judged)
        return Finding(
            identity, f"format/{rule}", severity, self.message, self.fix,
            excerpt=self.excerpt, suggestion=self.suggestion,
        )  # fmt: skip


class Rule(NamedTuple, Generic[Subject, Settings]):
    name: str
    problems: Callable[[Subject, Settings], Iterable[Problem]]
    in_force: Callable[[Settings], Iterable[str]]
    """What the rule asks for under these settings, in plain sentences."""


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def nearest(typed: str, known: Iterable[str], likeness: float = 0.75) -> str | None:
    """The known name that `typed` is most likely a slip for."""
    import difflib

    folded = {name.casefold(): name for name in known}
    return next((folded[each] for each in difflib.get_close_matches(typed.casefold(), folded, 1, likeness)), None)
