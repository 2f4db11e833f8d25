"""A description opens in lower case, in any script, where the policy asks for that."""

from collections.abc import Iterator

from rules.format.header import Header
from rules.format.policy import TitlePolicy
from rules.format.rule import Problem, Rule


def _problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if policy.case == "any" or header.type is None:
        return
    first, space, rest = header.description.partition(" ")
    # Names such as `API` and `GitHub` are not capitalised words.
    if first.isalpha() and first.istitle():
        repair = {"description": first.lower() + space + rest}
        yield Problem(f"The description opens with the capitalised `{first}`.", "Open in lower case.", repair=repair)
    elif rest.isupper() and first.isupper():
        yield Problem("The description is in capitals.", "Write it in lower case.")


def _in_force(policy: TitlePolicy) -> Iterator[str]:
    if policy.case == "lower":
        yield "The description opens in lower case."


RULE = Rule("case", _problems, _in_force)
