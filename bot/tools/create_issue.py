"""The `create-issue` tool."""

from collections.abc import Sequence
from pathlib import Path

from bot.gates.policy import local_policy
from bot.gates.secops.gate import SecopsGate
from bot.report.text import printable
from bot.tools.answer import Answer, answering, blocking, refusal
from bot.tools.checkout import Checkout
from bot.tools.creating import creating, unless_refused
from bot.tools.labels import known_labels
from bot.tools.remote import client_for, target_of
from bot.tools.secrets import written_secrets
from rules.format.gate import issue_findings, rules_in_force
from rules.verdict import masked


@answering
def create_issue(folder: Path, title: str, body: str, labels: Sequence[str] = ()) -> Answer:
    checkout = Checkout.around(folder)
    policy, mask = local_policy(checkout.root), SecopsGate.local().mask
    findings = [*issue_findings(title, body, None, policy), *written_secrets(mask, title=title, body=body)]
    with unless_refused(findings):
        client = client_for(target_of(checkout))
        labels, unknown = known_labels(client, labels)
        findings += unknown
    if blocking(findings):
        return refusal("No issue was created", masked(tuple(findings), mask), rules_in_force("issue", policy))
    with creating("issue"):
        issue = client.create_issue(title=title.rstrip(), body=body, labels=labels)
    lines = [f"Issue created: {issue.html_url}"]
    if dropped := [label for label in labels if label not in issue.labels]:
        lines.append(f"GitHub left off {', '.join(dropped)}: only those who may push can set labels.")
    return Answer(printable("\n".join(lines)), details={"url": issue.html_url, "number": issue.number})
