"""The check runs that show a review. The same review always gives the same reports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.github.models import Annotation, CheckStatus
from bot.report.markdown import render
from bot.report.posted import result_text
from bot.report.review import Review, State, gate_state, overall_state
from bot.report.text import by_urgency, one_line, printable, shortened
from rules.sequence import GateStanding
from rules.verdict import Finding, Severity
from rules.wording import counted

REQUIRED_CHECK = "prgate"
OBSERVED_CHECK = "prgate (observe)"
MAX_ANNOTATIONS = 300

Enforced = Literal["success", "failure", "cancelled", "action_required"]

# GitHub counts `neutral` and `skipped` as passing, so neither is here.
_CONCLUSIONS: dict[State, Enforced] = {
    State.PASSED: "success",
    State.REJECTED: "failure",
    State.ERROR: "failure",
    State.NOT_REACHED: "cancelled",
    State.BLOCKED: "action_required",
    State.SIGNOFF: "action_required",
    State.NEEDS_PERSON: "action_required",
}
_LEVELS: dict[Severity, Literal["failure", "warning", "notice"]] = {
    Severity.BLOCK: "failure",
    Severity.SIGNOFF: "warning",
    Severity.NOTE: "notice",
}


@dataclass(frozen=True)
class CheckReport:
    name: str
    status: CheckStatus
    conclusion: Enforced | Literal["neutral"] | None
    """`neutral` only in observe mode."""
    title: str
    summary: str
    text: str = ""
    annotations: tuple[Annotation, ...] = ()


def check_runs(review: Review) -> tuple[CheckReport, ...]:
    """The gates' checks, then the overall one, so that it never speaks of a check that is not there yet."""
    reports = (*(_gate_check(review, gate) for gate in review.standing.gates), _overall_check(review))
    return tuple(map(_observed, reports)) if review.observe else reports


def queue_check(
    head: str,
    conclusion: Enforced | None,
    title: str,
    lines: Sequence[str] = (),
    findings: Sequence[Finding] = (),
    *,
    observe: bool = False,
) -> CheckReport:
    """The required check on a merge group's commit. With no conclusion, it is still running."""
    summary = render("queue_check.md.j2", head=head, lines=lines, findings=by_urgency(tuple(findings)))
    status: CheckStatus = "completed" if conclusion else "in_progress"
    report = CheckReport(REQUIRED_CHECK, status, conclusion, _title(title), summary, "", _annotations(findings))
    return _observed(report) if observe else report


def _gate_check(review: Review, gate: GateStanding) -> CheckReport:
    standing = review.standing
    state = gate_state(gate, standing, review.waiting)
    unwaived = [each for each in gate.verdict.findings if each.id not in standing.waived] if gate.verdict else []
    words = "approval confirmed" if state is State.PASSED and gate.confirmed else _words(state, unwaived)
    summary = render("gate_check.md.j2", review=review, gate=gate, state=state)
    report = _report(f"{REQUIRED_CHECK} / {gate.gate}", state, words.capitalize(), summary)
    return replace(report, annotations=_annotations(unwaived))


def _overall_check(review: Review) -> CheckReport:
    standing, current = review.standing, review.standing.current
    state = overall_state(standing, review.waiting)
    if current is None:
        title = "Ready for review" if standing.green else _words(state, standing.open_signoffs).capitalize()
    else:
        blocks = current.verdict.open(Severity.BLOCK, standing.waived) if current.verdict else ()
        title = f"{current.gate.label}: {_words(state, blocks)}"
    report = _report(REQUIRED_CHECK, state, title, render("summary.md.j2", review=review))
    return replace(report, text=result_text(review))


def _report(name: str, state: State, title: str, summary: str) -> CheckReport:
    if state in _CONCLUSIONS:
        return CheckReport(name, "completed", _CONCLUSIONS[state], title, summary)
    return CheckReport(name, "queued" if state is State.QUEUED else "in_progress", None, title, summary)


def _words(state: State, findings: Sequence[Finding]) -> str:
    severities = [finding.severity for finding in findings]
    if state is State.REJECTED:
        return f"{state.caption}, {counted(severities.count(Severity.BLOCK), 'problem')} to fix"
    if state is State.SIGNOFF:
        return f"approved, with {counted(severities.count(Severity.SIGNOFF), 'sign-off')} open"
    return state.caption


def _observed(report: CheckReport) -> CheckReport:
    renamed = replace(report, name=report.name.replace(REQUIRED_CHECK, OBSERVED_CHECK, 1))
    if report.conclusion in (None, "success"):
        return renamed
    title = report.title if report.conclusion == "cancelled" else f"Would not pass. {report.title}"
    return replace(renamed, conclusion="neutral", title=_title(title))


def _annotations(findings: Iterable[Finding]) -> tuple[Annotation, ...]:
    placed = by_urgency(tuple(finding for finding in findings if finding.path))
    return tuple(
        Annotation(
            path=printable(finding.path or ""),
            start_line=max(finding.line or 1, 1),
            end_line=max(finding.line or 1, 1),
            annotation_level=_LEVELS[finding.severity],
            title=_title(f"{finding.rule} ({finding.id})"),
            message=shortened(printable(f"{finding.message}\n\nFix: {finding.fix}"), 4000),
        )
        for finding in placed[:MAX_ANNOTATIONS]
    )


def _title(text: str) -> str:
    return shortened(one_line(text), 255)
