"""A header has the form `type(scope)!: description`."""

import re
import unicodedata
from collections.abc import Iterator

from rules.format.header import Header
from rules.format.policy import TitlePolicy
from rules.format.rule import Problem, Rule, listed
from rules.format.visible import is_blank

# Control characters but the tab, line separators, and the marks that reorder what a reader sees.
_UNSEEN = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e]")


def _problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if unseen := _UNSEEN.search(header.text):
        yield Problem(f"It holds {_named(unseen[0])}.", "Write it as one line of visible text.")
    if header.type is None:
        seen = f"It does not have the form `{_form(policy)}`." if header.text else "It is empty."
        yield Problem(seen, f"Write `{_form(policy)}`, where the type is one of {listed(policy.types)}.")
        return
    if header.prefix:
        yield _prefix_problem(header.prefix)
    written = header.text.removeprefix(header.prefix)
    if not written.startswith(f"{header.opening} ") and written != header.opening:
        yield Problem(_slip(written, header), f"Open with `{header.opening}` and one space.", repair={})
    if is_blank(header.description):
        yield Problem("There is no description after the colon.", "Say in a few words what changes.")


def _prefix_problem(prefix: str) -> Problem:
    if is_blank(prefix):
        return Problem(f"It has {_named(prefix[0])} before the type.", "Remove the leading character.", repair={})
    fix = "Open with the type. If you need the rest, move it into the description."
    return Problem(f"`{prefix.strip()}` stands before the type.", fix, repair={})


def _slip(written: str, header: Header) -> str:
    if written.startswith(header.opening):
        after = written[len(header.opening)]
        return f"The colon is followed by {_named(after)}." if after.isspace() else "There is no space after the colon."
    if written.startswith(f"{header.type}!") and header.scope is not None:
        return "The `!` stands before the scope; it belongs after it, or release tools skip the change."
    if written.startswith(header.opening[:-1] + "："):
        return "The colon is the full-width `：`, not `:`."
    if written.startswith(f"{header.type}["):
        return "The scope is in square brackets, not round ones."
    if ":" not in written.removesuffix(header.description):
        return "There is no colon after the type."
    return "There is a stray space or bracket before the colon."


def _named(character: str) -> str:
    common = {" ": "an invisible leading space", "\t": "a tab", "\n": "a line break", "\r": "a line break"}
    name = unicodedata.name(character, "control character").lower()
    return common.get(character, f"an invisible {name} (U+{ord(character):04X})")


def _form(policy: TitlePolicy) -> str:
    return "type(scope): description" if policy.scope_required else "type: description"


def _in_force(policy: TitlePolicy) -> Iterator[str]:
    yield f"The form is `{_form(policy)}`" + ("." if policy.scope_required else " or `type(scope): description`.")


RULE = Rule("syntax", _problems, _in_force)
