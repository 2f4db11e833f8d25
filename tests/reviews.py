"""Reviews for tests, derived by the real sequence."""

from bot.report.review import Review
from rules.sequence import Inputs, derive, record
from rules.verdict import Finding, Gate, Severity, Verdict, finding_id

HEAD = "5e1f0c3a" * 5
FORMAT, QA, SECOPS = (Verdict(gate) for gate in Gate)


def finding(message="BR-4 has no test.", severity=Severity.BLOCK, **fields):
    fields = {"rule": "qa/rule-without-test", "fix": "Add a test that names it.", **fields}
    return Finding(
        finding_id(fields["rule"], fields.get("path"), message), severity=severity, message=message, **fields
    )


def rejection(gate=Gate.QA, *findings, **fields):
    return Verdict(gate, findings or (finding(path="docs/rules/refunds.md", line=7),), **fields)


def review(*history, corrections=3, **fields):
    """`history` holds verdicts and other events. A format verdict starts a new push; None is a push alone."""
    events, push = [], 0

    def inputs():
        return Inputs(HEAD, dict.fromkeys(Gate, str(push)), corrections)

    for step in history:
        if isinstance(step, Verdict):
            push += step.gate is Gate.FORMAT
            events.append(record(inputs(), events, step, str(push), patch=str(push)))
        elif step is None:
            push += 1
        else:
            events.append(step)
    known = {"repository": "acme/shop", "number": 12, "head": HEAD, "branch": "refunds", "author": "dev"}
    return Review(**{**known, "draft": False, **fields}, standing=derive(inputs(), events))
