"""`prgate replay`"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from bot.cli.exit_status import CouldNotJudgeError, ExitStatus, WrongUsageError
from bot.gates.policy import local_policy
from bot.gates.secops.gate import SecopsGate
from bot.gates.secops.replay import Replayed, landed, replay
from bot.report.result import result_json
from bot.report.terminal import echo
from bot.report.text import one_line, place
from rules.verdict import Finding, Gate, Outcome, Severity
from rules.wording import counted
from scanners.git.repository import GitError, Repository
from scanners.secrets.scanner import SecretScanError


@click.command("replay")
@click.argument("branch", default="HEAD")
@click.option("--last", type=click.IntRange(1, 100_000), default=50, show_default=True, help="How many changes.")
@click.option(
    "--policy",
    "policy_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The policy to try. By default, this work tree's .github/prgate.yml.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every change's result and the summary, as JSON.")
def command(branch: str, last: int, policy_file: Path | None, as_json: bool) -> None:
    """Show what format and SecOps would have said of the last changes on BRANCH."""
    repository = Repository(Path.cwd())
    try:
        head = repository.resolve(branch.strip())
    except GitError as error:
        raise WrongUsageError(f"Run this inside a git repository ({error}).") from None
    if head is None:
        raise WrongUsageError(f"`{branch}` names no commit here.")
    policy = local_policy(Path.cwd(), policy_file)
    commits = landed(repository, head, last)
    console = Console(stderr=True)
    judged = replay(repository, commits, policy, SecopsGate.local())
    try:
        changes = list(track(judged, "Replaying", len(commits), console=console, disable=not console.is_terminal))
    except SecretScanError as error:
        raise CouldNotJudgeError(str(error)) from None
    echo(json.dumps(_as_json(changes), indent=2) if as_json else "\n".join(_as_text(changes)))
    if any(gate.outcome is Outcome.ERROR for change in changes for gate in change.standing.gates):
        sys.exit(ExitStatus.COULD_NOT_JUDGE)


def _findings(change: Replayed) -> list[Finding]:
    return [finding for gate in change.standing.gates if gate.verdict for finding in gate.verdict.findings]


def _by_rule(changes: Sequence[Replayed]) -> list[tuple[str, Severity, int, int]]:
    """Each rule and severity, with the number of changes and of findings. The gravest and commonest come first."""
    each_change = [[(finding.rule, finding.severity) for finding in _findings(change)] for change in changes]
    findings = Counter(key for keys in each_change for key in keys)
    affected = Counter(key for keys in each_change for key in set(keys))
    rows = [(rule, severity, affected[rule, severity], count) for (rule, severity), count in findings.items()]
    return sorted(rows, key=lambda row: (list(Severity).index(row[1]), -row[2], row[0]))


def _as_json(changes: Sequence[Replayed]) -> dict[str, object]:
    return {
        "changes": [{"commit": each.commit, "subject": each.subject, **result_json(each.standing)} for each in changes],
        "rules": [
            dict(zip(("rule", "severity", "changes", "findings"), row, strict=True)) for row in _by_rule(changes)
        ],
    }


def _as_text(changes: Sequence[Replayed]) -> Iterator[str]:
    for change in changes:
        errors = [gate.verdict.error for gate in change.standing.gates if gate.verdict and gate.verdict.error]
        grave = [finding for finding in _findings(change) if finding.severity is not Severity.NOTE]
        if errors or grave:
            yield f"{click.style(change.commit[:7], fg='yellow')} {one_line(change.subject)}"
            yield from (f"  {'error':8}{one_line(error)}" for error in errors)
            yield from (one_line(f"  {each.severity:8}{each.rule}  {place(each)}").rstrip() for each in grave)
            yield ""
    if rows := _by_rule(changes):
        width = max(len(one_line(rule)) for rule, *_ in rows)
        yield click.style(f"{'Rule':{width}}  Severity  Changes  Findings", bold=True)
        for rule, severity, affected, count in rows:
            yield f"{one_line(rule):{width}}  {severity:8}  {affected:7,}  {count:8,}"
        yield ""
    yield click.style(f"Replayed {counted(len(changes), 'change')}.", bold=True)
    outcomes = Counter((gate.gate, gate.outcome) for change in changes for gate in change.standing.gates)
    for gate in (gate for gate in Gate if any(judged is gate for judged, _ in outcomes)):
        unjudged = f", and could not judge {number:,}" if (number := outcomes[gate, Outcome.ERROR]) else ""
        yield f"  {gate.label} would have returned {outcomes[gate, Outcome.CHANGES_REQUESTED]:,}{unjudged}."
