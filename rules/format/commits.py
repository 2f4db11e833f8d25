"""Which of a change's commits are judged, and how their author can mend them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rules.change import Commit, Description
from rules.format.checks import header_problems, message_lines, message_problems
from rules.format.generated import is_applied_suggestion, is_autofix, is_copilot_plan
from rules.format.policy import FormatPolicy
from rules.format.rule import Problem
from rules.policy.model import Policy, is_among
from rules.verdict import Finding, Severity

_SQUASH_FIX = (
    "With only one commit, a squash merge lands that commit's message. Add a second commit (an empty one will do), "
    "and it lands the pull request's title instead; so it does where the repository makes the title its default."
)
_ALL_FIX = "If the commit is pushed and you cannot reword it, ask a maintainer to waive this finding."


def squashed_commit(commits: Sequence[Commit], description: Description) -> Commit | None:
    """The commit whose message GitHub proposes for a squash merge; None where it proposes the title."""
    authored = _without_merges(commits)
    return authored[0] if len(authored) == 1 and not description.squash_uses_title else None


def findings(
    commits: Sequence[Commit], description: Description, policy: Policy, empty: Collection[str]
) -> Iterator[Finding]:
    squash = policy.format.commits == "squash"
    judged = list(filter(None, [squashed_commit(commits, description)])) if squash else _without_merges(commits)
    for commit in judged:
        if _is_a_bots(commit, commits[0], description, policy) or (is_copilot_plan(commit) and commit.sha in empty):
            continue
        if squash:
            # GitHub itself parts the subject from the rest with a blank line.
            landing = commit if policy.format.single_line else _subject_alone(commit)
            yield from _judged(landing, policy.format, _SQUASH_FIX)
        elif is_applied_suggestion(commit):
            yield from _suggestion_note(commit, policy.format)
        elif not is_among(commit.author_name, policy.bots):
            yield from _judged(commit, policy.format, _ALL_FIX)
        elif not is_autofix(commit):
            yield from _judged(_subject_alone(commit), policy.format, _ALL_FIX)


def _subject_alone(commit: Commit) -> Commit:
    return replace(commit, message=message_lines(commit.message)[0])


def _without_merges(commits: Sequence[Commit]) -> list[Commit]:
    return [commit for commit in commits if len(commit.parents) < 2]


def _is_a_bots(commit: Commit, first: Commit, description: Description, policy: Policy) -> bool:
    """Anyone can write a bot's name in a commit, so on GitHub it counts only in a pull request that a bot opened."""
    named = is_among(commit.author_name, policy.bots)
    if is_among(description.author, policy.bots):
        return named or commit.author_name == first.author_name  # a self-hosted bot commits under a name of its own
    return named and description.author is None and description.number is None


def _judged(commit: Commit, policy: FormatPolicy, way_out: str) -> Iterator[Finding]:
    for name, problem in message_problems(message_lines(commit.message), policy):
        yield _placed(
            commit, problem._replace(fix=f"{problem.fix} {way_out}").finding(f"commit-{name}", commit.message)
        )


def _suggestion_note(commit: Commit, policy: FormatPolicy) -> Iterator[Finding]:
    subject = message_lines(commit.message)[0]
    if header_problems(subject, policy.title):
        seen = "GitHub wrote this subject for an applied suggestion, and it does not follow the format."
        problem = Problem(seen, "Next time, edit the subject before you commit the suggestion.", subject)
        yield _placed(commit, problem.finding("commit-suggestion", subject, Severity.NOTE))


def _placed(commit: Commit, finding: Finding) -> Finding:
    """The commit is named after the id is made, so that a waiver survives a rebase."""
    return replace(finding, message=f"Commit {commit.sha[:7]}: {finding.message}")
