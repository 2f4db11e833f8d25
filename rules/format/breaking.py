"""A header marks a breaking change only where the policy allows it."""

from collections.abc import Iterator

from rules.format.header import Header
from rules.format.policy import TitlePolicy
from rules.format.rule import Problem, Rule


def _problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if header.breaking and not policy.breaking:
        yield Problem("The policy does not allow `!`.", "Remove the `!`.", repair={"breaking": False})


def _in_force(policy: TitlePolicy) -> Iterator[str]:
    yield "A `!` just before the colon marks a breaking change." if policy.breaking else "A `!` is not allowed."


RULE = Rule("breaking", _problems, _in_force)
