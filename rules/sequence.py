"""The state machine. A status is never stored and patched: it is derived from today's inputs and the events."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from rules.events import Event, Judged, Rechecked, SecretsSeen, Unblocked, Waived
from rules.verdict import Finding, Gate, Outcome, Severity, Verdict


class Status(StrEnum):
    AWAITING_FORMAT = "awaiting_format"
    AWAITING_QA = "awaiting_qa"
    AWAITING_SECOPS = "awaiting_secops"
    AWAITING_USER = "awaiting_user"
    BLOCKED = "blocked"


class Action(StrEnum):
    RUN = "run"
    """The gate has no verdict on today's inputs, or could not judge."""
    CORRECT = "correct"
    DONE = "done"
    BLOCKED = "blocked"


class InvalidGateActionError(Exception):
    """A verdict was given out of the sequence's order."""


@dataclass(frozen=True)
class Inputs:
    """The head commit, and for each gate a digest of all that it reads."""

    head: str
    digests: dict[Gate, str]
    corrections_allowed: int | None = None
    """None where this author's rejections are not counted."""
    draft: bool = False


@dataclass(frozen=True)
class GateStanding:
    gate: Gate
    verdict: Verdict | None = None
    """The verdict on today's inputs; None for a gate that is not reached, or is still to answer."""
    outcome: Outcome | None = None
    """The verdict's outcome once waivers are applied."""
    confirmed: bool = False
    corrections_used: int = 0


@dataclass(frozen=True)
class Standing:
    status: Status
    next_action: Action
    gates: tuple[GateStanding, ...]
    current: GateStanding | None = None
    """The first gate with no approval, or the one that blocked the pull request."""
    open_signoffs: tuple[Finding, ...] = ()
    waived: frozenset[str] = frozenset()
    early_secrets: tuple[Finding, ...] = ()
    """Secrets in today's change, for as long as SecOps has no verdict to show them in."""
    corrections_left: int | None = None
    """How many more rejections the current gate allows; None where it has no limit."""

    @property
    def erred(self) -> bool:
        """Whether it is held up by a gate that could not judge."""
        return self.next_action is Action.RUN and self.current is not None and self.current.outcome is Outcome.ERROR

    @property
    def green(self) -> bool:
        return self.status is Status.AWAITING_USER and not self.open_signoffs


@dataclass
class _History:
    """What the events add up to."""

    verdicts: dict[Gate, Judged] = field(default_factory=dict)
    """Only a gate's latest can stand. A return to earlier inputs is judged again, since a gate reads history too."""
    last: dict[Gate, Verdict] = field(default_factory=dict)
    """Each gate's latest verdict other than an error."""
    judged_heads: set[tuple[Gate, str]] = field(default_factory=set)
    counted: set[tuple[Gate, str]] = field(default_factory=set)
    used: dict[Gate, int] = field(default_factory=dict)
    waived: set[str] = field(default_factory=set)
    secrets: dict[str, tuple[Finding, ...]] = field(default_factory=dict)
    blocked_by: Gate | None = None

    def add(self, event: Event) -> None:
        match event:
            case Judged():
                self._add_verdict(event)
            case Waived():
                self.waived.update(event.ids)
                for gate, verdict in self.last.items():
                    if gate is not self.blocked_by and verdict.outcome(self.waived) is Outcome.APPROVED:
                        self.used[gate] = 0
            case Unblocked():
                self.blocked_by = None
                self.used.clear()
            case Rechecked():
                self.verdicts.clear()
            case SecretsSeen():
                self.secrets[event.inputs] = event.findings

    def _add_verdict(self, event: Judged) -> None:
        gate, outcome = event.verdict.gate, event.verdict.outcome(self.waived)
        self.verdicts[gate] = event
        if outcome is Outcome.ERROR:
            return
        self.last[gate] = event.verdict
        self.judged_heads.add((gate, event.head))
        if outcome is Outcome.APPROVED:
            self.used[gate] = 0
        if event.counted_patch is not None:
            self.counted.add((gate, event.counted_patch))
            self.used[gate] = self.used.get(gate, 0) + 1
        if event.blocks:
            self.blocked_by = gate


def _history(events: Sequence[Event]) -> _History:
    history = _History()
    for event in events:
        history.add(event)
    return history


def derive(inputs: Inputs, events: Sequence[Event]) -> Standing:
    history = _history(events)
    gates: dict[Gate, GateStanding] = {}
    reached = True
    for gate in Gate:
        gates[gate] = GateStanding(gate, corrections_used=history.used.get(gate, 0))
        if reached and (judged := history.verdicts.get(gate)) and judged.inputs == inputs.digests[gate]:
            outcome = judged.verdict.outcome(history.waived)
            gates[gate] = replace(gates[gate], verdict=judged.verdict, outcome=outcome, confirmed=judged.confirmation)
        reached = gates[gate].outcome is Outcome.APPROVED
    standing = _standing(tuple(gates.values()), frozenset(history.waived))
    if history.blocked_by:
        blocker = gates[history.blocked_by]
        standing = replace(standing, status=Status.BLOCKED, next_action=Action.BLOCKED, current=blocker)
    current, allowed = standing.current, inputs.corrections_allowed
    if current and current.gate is not Gate.FORMAT and allowed is not None:
        standing = replace(standing, corrections_left=max(0, allowed - current.corrections_used))
    if gates[Gate.SECOPS].outcome in (None, Outcome.ERROR):
        seen = history.secrets.get(inputs.digests[Gate.SECOPS], ())
        standing = replace(standing, early_secrets=tuple(each for each in seen if each.id not in history.waived))
    return standing


def standing_of(verdicts: Sequence[Verdict]) -> Standing:
    """The standing of a local run, which has no history and judges whichever gates were asked for."""
    return _standing(tuple(GateStanding(each.gate, each, each.outcome()) for each in verdicts), frozenset())


def _standing(gates: tuple[GateStanding, ...], waived: frozenset[str]) -> Standing:
    current = next((each for each in gates if each.outcome is not Outcome.APPROVED), None)
    signoffs = tuple(f for each in gates if each.verdict for f in each.verdict.open(Severity.SIGNOFF, waived))
    if current is None:
        return Standing(Status.AWAITING_USER, Action.DONE, gates, None, signoffs, waived)
    action = Action.CORRECT if current.outcome is Outcome.CHANGES_REQUESTED else Action.RUN
    return Standing(Status(f"awaiting_{current.gate}"), action, gates, current, signoffs, waived)


def record(inputs: Inputs, events: Sequence[Event], verdict: Verdict, read: str, patch: str) -> Judged | None:
    """The event that records `verdict`, which was reached on the inputs `read`, for the patch with the id `patch`.

    None where there is nothing to record: the inputs are stale, or the same error stands already.
    """
    gate = verdict.gate
    if read != inputs.digests[gate]:
        return None
    standing = derive(inputs, events)
    if standing.next_action is not Action.RUN or standing.current is None or standing.current.gate is not gate:
        raise InvalidGateActionError(
            f"{gate.label} cannot give a verdict: the pull request is {standing.status}, "
            f"and its next action is `{standing.next_action}`."
        )
    if standing.current.verdict == verdict:
        return None
    history = _history(events)
    outcome = verdict.outcome(history.waived)
    judged = Judged(verdict, read, inputs.head)
    if outcome is Outcome.APPROVED:
        previous = history.last.get(gate)
        return replace(judged, confirmation=previous is not None and _upholds(verdict, previous, history.waived))
    is_free = (
        outcome is Outcome.ERROR
        or gate is Gate.FORMAT
        or verdict.excused
        or inputs.draft
        or (gate, inputs.head) in history.judged_heads
        or (gate, patch) in history.counted
    )
    if is_free or inputs.corrections_allowed is None:
        return judged
    return replace(judged, counted_patch=patch, blocks=history.used.get(gate, 0) >= inputs.corrections_allowed)


def _upholds(approval: Verdict, previous: Verdict, waived: set[str]) -> bool:
    """An approval that asks a person for something new is news, not a confirmation."""
    known = waived | {finding.id for finding in previous.findings}
    return previous.outcome(waived) is Outcome.APPROVED and not approval.open(Severity.SIGNOFF, known)
