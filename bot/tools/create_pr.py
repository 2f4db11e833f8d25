"""The `create-pr` tool."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bot.gates.policy import local_policy
from bot.gates.secops.gate import SecopsGate
from bot.github.errors import GitHubError
from bot.report.text import printable
from bot.tools.answer import Answer, answering, blocking, obstacle, refusal
from bot.tools.branch import Branch
from bot.tools.checkout import Checkout
from bot.tools.creating import creating, unless_refused
from bot.tools.labels import known_labels
from bot.tools.remote import target_of
from bot.tools.secrets import written_secrets
from rules.change import Description
from rules.format.gate import pull_findings, rules_in_force
from rules.markdown import linked_issues
from rules.policy.model import Policy
from rules.verdict import Finding, masked


@answering
def create_pr(
    folder: Path,
    title: str,
    body: str,
    issue: int | None = None,
    labels: Sequence[str] = (),
    base: str | None = None,
    draft: bool = False,
) -> Answer:
    checkout = Checkout.around(folder)
    policy, mask = local_policy(checkout.root), SecopsGate.local().mask
    written = Description(title.rstrip(), body, repository=target_of(checkout).full_name if checkout.remotes else None)
    if issue is not None and issue not in linked_issues(body, written.repository):
        body = f"{body.rstrip()}\n\nCloses #{issue}".lstrip("\n")
    findings = [*_text_findings(written, body, issue, policy), *written_secrets(mask, title=title, body=body)]
    with unless_refused(findings):
        branch = Branch(checkout)
        findings += filter(None, [branch.unpushed()])
        if base := (base or "").strip():
            findings += _unknown_base(branch, base)
        else:
            base = branch.client.details().default_branch
        findings += _branch_findings(branch, base)
        labels, unknown = known_labels(branch.client, labels)
        findings += unknown
    if blocking(findings):
        return refusal("No pull request was created", masked(tuple(findings), mask), rules_in_force("pr", policy))
    with creating("pull request"):
        pull = branch.create_pull(title.rstrip(), body, str(base), draft)
    text = "\n".join([f"PR created: {pull.html_url}", *_add_labels(branch, pull.number, labels)])
    return Answer(printable(text), details={"url": pull.html_url, "number": pull.number})


def _text_findings(written: Description, body: str, issue: int | None, policy: Policy) -> Iterator[Finding]:
    """`body` has the closing line, which links the issue but must not pass for the content of an empty last section."""
    own = [each for each in pull_findings(written, policy) if issue is None or each.rule != "format/body-linked-issue"]
    yield from own or pull_findings(replace(written, body=body), policy)
    if issue is not None and issue not in linked_issues(body, written.repository):
        seen = f"The body ends inside code or an HTML comment, where `Closes #{issue}` would do nothing."
        yield obstacle("unclosed-body", seen, "Close the fence or the comment.")


def _unknown_base(branch: Branch, base: str) -> Iterator[Finding]:
    if branch.client.branch_head(base) is None:
        fix = "Give the name that it has on GitHub, with no remote before it, or leave it out for the default branch."
        yield obstacle("unknown-base", f"{branch.target.full_name} has no branch `{base}`.", fix)


def _branch_findings(branch: Branch, base: str) -> Iterator[Finding]:
    if branch.name == base and not branch.is_fork:
        fix = "Move the work to a branch of its own with `git switch -c NAME`, and push that."
        yield obstacle("on-base", f"`{base}` is the branch that the pull request would go into.", fix)
    for pull in branch.open_pulls():
        if pull.base.ref == base:
            fix = "Push to the same branch to update it; `prgate status` gives its verdict."
            yield obstacle("pull-exists", f"A pull request already exists for `{branch.name}`: {pull.html_url}", fix)


def _add_labels(branch: Branch, number: int, labels: Sequence[str]) -> Iterator[str]:
    """Yields a note for each failure. The pull request exists by now, so the call has not failed."""
    for label in labels:
        try:
            branch.client.add_label(number, label)
        except GitHubError as error:
            yield f"The label `{label}` was not added. {error}"
