"""The format gate: gathers a change's commits, and asks the rules."""

from collections.abc import Iterator, Sequence

from rules.change import Commit, Description
from rules.format.commits import squashed_commit
from rules.format.gate import commit_findings, message_findings, pull_findings
from rules.format.generated import is_copilot_plan
from rules.policy.model import Policy, is_among
from rules.verdict import Gate, Verdict
from scanners.git.change import Change
from scanners.git.message import as_committed, is_merge
from scanners.git.repository import Repository


def judge_format(change: Change, description: Description, policy: Policy) -> Verdict:
    commits = () if policy.format.commits == "none" else change.commits
    findings = (
        *pull_findings(description, policy),
        *commit_findings(commits, description, policy, _empty_plans(change.repository, commits)),
    )
    return Verdict(Gate.FORMAT, findings, remarks=tuple(_remarks(commits, description, policy)))


def judge_message(repository: Repository, draft: str, policy: Policy) -> Verdict:
    """`draft` is the text that git hands to a commit-msg hook."""
    message = as_committed(repository, draft)
    findings = message_findings(message, policy)
    if findings and is_merge(repository, message):
        return Verdict(Gate.FORMAT, remarks=("This is a merge, so its message was not checked.",))
    return Verdict(Gate.FORMAT, findings)


def judge_range(repository: Repository, base: str, head: str, policy: Policy) -> Verdict:
    """Every commit that `base` lacks, whichever of them the policy would select in a pull request."""
    commits = repository.commits(head, f"^{base}")
    every = policy.model_copy(update={"format": policy.format.model_copy(update={"commits": "all"})})
    findings = commit_findings(commits, Description(), every, _empty_plans(repository, commits))
    return Verdict(Gate.FORMAT, findings, remarks=(f"Commits in the range: {len(commits):,}.",))


def _empty_plans(repository: Repository, commits: Sequence[Commit]) -> frozenset[str]:
    """Copilot's opening commits that really change nothing. No other commit's emptiness matters to the rules."""
    plans = filter(is_copilot_plan, commits)
    return frozenset(plan.sha for plan in plans if repository.resolve(f"{plan.sha}^", "tree") == plan.tree)


def _remarks(commits: Sequence[Commit], description: Description, policy: Policy) -> Iterator[str]:
    if description.title is None:
        yield "No title was given, so neither title nor body was checked. Pass `--title` and `--body-file`."
    elif is_among(description.author, policy.bots):
        yield f"`{description.author}` is a named bot, so its title, body and commits were not checked."
        return
    if policy.format.commits == "none":
        yield "Commit messages were not checked: the policy says `commits: none`."
    elif policy.format.commits == "squash" and commits and not squashed_commit(commits, description):
        yield "Commit messages were not checked: a squash merge lands the pull request's title."
