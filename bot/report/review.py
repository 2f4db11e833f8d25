"""A pull request's review as the reports see it, and its stepper."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from bot.github.models import Pull
from rules.sequence import Action, GateStanding, Standing
from rules.verdict import Gate, Outcome, Waiting, digest


@dataclass(frozen=True)
class Review:
    repository: str
    """`owner/name`."""
    number: int
    head: str
    branch: str
    author: str
    draft: bool
    standing: Standing
    waiting: Waiting | None = None
    """Why the current gate has no answer yet."""
    mention: str | None = None
    """What wakes the author's agent, such as `@claude`."""
    page_url: str | None = None
    observe: bool = False
    seen: str | None = None
    """`seen()` of the pull request that was judged. An edit keeps the commit, so only this shows a stale result."""


def seen(live: Pull) -> str:
    return digest(live.head.sha, live.base.ref, live.title, live.body, live.draft)


class State(StrEnum):
    """Where one step, or the whole review, stands. Listed from the worst to the best."""

    BLOCKED = "blocked"
    REJECTED = "rejected"
    ERROR = "error"
    NEEDS_PERSON = "needs_person"
    RUNNING = "running"
    """For the author and the reviewer: it is their turn."""
    NOT_REACHED = "not_reached"
    """Behind a gate that stopped the pull request."""
    QUEUED = "queued"
    """Behind a gate that is still running."""
    SIGNOFF = "signoff"
    PASSED = "passed"

    @property
    def caption(self) -> str:
        return {
            "rejected": "changes requested",
            "error": "could not judge",
            "needs_person": "needs a person",
            "not_reached": "not reached",
            "signoff": "sign-off open",
            "passed": "approved",
        }.get(self.value, self.value)


@dataclass(frozen=True)
class Step:
    label: str
    state: State
    caption: str
    current: bool = False
    """Whether the pull request waits on this step."""
    gate: Gate | None = None


def overall_state(standing: Standing, waiting: Waiting | None = None) -> State:
    if standing.current is None:
        return State.PASSED if standing.green else State.SIGNOFF
    if standing.next_action is Action.BLOCKED:
        return State.BLOCKED
    if standing.next_action is Action.CORRECT:
        return State.REJECTED
    if waiting and waiting.needs_person:
        return State.NEEDS_PERSON
    return State.ERROR if standing.current.outcome is Outcome.ERROR else State.RUNNING


def gate_state(gate: GateStanding, standing: Standing, waiting: Waiting | None = None) -> State:
    overall = overall_state(standing, waiting)
    if standing.current and standing.current.gate is gate.gate:
        return overall
    if gate.verdict is None:
        return State.QUEUED if overall is State.RUNNING else State.NOT_REACHED
    if gate.outcome is Outcome.APPROVED:
        return State.SIGNOFF if set(gate.verdict.findings) & set(standing.open_signoffs) else State.PASSED
    return State.ERROR if gate.outcome is Outcome.ERROR else State.REJECTED


def steps(standing: Standing, waiting: Waiting | None = None) -> tuple[Step, ...]:
    """dev → format → QA → SecOps → you."""
    overall = overall_state(standing, waiting)
    returned = overall is State.REJECTED
    author = Step("dev", State.RUNNING, "to correct", True) if returned else Step("dev", State.PASSED, "pushed")
    gates = []
    for gate in standing.gates:
        state = gate_state(gate, standing, waiting)
        caption = "confirmed" if state is State.PASSED and gate.confirmed else state.caption
        is_current = gate == standing.current and overall in (State.RUNNING, State.ERROR)
        gates.append(Step(gate.gate.label, state, caption, is_current, gate.gate))
    return (author, *gates, _reviewer_step(overall))


def _reviewer_step(overall: State) -> Step:
    asks = {
        State.PASSED: "to review",
        State.SIGNOFF: "to sign off",
        State.BLOCKED: "to unblock",
        State.NEEDS_PERSON: "to decide",
    }
    if overall in asks:
        return Step("you", State.RUNNING, asks[overall], current=True)
    state = State.QUEUED if overall is State.RUNNING else State.NOT_REACHED
    return Step("you", state, state.caption)


def worst(reviews: Iterable[Review]) -> Review:
    """Checks belong to a commit, so pull requests that share a head show the result that is furthest from green.

    An observed pull request comes last, since its checks have other names and would leave the required one unsaid.
    """
    order = list(State)

    def rank(review: Review) -> tuple[bool, int, int, int]:
        standing = review.standing
        approvals = sum(gate.outcome is Outcome.APPROVED for gate in standing.gates)
        return review.observe, order.index(overall_state(standing, review.waiting)), approvals, review.number

    return min(reviews, key=rank)
