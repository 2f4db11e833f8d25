"""A pull request's events, told in plain sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from bot.report.review import State
from bot.store.tables import EventRow
from rules.events import Event, ForkAllowed, Judged, Moved, Rechecked, Retitled, SecretsSeen, Unblocked, Waived
from rules.verdict import Finding, Gate, Outcome, Severity, Verdict
from rules.wording import counted

_STEPS = {
    "opened": "The pull request was opened at `{}`.",
    "pushed": "`{}` was pushed.",
    "retargeted": "The target branch was changed.",
    "readied": "It was marked ready for review.",
    "drafted": "It was turned into a draft.",
    "closed": "It was closed.",
    "merged": "It was merged.",
    "reopened": "It was reopened at `{}`.",
}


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
        if isinstance(event, Waived):
            waived.update(event.ids)
            entry = replace(entry, findings=tuple(known[each] for each in event.ids if each in known))
        known.update((finding.id, finding) for finding in entry.findings)
        yield entry


def _told(entry: Entry, event: Event, waived: set[str]) -> Entry:
    match event:
        case Judged():
            return _judged(replace(entry, verdict=event.verdict, findings=event.verdict.findings), event, waived)
        case SecretsSeen(findings=()):
            return replace(entry, sentence=f"An early scan of `{event.head[:7]}` found no secret.")
        case SecretsSeen():
            sentence = f"An early scan of `{event.head[:7]}` found {counted(len(event.findings), 'secret')} to rotate."
            return replace(entry, sentence=sentence, state=State.REJECTED, findings=event.findings)
        case Waived():
            sentence = f"{event.by} waived {counted(len(event.ids), 'finding')}."
            return replace(entry, sentence=sentence, state=State.SIGNOFF, quote=event.reason)
        case Unblocked():
            return replace(entry, sentence=f"{event.by} unblocked the pull request.", quote=event.reason)
        case Rechecked():
            return replace(entry, sentence=f"{event.by} asked for a recheck.")
        case ForkAllowed():
            return replace(entry, sentence=f"{event.by} let the tests run on `{event.head[:7]}`.", quote=event.reason)
        case Retitled():
            return replace(entry, sentence=f"{event.by} changed the title.", quote=event.title)
        case Moved():
            return replace(entry, sentence=_STEPS[event.step].format(event.head[:7]))


def _judged(entry: Entry, event: Judged, waived: set[str]) -> Entry:
    verdict, head = event.verdict, f"`{event.head[:7]}`"
    gate, outcome = f"The {verdict.gate.label} gate", verdict.outcome(waived)
    if outcome is Outcome.ERROR:
        return replace(entry, sentence=f"{gate} could not judge {head}.", state=State.ERROR)
    if outcome is Outcome.CHANGES_REQUESTED:
        sentence = f"{gate} asked for {counted(len(verdict.open(Severity.BLOCK, waived)), 'change')} to {head}."
        if event.blocks:
            sentence += " No correction was left, so the pull request was blocked."
        elif event.counted_patch:
            sentence += " That used a correction."
        return replace(entry, sentence=sentence, state=State.BLOCKED if event.blocks else State.REJECTED)
    if event.confirmation:
        sentence = f"{gate} confirmed its approval for {head}."
        return replace(entry, kind="confirmed", sentence=sentence, state=State.PASSED)
    if signoffs := verdict.open(Severity.SIGNOFF, waived):
        sentence = f"{gate} approved {head}, with {counted(len(signoffs), 'sign-off')} for a person."
        return replace(entry, sentence=sentence, state=State.SIGNOFF)
    return replace(entry, sentence=f"{gate} approved {head}.", state=State.PASSED)
