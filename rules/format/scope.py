"""A header's scopes are there, and listed, where the policy asks for that."""

from collections.abc import Iterator

from rules.format.header import Header
from rules.format.policy import TitlePolicy
from rules.format.rule import Problem, Rule, listed, nearest
from rules.format.visible import is_blank


def _problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if header.type is None:
        return
    named = [scope for scope in header.scopes if not is_blank(scope)]
    choice = f"one of {listed(policy.scopes)}" if policy.scopes else "the part of the project that changes"
    if policy.scope_required and not named:
        yield Problem("A scope is required.", f"Write `type(scope): description`, where the scope is {choice}.")
    elif named != header.scopes:
        yield Problem("A scope is empty.", f"Remove it, or name {choice}.", repair={"scope": ",".join(named) or None})
    if len(named) > 1 and not policy.several_scopes:
        yield Problem(f"It has {len(named)} scopes, and only one is allowed.", "Keep the main one.")
    if policy.scopes and (unknown := [scope for scope in named if scope not in policy.scopes]):
        seen = f"{listed(unknown)} {'is' if len(unknown) == 1 else 'are'} not among the allowed scopes."
        meant = [nearest(scope, policy.scopes) for scope in named]
        if all(meant):
            scopes = ",".join(filter(None, meant))
            yield Problem(f"{seen} Did you mean `{scopes}`?", f"Use {choice}.", repair={"scope": scopes})
        else:
            yield Problem(seen, f"Use {choice}.")


def _in_force(policy: TitlePolicy) -> Iterator[str]:
    need = "required" if policy.scope_required else "optional"
    yield f"The scope is {need}" + (f", and is one of {listed(policy.scopes)}." if policy.scopes else ".")
    yield "Several scopes may be joined with commas." if policy.several_scopes else "Only one scope is allowed."


RULE = Rule("scope", _problems, _in_force)
