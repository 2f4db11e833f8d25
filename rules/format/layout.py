"""A commit's message is its subject alone, or has a blank line after it."""

from collections.abc import Iterator, Sequence

from rules.format.policy import FormatPolicy
from rules.format.rule import Problem, Rule


def _problems(lines: Sequence[str], policy: FormatPolicy) -> Iterator[Problem]:
    if len(lines) > 1 and policy.single_line:
        fix = "Keep the subject alone, and put the rest in the pull request's body."
        yield Problem(f"The message has {len(lines)} lines; it must be a single line.", fix)
    elif len(lines) > 1 and lines[1]:
        seen = "There is no blank line after the subject, so git reads the next line as part of it."
        yield Problem(seen, "Leave the second line blank.", suggestion="\n".join([lines[0], "", *lines[1:]]))


def _in_force(policy: FormatPolicy) -> Iterator[str]:
    yield "The message is a single line." if policy.single_line else "A blank line parts the subject from any body."


RULE = Rule("layout", _problems, _in_force)
