"""The ways to weigh what a code rule matched."""

import re
from itertools import takewhile

from ast_grep_py import SgNode

from rules.secops.weakness import Confidence
from scanners.sast.nodes import arguments, assigned, function_around
from scanners.sast.rule import Weigh, Weight
from scanners.sast.values import HOLE, Value, is_from_outside, value_of

SQL_WORD = r"(?i)(?:select|insert|update|delete|drop|alter|create|truncate|where)[\s\\]"
NOT_A_LITERAL = r"""\s*(?:[^\s"')]|(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*[^\s,)])"""
"""Follows a call's bracket in a rule's text, so that files whose every query is one plain string are not parsed."""

_MOST_CONTEXT = 5000
_SQL = re.compile(
    r"(?is)\bselect\s.{0,2000}?\bfrom\s|\binsert\s+(?:\w+\s+){0,2}into\s|\bupdate\s+\S+\s+set\s|\bdelete\s+from\s"
    r"|\b(?:drop|alter|create|truncate)\s+(?:table|user|database)\s|\bwhere\s+[\w.]+\s*(?:=|like\b)"
)
_HOLE_FOR_A_VALUE = re.compile(
    rf"""(?i)(?:(?:[=<>]|\blike|\bbetween)\s*["']?%?|[\s(,]'%?|\bvalues\s*\(\s*(?=.\s*,)){HOLE}"""
    r"(?:(?<=['%].)|(?!\.\w))"  # unquoted and before a dot, it is a table's name
)
_HOLE_IN_A_LIST = re.compile(rf"(?i)\b(?:in|values)\s*\((?!\s*select)[^(){HOLE}]{{0,500}}{HOLE}")
_BINDS_LATER = re.compile(r"(?i)prepare|create\w*Query")
_BRANCHES = ("if_statement", "elif_clause", "ternary_expression", "expression_case", "switch_case")
_A_CHOICE = re.compile(r"(?i)secure|skip|verif|ignore|unsafe|self.?signed|trust|cert|unauthorized|strict")
_SHELL = re.compile(
    r"""(?i)["'`](?:[\w/]*/)?(?:(?:ba|z|da|pw)?sh|cmd|powershell)(?:\.exe)?["'`],["'`](?:-[el]?c|/c|-command)["'`]"""
)
_LISTS = ("list", "tuple", "array", "array_initializer", "literal_value")
_OWN_DATA = re.compile(r"(?i)dumps|cache|redis|file|open\(|read_bytes|toByteArray|getResource")
_PASSWORD = re.compile(r"(?i)passw(?:or)?d")
_FED_A_PASSWORD = re.compile(r"(?i)\.(?:update|digest|write)\((?:\[\]byte\()?[\w.]{0,40}passw(?:or)?d")
_PRESCRIBED = re.compile(r"(?i)pwned|hibp|breach|realm")
"""Look-ups of leaked passwords and HTTP's digest scheme have no choice of hash."""
_HOLDS_EXPRESSIONS = re.compile(r"(?:statement|declaration|_body)$|^(?:block|object|dictionary|literal_value)$")


def text_around(node: SgNode) -> str:
    """That of its function, which in a bundle may be the whole file."""
    return (function_around(node) or node).text()[:_MOST_CONTEXT]


def always(confidence: Confidence) -> Weigh:
    return lambda _: Weight(confidence)


def injected(position: int = 0, confidence: Confidence = Confidence.LIKELY) -> Weigh:
    """For a call that runs its argument: a fault unless that is fixed text."""

    def weigh(call: SgNode) -> Weight | None:
        given = _given(call)
        return _unless_fixed(value_of(given[position]), confidence) if -len(given) <= position < len(given) else None

    return weigh


def fed_from_outside(call: SgNode) -> Weight:
    """For a call that is a fault only where its input is not trusted."""
    return injected(confidence=Confidence.POSSIBLE)(call) or Weight(Confidence.POSSIBLE)


def unless_its_own_data(call: SgNode) -> Weight:
    """For a loader of objects: programs often read back what they wrote to a file or a cache."""
    weight = fed_from_outside(call)
    is_own = any(_OWN_DATA.search(each.text()) for each in (call, *weight.sources))
    return weight if is_own else Weight(max(weight.confidence, Confidence.LIKELY), weight.sources)


def named(pattern: str, weigh: Weigh) -> Weigh:
    """For a call whose first argument names an algorithm, there or through a variable."""

    def weigh_if_named(call: SgNode) -> Weight | None:
        for value in map(value_of, _given(call)[:1]):
            if re.match(pattern, value.text, re.IGNORECASE) and (weight := weigh(call)):
                return Weight(weight.confidence, value.sources)
        return None

    return weigh_if_named


def hashed(call: SgNode) -> Weight:
    """For a weak hash: harmless as a checksum, and a fault for a password."""
    expression = [call, *takewhile(lambda each: not _HOLDS_EXPRESSIONS.search(each.kind()), call.ancestors())][-1]
    name = (function_around(call) or call).field("name") or call
    around = text_around(call)
    is_fault = _PASSWORD.search(f"{name.text()} {expression.text()[:_MOST_CONTEXT]}") or _FED_A_PASSWORD.search(around)
    return Weight(Confidence.LIKELY if is_fault and not _PRESCRIBED.search(around) else Confidence.POSSIBLE)


def run_by_a_shell(call: SgNode) -> Weight | None:
    """For a call that lists a program and its arguments: a fault with `sh -c`, or a stranger's program."""
    listed: list[SgNode] = []
    sources: tuple[SgNode, ...] = ()
    for argument in _given(call):
        latest = value_of(argument).sources[:1] if argument.kind() in ("identifier", "variadic_argument") else ()
        value = next(map(assigned, latest), None)
        if value and (_spread(value) != [value] or is_from_outside(value)):
            listed += _spread(value)
            sources += latest
        else:
            listed += _spread(argument)
    if listed and is_from_outside(listed[0]):
        return Weight(Confidence.CERTAIN, sources)
    for shell, flag, script in zip(listed, listed[1:], listed[2:], strict=False):
        if _SHELL.fullmatch(f"{shell.text()},{flag.text()}"):
            weight = _unless_fixed(value_of(script), Confidence.LIKELY)
            return weight and Weight(weight.confidence, sources + weight.sources)
    return None


def _spread(argument: SgNode) -> list[SgNode]:
    if argument.text().startswith(("List.of(", "Arrays.asList(")):
        return arguments(argument)
    inner = argument.field("value") or argument.field("body") or argument
    return inner.named_children() if inner.kind() in _LISTS else [argument]


def unless_the_user_asks(setting: SgNode) -> Weight:
    """For a check that is turned off: under `if options.insecure`, that is a choice which the program offers."""
    branches = (each for each in setting.ancestors() if each.kind() in _BRANCHES)
    conditions = (branch.field("condition") or branch.field("value") for branch in branches)
    return Weight(
        Confidence.POSSIBLE if any(each and _A_CHOICE.search(each.text()) for each in conditions) else Confidence.LIKELY
    )


def built_sql(call: SgNode) -> Weight | None:
    """A name spliced into a statement is usually the program's own, while a value belongs in a parameter."""
    given = _given(call)
    # Go passes a context and a destination before the statement, and JavaScript may pass it in an object.
    options = [pair.field("value") for each in given[:1] if each.kind() == "object" for pair in each.named_children()]
    for argument in (each for each in (*given[:3], *options) if each and each.kind() not in _LISTS):
        value = value_of(argument)
        if _SQL.search(value.text):
            # A list is often one of placeholders, but then there are parameters to fill them.
            binds = argument != given[-1] or _BINDS_LATER.search(call.text())
            is_value = _HOLE_FOR_A_VALUE.search(value.text) or (not binds and _HOLE_IN_A_LIST.search(value.text))
            return _unless_fixed(value, Confidence.LIKELY if is_value else Confidence.POSSIBLE)
    return None


def built_condition(call: SgNode) -> Weight | None:
    """For a query builder's call that takes a piece of SQL."""
    values = (value for value in map(value_of, _given(call)[:1]) if _HOLE_FOR_A_VALUE.search(value.text))
    return next((_unless_fixed(value, Confidence.LIKELY) for value in values), None)


def _given(call: SgNode) -> list[SgNode]:
    """The arguments' values. Python may name the main one, and write it after its options."""
    listed = sorted(arguments(call), key=lambda each: not re.match(r"(?:args|cmd|command|sql|where)\s*=", each.text()))
    return [each.field("value") or each for each in listed]


def _unless_fixed(value: Value, confidence: Confidence) -> Weight | None:
    return None if value.is_fixed else Weight(Confidence.CERTAIN if value.from_outside else confidence, value.sources)
