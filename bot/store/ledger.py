"""One pull request and its events. Every write to either goes through here."""

import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sqlmodel import Session, col, select

from bot.store.tables import EventRow, PullRow, TallyRow
from rules import sequence
from rules.events import Event, ForkAllowed, Judged, Rechecked
from rules.sequence import Action, Standing
from rules.verdict import Finding, Gate, Outcome, Severity, Verdict


class Ledger:
    def __init__(self, session: Session, pull: PullRow) -> None:
        self._session = session
        self.pull = pull
        self.rows = list(session.exec(select(EventRow).where(EventRow.pull_id == pull.id).order_by(col(EventRow.id))))

    @classmethod
    def find(cls, session: Session, repository_id: int, number: int, *, lock: bool = False) -> "Ledger | None":
        query = select(PullRow).where(PullRow.repository_id == repository_id, PullRow.number == number)
        pull = session.exec(query.with_for_update() if lock else query).first()
        return cls(session, pull) if pull else None

    @classmethod
    def locked(cls, session: Session, pull_id: int) -> "Ledger":
        return cls(session, session.get_one(PullRow, pull_id, with_for_update=True))

    @property
    def events(self) -> list[Event]:
        return [row.event for row in self.rows]

    @property
    def standing(self) -> Standing:
        return sequence.derive(self.pull.terms.inputs, self.events)

    @property
    def last_recheck(self) -> int:
        return max((row.id for row in self.rows if isinstance(row.event, Rechecked)), default=0)

    def verdicts(self, gate: Gate) -> tuple[Verdict, ...]:
        return tuple(each.verdict for each in self.events if isinstance(each, Judged) and each.verdict.gate is gate)

    def fork_may_run(self, head: str) -> bool:
        return any(isinstance(event, ForkAllowed) and event.head == head for event in self.events)

    def has(self, cause: str) -> bool:
        return any(row.cause == cause for row in self.rows)

    def append(self, event: Event, cause: str | None = None) -> None:
        if cause and self.has(cause):
            return
        row = EventRow(pull_id=self.pull.id, at=time.time(), event=event, cause=cause)
        self._session.add(row)
        self._session.flush()
        self.rows.append(row)
        self.touch()

    def record(self, verdict: Verdict, read: str, patch: str) -> Judged | None:
        """The one place that records a verdict. See `rules.sequence.record`."""
        judged = sequence.record(self.pull.terms.inputs, self.events, verdict, read, patch)
        if judged:
            self.append(judged)
            self._session.add(self._tally(judged))
        return judged

    def touch(self) -> None:
        """Notes that something changed that GitHub and the lists should show."""
        pull, standing = self.pull, self.standing
        pull.revision += 1
        pull.changed_at = time.time()
        pull.status, pull.next_action = standing.status.value, standing.next_action.value
        pull.needs_person = standing.next_action in (Action.DONE, Action.BLOCKED) or bool(
            pull.waiting and pull.waiting.needs_person
        )
        pull.glance = _glance(standing)
        if pull.first_pass is None and not pull.draft and standing.next_action is not Action.RUN:
            pull.first_pass = standing.next_action is Action.DONE

    def _tally(self, judged: Judged) -> TallyRow:
        verdict, now = judged.verdict, time.time()
        outcome = verdict.outcome(self.standing.waived)
        rules = {each.rule for each in verdict.findings if each.severity is not Severity.NOTE}
        return TallyRow(
            repository_id=self.pull.repository_id,
            at=now,
            gate=verdict.gate.value,
            outcome=outcome.value,
            counted=judged.counted_patch is not None,
            seconds=max(0.0, now - self.pull.terms_since),
            rules=() if judged.confirmation or outcome is Outcome.ERROR else tuple(sorted(rules)),
        )


def _glance(standing: Standing) -> Standing:
    """Enough for a stepper: each gate's outcome, and which of them hold the open sign-offs."""

    def bare(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(Finding(each.id, each.rule, each.severity, "", "") for each in islice(findings, 99))

    gates = {gate.gate: gate for gate in standing.gates}
    signoffs: list[Finding] = []
    for gate in standing.gates:
        if gate.verdict:
            kept = bare(gate.verdict.open(Severity.SIGNOFF, standing.waived))
            gates[gate.gate] = replace(gate, verdict=Verdict(gate.gate, kept, gate.verdict.error))
            signoffs += kept
    return replace(
        standing,
        gates=tuple(gates.values()),
        current=standing.current and gates[standing.current.gate],
        open_signoffs=tuple(signoffs),
        waived=frozenset(),
        early_secrets=bare(standing.early_secrets),
    )


def open_pulls(session: Session, repository_id: int, head: str | None = None) -> list[PullRow]:
    query = select(PullRow).where(PullRow.repository_id == repository_id, PullRow.state == "open")
    return list(session.exec((query.where(PullRow.head == head) if head else query).order_by(col(PullRow.number))))
