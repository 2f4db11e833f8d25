"""The format gate's answers, for the App, `prgate lint` and the agent tools alike."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from rules.change import Commit, Description
from rules.format import checks, length
from rules.format import commits as commit_rules
from rules.format.body import Body
from rules.format.generated import is_fixup, is_revert
from rules.format.header import Header
from rules.format.policy import BodyPolicy, FormatPolicy, TitlePolicy
from rules.format.rule import Problem
from rules.policy.model import Policy, is_among
from rules.verdict import Finding, Severity


def pull_findings(description: Description, policy: Policy) -> tuple[Finding, ...]:
    """A pull request's title and body. Without a title, neither is judged."""
    title, settings = description.title, policy.format
    if title is None or _is_spared(description.author, policy):
        return ()
    return (
        *(_title_findings(title, settings.title) or _squash_notes(title, description.number, settings)),
        *_body_findings(Body(description.body or "", description.repository), settings.body),
    )


def issue_findings(title: str, body: str | None, author: str | None, policy: Policy) -> tuple[Finding, ...]:
    if _is_spared(author, policy):
        return ()
    title_policy, body_policy = _for_issues(policy.format)
    return (*_title_findings(title, title_policy), *_body_findings(Body(body or ""), body_policy))


def message_findings(message: str, policy: Policy, author: str | None = None) -> tuple[Finding, ...]:
    """A commit about to be made. It may be a `fixup!`, which is refused only where it would land."""
    lines = checks.message_lines(message)
    if _is_spared(author, policy) or is_fixup(lines[0]):
        return ()
    return tuple(
        _about("Commit message", problem).finding(f"commit-{name}", message)
        for name, problem in checks.message_problems(lines, policy.format)
    )


def commit_findings(
    commits: Sequence[Commit], description: Description, policy: Policy, empty: Collection[str] = ()
) -> tuple[Finding, ...]:
    """A change's commits, oldest first, as `format.commits` selects them. `empty` names those that change no file."""
    if not policy.format.enabled or policy.format.commits == "none":
        return ()
    return tuple(commit_rules.findings(commits, description, policy, empty))


def rules_in_force(kind: Literal["pr", "issue", "commit"], policy: Policy) -> tuple[str, ...]:
    settings = policy.format
    if not settings.enabled:
        return ()
    title, body = _for_issues(settings) if kind == "issue" else (settings.title, settings.body)
    header = [sentence for rule in checks.HEADER_RULES for sentence in rule.in_force(title)]
    if kind == "commit":
        rest = [sentence for rule in checks.MESSAGE_RULES for sentence in rule.in_force(settings)]
    else:
        rest = [sentence for rule in checks.BODY_RULES for sentence in rule.in_force(body)]
    return (f"The {'subject' if kind == 'commit' else 'title'} follows Conventional Commits.", *header, *rest)


def _is_spared(author: str | None, policy: Policy) -> bool:
    return not policy.format.enabled or is_among(author, policy.bots)


def _for_issues(policy: FormatPolicy) -> tuple[TitlePolicy, BodyPolicy]:
    return (
        policy.title.model_copy(
            update={"max_description": policy.issues.max_description or policy.title.max_description}
        ),
        policy.body.model_copy(update={"headings": policy.issues.headings, "linked_issue": False}),
    )


def _title_findings(title: str, policy: TitlePolicy) -> list[Finding]:
    problems = checks.header_problems(title, policy)
    return [_about("Title", problem).finding(f"title-{name}", title) for name, problem in problems]


def _body_findings(body: Body, policy: BodyPolicy) -> list[Finding]:
    return [problem.finding(f"body-{name}", body.text) for name, problem in checks.body_problems(body, policy)]


def _squash_notes(title: str, number: int | None, policy: FormatPolicy) -> Iterator[Finding]:
    if number is None or policy.commits != "squash" or is_revert(title.rstrip()):
        return
    landed = f"{title.rstrip()} (#{number})"
    for problem in length.RULE.problems(Header.read(landed, policy.title.types), policy.title):
        seen = f"The title fits, but not once a squash merge adds ` (#{number})`. {problem.message}"
        yield Problem(seen, problem.fix, landed).finding("squash-length", title, Severity.NOTE)


def _about(subject: str, problem: Problem) -> Problem:
    return problem._replace(message=f"{subject}: {problem.message}")
