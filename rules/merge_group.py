"""What a merge group's commit needs in order to pass."""

from collections.abc import Mapping
from dataclasses import replace

from rules.sequence import Standing
from rules.verdict import Finding, Severity, Verdict, finding_id

Members = Mapping[int, Standing | None]
"""The standing of each pull request in the group, by number; None for one whose head was never judged."""


def member_findings(members: Members) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            finding_id("queue/not-green", None, str(number)),
            "queue/not-green",
            Severity.BLOCK,
            f"Pull request {number} in this group is not green: {_why(standing)}.",
            "Settle its own `prgate` check, then queue it again.",
        )
        for number, standing in members.items()
        if standing is None or not standing.green
    )


def group_verdict(qa: Verdict, members: Members) -> Verdict:
    """Keeps of QA's verdict on the group's tree the blocks that nobody waived; sign-offs were given before queueing."""
    waived = {each for standing in members.values() if standing for each in standing.waived}
    held = f"Every pull request in this group is green: {', '.join(map(str, members))}."
    return replace(qa, findings=qa.open(Severity.BLOCK, waived), remarks=(held, *qa.remarks), matrix=(), log="")


def _why(standing: Standing | None) -> str:
    if standing is None:
        return "prgate has not judged its head"
    return f"it is `{standing.status}`" if standing.current else "it has a sign-off open"
