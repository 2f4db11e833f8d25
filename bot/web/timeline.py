"""A pull request's events, told in plain sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from bot.report.review import State
from bot.store.tables import EventRow
from bot.web.rendering import render
from rules.events import Event, ForkAllowed, Judged, Retitled, SecretsSeen, Unblocked, Waived
from rules.verdict import Finding, Gate, Outcome, Severity, Verdict


@dataclass(frozen=True)
class Entry:
    id: int
    at: float
    kind: str
    """The event's kind, or `confirmed` for an approval that upholds the one before it."""
    sentence: str
    state: State | None = None
    by: str | None = None
    quote: str = ""
    """What a person wrote: a reason, or a title."""
    findings: tuple[Finding, ...] = ()
    verdict: Verdict | None = None


def without_logs(verdict: Verdict) -> Verdict:
    """The verdict less what the suite printed. Any QA finding may quote that, and so may an error's later lines."""
    if verdict.gate is not Gate.QA:
        return verdict
    findings = tuple(replace(each, excerpt=None) for each in verdict.findings)
    return replace(verdict, log="", findings=findings, error=verdict.error and verdict.error.partition("\n")[0])


def shown_events(rows: Iterable[EventRow], *, with_logs: bool) -> list[Event]:
    events = [row.event for row in rows]
    if with_logs:
        return events
    return [replace(each, verdict=without_logs(each.verdict)) if isinstance(each, Judged) else each for each in events]


def entries(rows: Iterable[EventRow], events: Iterable[Event]) -> Iterator[Entry]:
    """Oldest first. A verdict is told as it stood then, with only the waivers that came before it."""
    waived: set[str] = set()
    known: dict[str, Finding] = {}
    for row, event in zip(rows, events, strict=True):
        entry = _told(Entry(row.id, row.at, event.kind, "", by=getattr(event, "by", None)), event, waived)
        lines = render("parts/sentence.txt", {"event": event, "state": entry.state, "waived": waived})
        entry = replace(entry, sentence=" ".join(lines.split()))
        if isinstance(event, Waived):
            waived.update(event.ids)
            entry = replace(entry, findings=tuple(known[each] for each in event.ids if each in known))
        known.update((finding.id, finding) for finding in entry.findings)
        yield entry


def _told(entry: Entry, event: Event, waived: set[str]) -> Entry:
    match event:
        case Judged(verdict=verdict):
            state = _state_of(event, waived)
            kind = "confirmed" if event.confirmation and state is State.PASSED else entry.kind
            return replace(entry, kind=kind, state=state, verdict=verdict, findings=verdict.findings)
        case SecretsSeen() if event.findings:
            return replace(entry, state=State.REJECTED, findings=event.findings)
        case Waived():
            return replace(entry, state=State.SIGNOFF, quote=event.reason)
        case Unblocked() | ForkAllowed():
            return replace(entry, quote=event.reason)
        case Retitled():
            return replace(entry, quote=event.title)
    return entry


def _state_of(event: Judged, waived: set[str]) -> State:
    match event.verdict.outcome(waived):
        case Outcome.ERROR:
            return State.ERROR
        case Outcome.CHANGES_REQUESTED:
            return State.BLOCKED if event.blocks else State.REJECTED
    is_open = not event.confirmation and event.verdict.open(Severity.SIGNOFF, waived)
    return State.SIGNOFF if is_open else State.PASSED
