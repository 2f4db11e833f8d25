"""What one of prgate's own code rules is made of, and the ways to weigh a match."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ast_grep_py import SgNode

from rules.secops.kinds import Kind
from rules.secops.weakness import Confidence, Weakness
from scanners.sast.source import Source
from scanners.sast.values import HOLE, Value, arguments, value_of

_SQL = re.compile(
    r"(?is)\bselect\s.{0,2000}?\bfrom\s|\binsert\s+(?:\w+\s+){0,2}into\s|\bupdate\s+\S+\s+set\s|\bdelete\s+from\s"
    r"|\b(?:drop|alter|create|truncate)\s+(?:table|user|database)\s|\bwhere\s+[\w.]+\s*(?:=|like\b)"
)
_HOLE_FOR_A_VALUE = re.compile(rf"""(?i)(?:(?:[=<>]|\blike)\s*["']?%?|[\s(,]'%?|\bvalues\s*\(\s*(?=.\s*,)){HOLE}""")
SQL_WORD = r"(?i)(?:select|insert|update|delete|drop|alter|create|truncate|where)[\s\\]"
NOT_A_LITERAL = r"""\s*(?:[^\s"')]|(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*[^\s,)])"""
"""Follows a call's bracket in a rule's text, so that files whose every query is one plain string are not parsed."""
_BRANCHES = ("if_statement", "elif_clause", "ternary_expression", "expression_case", "switch_case")
_A_CHOICE = re.compile(r"(?i)secure|skip|verif|ignore|unsafe|self.?signed|trust|cert|unauthorized|strict")
_SHELL = re.compile(r"""["'`](?:[\w/]*/)?(?:(?:ba|z|da)?sh|cmd(?:\.exe)?)["'`],["'`](?:-l?c|/[cC])["'`]""")


@dataclass(frozen=True)
class Weight:
    confidence: Confidence
    sources: tuple[SgNode, ...] = ()


Weigh = Callable[[SgNode], Weight | None]
"""None for a match that is harmless."""


@dataclass(frozen=True)
class Rule:
    kind: Kind
    node: str
    """The kind of syntax node that it looks at."""
    text: str
    """A regular expression for the node's text. One with `^` matches where the node starts."""
    weigh: Weigh
    needs: str = ""
    """A regular expression that the file must match too, such as an import."""


def weakness_at(node: SgNode, weight: Weight, kind: Kind, scanner: str, source: Source) -> Weakness:
    sources = [(lines_of(each), each.text()) for each in weight.sources]
    return source.weakness(kind, weight.confidence, scanner, lines_of(node), node.text(), sources)


def lines_of(node: SgNode) -> range:
    span = node.range()
    return range(span.start.line + 1, span.end.line + 2)


def always(confidence: Confidence) -> Weigh:
    return lambda _: Weight(confidence)


def injected(position: int = 0, confidence: Confidence = Confidence.LIKELY) -> Weigh:
    """For a call that runs its argument: a fault unless that is fixed text."""

    def weigh(call: SgNode) -> Weight | None:
        given = arguments(call)
        if not -len(given) <= position < len(given):
            return None
        argument = given[position]
        return _unless_fixed(value_of(argument.field("value") or argument), confidence)

    return weigh


def fed_from_outside(call: SgNode) -> Weight:
    """For a call that is a fault only where its input is not trusted."""
    return injected(confidence=Confidence.POSSIBLE)(call) or Weight(Confidence.POSSIBLE)


def run_by_a_shell(call: SgNode) -> Weight | None:
    """For a call that lists a program and its arguments: a fault where that is `sh -c` and text that is not fixed."""
    listed = [each for argument in arguments(call) for each in _spread(argument)]
    for shell, flag, script in zip(listed, listed[1:], listed[2:], strict=False):
        if _SHELL.fullmatch(f"{shell.text()},{flag.text()}"):
            return _unless_fixed(value_of(script), Confidence.LIKELY)
    return None


def _spread(argument: SgNode) -> list[SgNode]:
    is_list = "array" in argument.kind() or argument.kind() in ("list", "tuple")
    return (argument.field("value") or argument).named_children() if is_list else [argument]


def unless_the_user_asks(setting: SgNode) -> Weight:
    """For a check that is turned off: under `if options.insecure`, that is a choice which the program offers."""
    branches = (each for each in setting.ancestors() if each.kind() in _BRANCHES)
    conditions = (branch.field("condition") or branch.field("value") for branch in branches)
    return Weight(
        Confidence.POSSIBLE if any(each and _A_CHOICE.search(each.text()) for each in conditions) else Confidence.LIKELY
    )


def built_sql(call: SgNode) -> Weight | None:
    """A name spliced into a statement is usually the program's own, while a value belongs in a parameter."""
    # Go passes a context or a destination before the statement.
    for argument in arguments(call)[:2]:
        value = value_of(argument)
        if _SQL.search(value.text):
            return _unless_fixed(
                value, Confidence.LIKELY if _HOLE_FOR_A_VALUE.search(value.text) else Confidence.POSSIBLE
            )
    return None


def _unless_fixed(value: Value, confidence: Confidence) -> Weight | None:
    return None if value.is_fixed else Weight(Confidence.CERTAIN if value.from_outside else confidence, value.sources)
