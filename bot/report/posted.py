"""The result as the overall check carries it, and how `prgate status` reads it back."""

import json
import re
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from bot.report.markdown import MAX_BYTES, fitted
from bot.report.result import result_json
from bot.report.review import Review
from bot.report.text import by_urgency, shortened, size
from rules.sequence import GateStanding, Standing
from rules.verdict import Finding, Verdict, Waiting, masked

MAX_FINDINGS = 500
_FENCE = re.compile(r"^```json\r?\n(.*?)\r?\n```", re.MULTILINE | re.DOTALL)
# JSON has these only within strings, where an escape keeps the text exact and Markdown cannot see it.
_ESCAPES = str.maketrans({character: f"\\u{ord(character):04x}" for character in "`<@"})


@dataclass(frozen=True)
class PostedResult:
    pull_request: int
    """Two pull requests may share a commit, and so its checks."""
    head: str
    standing: Standing
    waiting: Waiting | None = None
    seen: str | None = None
    omitted_findings: int = 0


def posted_json(posted: PostedResult) -> dict[str, Any]:
    return {
        **result_json(posted.standing),
        "pull_request": posted.pull_request,
        "head": posted.head,
        "waiting": asdict(posted.waiting) if posted.waiting else None,
        "seen": posted.seen,
        "omitted_findings": posted.omitted_findings,
    }


def result_text(review: Review) -> str:
    whole = PostedResult(review.number, review.head, review.standing, review.waiting, review.seen)
    text = _fenced(whole)
    return text if size(text) <= MAX_BYTES else fitted(lambda limit: _fenced(_cut(whole, limit)), MAX_FINDINGS)


def read_result(text: str) -> PostedResult | None:
    """None where the text holds no result that this version can read."""
    fence = _FENCE.search(text)
    try:
        return _read(json.loads(fence[1])) if fence else None
    except (ValueError, LookupError, TypeError):
        return None


def _fenced(posted: PostedResult) -> str:
    data = json.dumps(posted_json(posted), separators=(",", ":")).translate(_ESCAPES)
    left_out = f" (findings left out: {posted.omitted_findings:,})" if posted.omitted_findings else ""
    return f"<details><summary>The result as JSON{left_out}</summary>\n\n```json\n{data}\n```\n\n</details>\n"


def _cut(posted: PostedResult, limit: int) -> PostedResult:
    """Without the matrix and the checklist, and with the `limit` most urgent findings of each list.

    One always stays, in brief at a limit of 0: a result that had lost its last sign-off would read as green.
    """
    standing, kept = posted.standing, max(limit, 1)
    brief = partial(masked, mask=partial(shortened, limit=4000 if limit else 150))

    def most_urgent(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return brief(tuple(sorted(by_urgency(findings), key=lambda each: each.id in standing.waived)[:kept]))

    def cut(gate: GateStanding) -> GateStanding:
        if (verdict := gate.verdict) is None:
            return gate
        error, remarks = brief((verdict.error, verdict.remarks[:kept]))
        findings = most_urgent(verdict.findings)
        return replace(gate, verdict=Verdict(gate.gate, findings, error, verdict.retry, remarks=remarks))

    lists = [standing.early_secrets, *(gate.verdict.findings for gate in standing.gates if gate.verdict)]
    shorter = replace(
        standing,
        gates=tuple(map(cut, standing.gates)),
        open_signoffs=most_urgent(standing.open_signoffs),
        early_secrets=most_urgent(standing.early_secrets),
    )
    omitted = sum(len(findings[kept:]) for findings in lists)
    return replace(posted, standing=shorter, waiting=brief(posted.waiting), omitted_findings=omitted)


def _read(data: dict[str, Any]) -> PostedResult:
    gates = [{**each, "verdict": each} for each in data["verdicts"]]
    current = next((gate for gate in gates if gate["gate"] == data["current_gate"]), {"gate": data["current_gate"]})
    standing = {
        **data,
        "gates": gates,
        "current": current if data["current_gate"] else None,
        "waived": [finding["id"] for gate in gates for finding in gate["findings"] if finding["waived"]],
    }
    return TypeAdapter(PostedResult).validate_python({**data, "standing": standing})
