"""A pull request closes an issue, where the policy asks for that."""

from collections.abc import Iterator

from rules.format.body import Body
from rules.format.policy import BodyPolicy
from rules.format.rule import Problem, Rule
from rules.markdown import linked_issues


def _problems(body: Body, policy: BodyPolicy) -> Iterator[Problem]:
    if policy.linked_issue and not linked_issues(body.text, body.repository):
        yield Problem(
            "The body closes no issue of this repository.",
            "Add `Closes #N` with the issue's number, outside code and comments. GitHub knows only English keywords.",
        )


def _in_force(policy: BodyPolicy) -> Iterator[str]:
    if policy.linked_issue:
        yield "The body closes an issue of this repository, as in `Closes #31`."


RULE = Rule("linked-issue", _problems, _in_force)
