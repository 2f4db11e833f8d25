"""A header's type is one that the policy lists."""

from collections.abc import Iterator

from rules.format.header import Header
from rules.format.policy import TitlePolicy
from rules.format.rule import Problem, Rule, listed, nearest

_USUALLY_MEANT = {
    "bug": "fix",
    "bugfix": "fix",
    "documentation": "docs",
    "feature": "feat",
    "fixed": "fix",
    "hotfix": "fix",
    "performance": "perf",
    "testing": "test",
}


def _problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if header.type is None or header.type in policy.types:
        return
    seen, fix = f"`{header.type}` is not an allowed type.", f"Use one of {listed(policy.types)}."
    if meant := nearest(_USUALLY_MEANT.get(header.type.casefold(), header.type), policy.types):
        yield Problem(f"{seen} Did you mean `{meant}`?", fix, repair={"type": meant})
    else:
        yield Problem(seen, fix)


def _in_force(policy: TitlePolicy) -> Iterator[str]:
    yield f"The type is one of {listed(policy.types)}."


RULE = Rule("type", _problems, _in_force)
