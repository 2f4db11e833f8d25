"""What happens to a pull request. Events are only ever appended; the timeline is these events."""

from dataclasses import dataclass
from typing import Literal

from rules.verdict import Finding, Verdict


@dataclass(frozen=True)
class Judged:
    """A gate gave a verdict. Only `rules.sequence.record` makes one."""

    verdict: Verdict
    inputs: str
    """The digest of what the gate read."""
    head: str
    confirmation: bool = False
    """It upholds the gate's previous approval, and is shown as that rather than as a new verdict."""
    counted_patch: str | None = None
    """Set when the rejection cost a correction: the id of the patch that it was charged to."""
    blocks: bool = False
    """It was one rejection too many. Kept here so that a later change of policy cannot undo it."""
    kind: Literal["judged"] = "judged"


@dataclass(frozen=True)
class SecretsSeen:
    """The secrets in a change that has not reached SecOps, announced at once because rotation cannot wait."""

    findings: tuple[Finding, ...]
    inputs: str
    head: str
    kind: Literal["secrets_seen"] = "secrets_seen"


@dataclass(frozen=True)
class Waived:
    ids: tuple[str, ...]
    by: str
    reason: str
    kind: Literal["waived"] = "waived"


@dataclass(frozen=True)
class Unblocked:
    by: str
    reason: str = ""
    kind: Literal["unblocked"] = "unblocked"


@dataclass(frozen=True)
class Rechecked:
    """Sets aside every earlier verdict, and every kept suite result."""

    by: str
    kind: Literal["rechecked"] = "rechecked"


@dataclass(frozen=True)
class ForkAllowed:
    """`ok-to-test`: a fork's code may run, at this commit only."""

    head: str
    by: str
    reason: str = ""
    kind: Literal["fork_allowed"] = "fork_allowed"


@dataclass(frozen=True)
class Retitled:
    title: str
    by: str
    kind: Literal["retitled"] = "retitled"


@dataclass(frozen=True)
class Moved:
    """A step in the pull request's own life."""

    step: Literal["opened", "pushed", "retargeted", "readied", "drafted", "closed", "merged", "reopened"]
    head: str
    kind: Literal["moved"] = "moved"


Event = Judged | SecretsSeen | Waived | Unblocked | Rechecked | ForkAllowed | Retitled | Moved
