"""pytest and unittest."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.expressions import is_asserting_name, variables
from scanners.matching.languages.outline import ANY, Declaration, Outline, Role, Span
from scanners.matching.languages.syntax import arguments_of, bindings, owner_of, span, swallowed, text_of, walk

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_EXPECTATIONS = frozenset(("raises", "warns", "deprecated_call", "RaisesGroup", "fnmatch_lines", "re_match_lines"))
_NEED_A_BLOCK = ("raises", "warns", "assertRaises", "assertWarns")
_FAILURES = r"\b(?:AssertionError|Exception|BaseException)\b"
_EQUALS_ITSELF = re.compile(r"(\w+)(?: *== *| is )\1")
_MAX_DEPTH = 20
_KINDS = (
    "function_definition", "class_definition", "comment", "assert_statement", "call", "raise_statement",
    "assignment", "import_statement", "import_from_statement", "try_statement", "with_statement",
)  # fmt: skip


def outline(source: str) -> Outline:
    found = Outline()
    for kind, node in walk(source, "python", _KINDS, found):
        if kind == "call":
            _add_call(found, node)
        elif kind == "assert_statement":
            if _can_fail(condition := node.child(1) or node):
                found.add_assertion(span(node).start, condition.text())
        elif kind == "raise_statement":
            if _is_verdict(node):
                found.add_assertion(span(node).start)
        elif kind == "assignment":
            if (bound := bindings(node, "left", "right")) and _is_always_run(node):
                found.bindings += bound
        elif kind.endswith("_definition"):
            found.declarations.append(_declaration(node, source, is_class=kind == "class_definition"))
            found.muted += _never_awaited(node)
        else:
            found.muted += _dropping_failures(node)
    return found


def _is_always_run(assignment: "SgNode") -> bool:
    """One in a branch tells whether the branch was taken, even if its value is a constant."""
    owner = owner_of(assignment.parent() or assignment)
    return bool(owner and owner.kind() == "function_definition")


def _never_awaited(definition: "SgNode") -> list[Span]:
    """A plain `unittest.TestCase` passes an `async` test without running it."""
    first = definition.child(0)
    owner = owner_of(definition) if first and first.kind() == "async" else None
    is_plain_case = owner and text_of(owner, "superclasses") == "(unittest.TestCase)"
    return [span(definition)] if is_plain_case and text_of(definition, "name").startswith("test") else []


def _dropping_failures(statement: "SgNode") -> list[Span]:
    if statement.kind() == "try_statement":
        return swallowed(statement, rf"except\s*:|except[^:]*{_FAILURES}")
    header = statement.child(1)
    return [span(statement)] if header and re.match(rf"[\w.]*suppress\(.*{_FAILURES}", header.text()) else []


def _add_call(found: Outline, call: "SgNode") -> None:
    receiver, _, name = text_of(call, "function").rpartition(".")
    if name in _NEED_A_BLOCK and _lacks_its_block(call):
        return
    if receiver == "pytest" and name in (*_EXPECTATIONS, "fail"):  # whatever the file calls its own functions
        found.add_assertion(span(call).start)
    is_plugin = receiver == "check" or (name == "check" and receiver.endswith("_regression"))
    arguments = [each.text() for each in arguments_of(call)] if is_asserting_name(name) else []
    found.add_call(span(call).start, name, arguments, asserts=name in _EXPECTATIONS or is_plugin)


def _lacks_its_block(call: "SgNode") -> bool:
    """With neither `with` nor a function to call, `raises(Error)` checks nothing."""
    parent = call.parent()
    positional = [each for each in arguments_of(call) if each.kind() != "keyword_argument"]
    is_statement = parent and parent.kind() == "expression_statement"
    return bool(is_statement) and len(positional) == 1 and positional[0].kind() != "list_splat"


def _declaration(node: "SgNode", source: str, *, is_class: bool) -> Declaration:
    name, parent, block = text_of(node, "name"), node.parent(), node.field("body")
    own = span(node)
    start = span(parent).start if parent and parent.kind() == "decorated_definition" else own.start
    decorators = source[start : own.start]
    body, docstring = span(block or node), ""
    first = block.child(0) if block else None
    if first and first.kind() == "expression_statement" and (text := first.child(0)) and text.kind() == "string":
        body, docstring = Span(span(first).end, body.end), first.text()
    declaration = Declaration(Role.FUNCTION, name, Span(start, own.end), body, f"{decorators}\n{docstring}")
    if is_class:
        declaration.role = Role.SCOPE
        statements = (each.text() for each in (block or node).children() if each.kind() == "expression_statement")
        declaration.labels += "".join(f"\n{text}" for text in statements if text.startswith("pytestmark"))
        declaration.bases = tuple(re.findall(r"(\w+)\s*[,)\[]", text_of(node, "superclasses")))
    elif name.startswith("test") and not re.search(r"@[\w.]*fixture\b", decorators):
        declaration.role = Role.TEST
        # parameterized and ddt make a test of each set of parameters, under a longer name.
        declaration.aliases = (f"{name}_{ANY}",) if re.search(r"expand\(|data\(", decorators) else ()
    return declaration


def _can_fail(condition: "SgNode", depth: int = 0) -> bool:
    kind, text = condition.kind(), condition.text()
    if kind in ("parenthesized_expression", "boolean_operator") and depth < _MAX_DEPTH:
        parts = [_can_fail(part, depth + 1) for part in condition.named_children() if part.kind() != "comment"]
        return all(parts) if text_of(condition, "operator") == "or" else any(parts)
    if text in ("False", "0"):  # marks a line that must not be reached
        return True
    return not (kind == "tuple" or _EQUALS_ITSELF.fullmatch(text) or not variables(text))


def _is_verdict(statement: "SgNode") -> bool:
    """Whether a `raise` fails the test, rather than playing a fault for it."""
    branch = owner_of(statement)
    return "AssertionError" in statement.text() or bool(branch and branch.kind() in ("if_statement", "else_clause"))
