"""The result for a terminal. It imports nothing heavy, since `prgate lint` runs on every commit."""

import json
import os
from collections.abc import Iterator

import click

from bot.report.result import result_json
from bot.report.text import by_urgency, log_end, one_line, place, printable
from rules.sequence import Action, GateStanding, Standing
from rules.verdict import Coverage, Finding, MatrixRow, Outcome, Severity, Verdict
from rules.wording import counted

_OUTCOMES = {
    Outcome.APPROVED: ("✓", "approved", "green"),
    Outcome.CHANGES_REQUESTED: ("✗", "changes requested", "red"),
    Outcome.ERROR: ("!", "could not judge", "red"),
}
_SEVERITIES = {
    Severity.BLOCK: ("block", "red"),
    Severity.SIGNOFF: ("sign-off", "yellow"),
    Severity.NOTE: ("note", "cyan"),
}
_COVERAGE = {Coverage.COVERED: "green", Coverage.FAILING: "red", Coverage.UNCOVERED: "red", Coverage.MANUAL: "yellow"}


def print_standing(standing: Standing, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result_json(standing, with_log=True), indent=2))
    else:
        echo(standing_text(standing))


def echo(text: str, *, err: bool = False) -> None:
    """Colours reach only a terminal, and only where the user has not asked for none."""
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def standing_text(standing: Standing) -> str:
    lines = [line for each in standing.gates if each.verdict for line in _gate(each, each.verdict, standing.waived)]
    if standing.early_secrets:
        lines.append(click.style("! secrets: rotate them now", fg="red", bold=True))
        lines += [line for finding in standing.early_secrets for line in finding_lines(finding)]
    details = "\n".join(lines).rstrip("\n")
    return f"{details}\n\n{click.style(_conclusion(standing), bold=True)}".lstrip("\n")


def finding_lines(finding: Finding, *, waived: bool = False) -> Iterator[str]:
    word, colour = ("waived", None) if waived else _SEVERITIES[finding.severity]
    where = [click.style(one_line(place(finding)), bold=True)] if finding.path else []
    yield ""
    yield "  ".join(["", click.style(word, fg=colour), *where, click.style(f"{finding.rule} {finding.id}", dim=True)])
    yield from _indented(finding.message)
    if finding.excerpt:
        yield from _indented(finding.excerpt, "    │ ")
    if not waived:
        yield from _indented(f"Fix: {finding.fix}")
        if finding.suggestion:
            yield from (click.style(line, fg="green") for line in _indented(finding.suggestion, "    → "))


def _gate(gate: GateStanding, verdict: Verdict, waived: frozenset[str]) -> Iterator[str]:
    mark, words, colour = _OUTCOMES[verdict.outcome(waived)]
    words = "approval confirmed" if gate.confirmed else words
    yield click.style(f"{mark} {gate.gate.label}: {words}", fg=colour, bold=True)
    if verdict.error is not None:
        yield from _indented(verdict.error, "  ")
    if verdict.outcome(waived) is not Outcome.APPROVED:
        yield from _indented(log_end(verdict.log), "  │ ")
    for remark in verdict.remarks:
        yield from (click.style(line, dim=True) for line in _indented(remark, "  "))
    yield from map(_matrix_row, verdict.matrix)
    for item in verdict.checklist:
        yield one_line(f"  [ ] {item.title} ({item.path}{', touched by this change' if item.touched else ''})")
    for finding in by_urgency(verdict.findings):
        yield from finding_lines(finding, waived=finding.id in waived)
    if verdict.findings:
        yield ""


def _matrix_row(row: MatrixRow) -> str:
    tests = ", ".join(test.name if test.result == "passed" else f"{test.name} ({test.result})" for test in row.tests)
    coverage = click.style(f"{row.coverage:9}", fg=_COVERAGE[row.coverage])
    return f"  {coverage}  {one_line(row.rule_id)}  {one_line(tests or row.text)}"


def _indented(text: str, indent: str = "    ") -> list[str]:
    return [indent + line for line in printable(text).splitlines()]


def _conclusion(standing: Standing) -> str:
    current, left = standing.current, standing.corrections_left
    if current is None:
        signoffs = len(standing.open_signoffs)
        return f"Approved, with {counted(signoffs, 'sign-off')} open for a person." if signoffs else "Approved."
    if standing.next_action is Action.BLOCKED:
        return f"Blocked: {current.gate.label} has no corrections left. A person must comment `/gate unblock`."
    if standing.next_action is Action.RUN:
        return f"No verdict: {current.gate.label} {'could not judge' if current.verdict else 'is still to answer'}."
    blocks = sum(len(each.verdict.open(Severity.BLOCK, standing.waived)) for each in standing.gates if each.verdict)
    remaining = "" if left is None else f" {counted(left, 'correction')} left."
    return f"Changes requested: {counted(blocks, 'problem')} to fix.{remaining}"
