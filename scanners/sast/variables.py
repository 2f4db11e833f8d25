"""Finds where a variable gets its value, as far as one file shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from ast_grep_py import SgNode

from scanners.sast.nodes import CALLS, assigned, field_text, function_around, is_function, parts, target

_MAX_STEPS = 1000
_ASSIGNMENTS = {
    "assignment", "augmented_assignment", "assignment_expression", "augmented_assignment_expression",
    "variable_declarator", "short_var_declaration", "assignment_statement", "var_spec", "const_spec",
    "named_expression",
}  # fmt: skip
_CALLBACKS = {"arrow_function", "function_expression", "func_literal"}
_RUNS_ITS_PARTS = re.compile(
    r"^(?:expression|export)_statement$|_declaration$|^parenthesized_expression$|^(?:comparison|not)_operator$"
)
_WORD = re.compile(r"[\w$]+")
_MUTABLE = re.compile(r"(?:export\s+)?(?:let|var)\b|(?:private|protected|public|static)\b(?![^=]*\bfinal\b)")
_IMMUTABLE = re.compile(r"(?:\w+\s+){0,2}(?:const|final)\b")
_ADDS_TO_A_BUILDER = re.compile(r"(\w+)\s*\.(?:append|WriteString)\(|fmt\.Fprintf\(&?(\w+),")
_NUMBER_TYPE = r"(?:int|long|double|boolean|Integer|Long|UUID)"


class Steps:
    """Bounds the work that is spent on one value."""

    def __init__(self) -> None:
        self._taken = count()

    def take(self) -> bool:
        return next(self._taken) <= _MAX_STEPS


@dataclass(frozen=True)
class Assignment:
    node: SgNode
    """Also a call that adds to a string builder."""
    always_runs: bool

    @property
    def replaces_earlier_ones(self) -> bool:
        return self.always_runs and field_text(self.node, "operator") in ("", "=")


def assignments_before(use: SgNode, steps: Steps) -> Iterator[Assignment]:
    """The assignments to a variable that can come before its use, latest first."""
    is_outer = False
    for enclosing in _in_scope(use):
        is_outer |= is_function(enclosing)
        earlier = enclosing.prev()
        while earlier and steps.take():
            # Any other function may assign to an outer variable.
            holds = not (is_outer and _MUTABLE.match(earlier.text()))
            yield from _assignments_in(earlier, use.text(), steps, always_runs=holds)
            earlier = earlier.prev()


def given_elsewhere(use: SgNode, steps: Steps) -> SgNode | None:
    """What stands for a variable with no assignment above it: the list that it loops over, or a constant below."""
    scope = list(_in_scope(use))
    if binder := scope[-1].parent() if scope else None:
        listed = binder.field("right")
        return listed if listed and target(binder) == use.text() and listed.kind() != "identifier" else None
    for enclosing in filter(is_function, scope):
        later = enclosing.next()
        while later and steps.take():
            if not is_function(later) and _IMMUTABLE.match(later.text()):
                for each in _assignments_in(later, use.text(), steps, always_runs=True):
                    return assigned(each.node) if target(each.node) == use.text() else None
            later = later.next()
    return None


def is_declared_a_number(use: SgNode) -> bool:
    """Java joins a number to a text with no call that would show it."""
    function = function_around(use)
    if not function:
        return False
    declaration = rf"\b{_NUMBER_TYPE} {re.escape(use.text())}\b"
    earlier = (each for enclosing in _in_scope(use) for each in enclosing.prev_all()[:_MAX_STEPS])
    variables = (each.text() for each in earlier if each.kind() == "local_variable_declaration")
    heads = (text.partition("=")[0] for text in variables) if function.kind() == "method_declaration" else ()
    return any(re.search(declaration, text) for text in (field_text(function, "parameters"), *heads))


def _in_scope(use: SgNode) -> Iterator[SgNode]:
    """It and what encloses it, short of a function or loop that binds its name."""
    name = use.text()
    for enclosing in (use, *use.ancestors()):
        if name in _names_bound_by(enclosing):
            return
        yield enclosing


def _assignments_in(node: SgNode, name: str, steps: Steps, *, always_runs: bool) -> Iterator[Assignment]:
    pending = [(node, always_runs)]
    while pending and steps.take():
        node, always_runs = pending.pop()
        kind = node.kind()
        if kind in _ASSIGNMENTS:
            if name in _WORD.findall(names := target(node)) and "." not in names and len(parts(node)) > 1:
                yield Assignment(node, always_runs)
        elif kind in CALLS and (adding := _ADDS_TO_A_BUILDER.match(node.text())) and name in adding.groups():
            yield Assignment(node, always_runs=False)
        elif _adds_to(node, name) if is_function(node) else name in node.text():
            runs = always_runs and bool(_RUNS_ITS_PARTS.search(kind))
            # The first operand of `and` and `or` runs, whatever the second does.
            first = node.field("left") if always_runs and kind == "boolean_operator" else None
            pending += [(part, runs or part == first) for part in node.named_children()]


def _adds_to(function: SgNode, name: str) -> bool:
    """Whether it is a callback, as of `forEach`, that appends to a variable from outside it."""
    if function.kind() not in _CALLBACKS or name in _names_bound_by(function):
        return False
    word, text = rf"(?<![\w$.]){re.escape(name)}\b", function.text()
    return bool(re.search(rf"{word}\s*\+=", text)) and not re.search(rf"(?:let|var) {word}|{word} :=", text)


def _names_bound_by(node: SgNode) -> list[str]:
    """A function's parameters, or a loop's variables."""
    if is_function(node):
        return _WORD.findall(field_text(node, "parameters") or field_text(node, "parameter"))
    if "for_" not in node.kind():
        return []
    # Go names them in a clause of their own.
    clause = next((part for part in parts(node) if part.kind() == "range_clause"), node)
    return _WORD.findall(target(clause))
