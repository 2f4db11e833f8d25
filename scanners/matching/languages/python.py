"""pytest and unittest."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.outline import (
    ANY,
    Declaration,
    Outline,
    Role,
    Span,
    after_return,
    arguments_of,
    is_asserting_name,
    is_constant,
    is_same_name,
    never_taken,
    nodes,
    parse,
    span,
    swallowed,
    text_of,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_EXPECTATIONS = frozenset(("raises", "warns", "deprecated_call", "RaisesGroup", "fnmatch_lines", "re_match_lines"))
_FAILURES = r"\b(?:AssertionError|Exception|BaseException)\b"
_MAX_DEPTH = 20
_KINDS = (
    "function_definition", "class_definition", "comment", "assert_statement", "call", "raise_statement",
    "return_statement", "import_statement", "import_from_statement", "try_statement", "if_statement", "with_statement",
)  # fmt: skip


def outline(source: str) -> Outline:
    found = Outline()
    for kind, node in nodes(parse(source, "python"), *_KINDS):
        if kind == "call":
            _add_call(found, node)
        elif kind.endswith("_definition"):
            found.declarations.append(_declaration(node, source, is_class=kind == "class_definition"))
        elif kind == "comment":
            found.comments.append(span(node))
        elif kind in ("return_statement", "try_statement", "if_statement", "with_statement"):
            found.muted += _muted(kind, node)
        elif kind.startswith("import"):
            found.imports += node.text() + "\n"
        elif _can_fail(node.child(1) or node) if kind == "assert_statement" else _is_verdict(node):
            found.assertions.append(span(node)[0])
    return found


def _muted(kind: str, statement: "SgNode") -> list[Span]:
    if kind == "return_statement":
        return after_return(statement)
    if kind == "try_statement":
        return swallowed(statement, rf"except\s*:|except[^:]*{_FAILURES}")
    if kind == "if_statement":
        return never_taken(statement)
    header = statement.child(1)
    return [span(statement)] if header and re.match(rf"[\w.]*suppress\(.*{_FAILURES}", header.text()) else []


def _add_call(found: Outline, call: "SgNode") -> None:
    receiver, _, name = text_of(call, "function").rpartition(".")
    if receiver == "pytest" and name in (*_EXPECTATIONS, "fail"):  # whatever the file calls its own functions
        found.assertions.append(span(call)[0])
    is_plugin = receiver == "check" or (name == "check" and receiver.endswith("_regression"))
    arguments = [each.text() for each in arguments_of(call)] if is_asserting_name(name) else []
    found.add_call(span(call)[0], name, arguments, asserts=name in _EXPECTATIONS or is_plugin)


def _declaration(node: "SgNode", source: str, *, is_class: bool) -> Declaration:
    name, parent, block = text_of(node, "name"), node.parent(), node.field("body")
    own = span(node)
    start = span(parent)[0] if parent and parent.kind() == "decorated_definition" else own[0]
    decorators = source[start : own[0]]
    body, docstring = span(block or node), ""
    first = block.child(0) if block else None
    if first and first.kind() == "expression_statement" and (text := first.child(0)) and text.kind() == "string":
        body, docstring = (span(first)[1], body[1]), first.text()
    declaration = Declaration(Role.FUNCTION, name, (start, own[1]), body, f"{decorators}\n{docstring}")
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
    return not (kind == "tuple" or is_constant(text) or is_same_name(*re.split(r" *== *| is ", text)))


def _is_verdict(statement: "SgNode") -> bool:
    """Whether a `raise` fails the test, rather than playing a fault for it."""
    block = statement.parent()
    branch = block.parent() if block else None
    return "AssertionError" in statement.text() or bool(branch and branch.kind() in ("if_statement", "else_clause"))
