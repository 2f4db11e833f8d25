"""The result as JSON: what `--json` prints, the outgoing webhook carries and the agent tools answer."""

from dataclasses import asdict
from typing import Any

from rules.sequence import GateStanding, Standing
from rules.verdict import Finding, Verdict


def result_json(standing: Standing, *, with_log: bool = False) -> dict[str, Any]:
    log = {"log": "".join(each.verdict.log for each in standing.gates if each.verdict)} if with_log else {}
    return {
        "status": standing.status,
        "next_action": standing.next_action,
        "green": standing.green,
        "current_gate": standing.current.gate if standing.current else None,
        "corrections_left": standing.corrections_left,
        "verdicts": [_verdict_json(each, each.verdict, standing.waived) for each in standing.gates if each.verdict],
        "open_signoffs": [finding_json(finding) for finding in standing.open_signoffs],
        "early_secrets": [finding_json(finding) for finding in standing.early_secrets],
        **log,
    }


def finding_json(finding: Finding, *, waived: bool = False) -> dict[str, Any]:
    return {**vars(finding), "waived": waived}


def _verdict_json(gate: GateStanding, verdict: Verdict, waived: frozenset[str]) -> dict[str, Any]:
    return {
        "gate": gate.gate,
        "outcome": gate.outcome,
        "confirmed": gate.confirmed,
        "corrections_used": gate.corrections_used,
        "error": verdict.error,
        "retry": verdict.retry,
        "findings": [finding_json(finding, waived=finding.id in waived) for finding in verdict.findings],
        "remarks": list(verdict.remarks),
        "matrix": [{**vars(row), "tests": [asdict(test) for test in row.tests]} for row in verdict.matrix],
        "checklist": [asdict(item) for item in verdict.checklist],
    }
