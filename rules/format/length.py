"""A header and its description fit their limits."""

import unicodedata
from collections.abc import Iterator

from rules.format.header import Header
from rules.format.policy import TitlePolicy
from rules.format.rule import Problem, Rule


def _problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    for part, text, limit in (
        ("It", header.text, policy.max_length),
        ("The description", header.description, policy.max_description),
    ):
        length = len(unicodedata.normalize("NFC", text))
        if limit is not None and length > limit:
            yield Problem(f"{part} has {length} characters; the limit is {limit}.", f"Shorten it by {length - limit}.")


def _in_force(policy: TitlePolicy) -> Iterator[str]:
    yield f"The whole line has at most {policy.max_length} characters."
    if policy.max_description is not None:
        yield f"The description has 1 to {policy.max_description} characters."


RULE = Rule("length", _problems, _in_force)
