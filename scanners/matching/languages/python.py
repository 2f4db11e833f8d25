"""pytest and unittest."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.expressions import is_asserting_name, variables
from scanners.matching.languages.handlers import has_own_assertion, swallowed
from scanners.matching.languages.outline import ANY, Assertion, Declaration, Outline, Role, Span
from scanners.matching.languages.syntax import arguments_of, bindings, owner_of, span, text_of, walk

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_EXPECTATIONS = frozenset(("raises", "warns", "deprecated_call", "RaisesGroup", "fnmatch_lines", "re_match_lines"))
_NEED_A_BLOCK = ("raises", "warns", "assertRaises", "assertWarns")
_FAILURES = r"\b(?:AssertionError|Exception|BaseException)\b"
_CATCHERS = ("suppress", "raises", "assertRaises", "assertRaisesRegex")
_ALWAYS_EQUAL = re.compile(r"(\w+)(?: *== *| is )\1|\w+ *== *mock\.ANY")
_MAY_DRIVE = re.compile(r"(?m)^\s*@(?![\w.]*\b(?:patch|mark|skip\w*|override_settings)\b)")
"""A decorator that may run a generator or a coroutine to its end, as `inlineCallbacks` does."""
_FUNCTIONS = ("function_definition", "lambda")
_MAX_DEPTH = 20
_KINDS = (
    "function_definition", "class_definition", "comment", "assert_statement", "call", "raise_statement",
    "assignment", "import_statement", "import_from_statement", "try_statement",
)  # fmt: skip


def outline(source: str) -> Outline:
    found = Outline()
    # Each kind that is asked for slows the walk, and most files have no generator.
    kinds = (*_KINDS, "yield") if "yield" in source else _KINDS
    for kind, node in walk(source, "python", kinds, found):
        if kind == "call":
            _add_call(found, node)
        elif kind == "assert_statement":
            if _can_fail(condition := node.child(1) or node):
                found.add_assertion(span(node).start, condition.text())
        elif kind == "raise_statement":
            found.assertions += [Assertion(span(node).start)] if _is_verdict(node) else []
        elif kind == "assignment":
            if (bound := bindings(node, "left", "right")) and _is_always_run(node):
                found.bindings += bound
        elif kind.endswith("_definition"):
            found.declarations.append(_declaration(node, source, is_class=kind == "class_definition"))
            found.muted += _never_awaited(node)
        elif kind == "yield":
            found.muted += _never_iterated(node)
        else:
            found.muted += swallowed(node, rf"except\s*:|except[^:]*{_FAILURES}")
    return found


def _is_always_run(assignment: "SgNode") -> bool:
    """One in a branch tells whether the branch was taken, even if its value is a constant."""
    owner = owner_of(assignment.parent() or assignment)
    return bool(owner and owner.kind() == "function_definition")


def _never_awaited(definition: "SgNode") -> list[Span]:
    return _never_run(definition, r"\(unittest\.TestCase\)") if definition.text().startswith("async") else []


def _never_iterated(expression: "SgNode") -> list[Span]:
    function = next((each for each in expression.ancestors() if each.kind() in _FUNCTIONS), expression)
    return _never_run(function, r"(?s).*(?:Test|Case|Base|Mixin).*")


def _never_run(function: "SgNode", superclasses: str) -> list[Span]:
    """unittest calls a test that is a generator or a coroutine, which runs none of it, and reports a pass."""
    parent = function.parent()
    whole = parent if parent and parent.kind() == "decorated_definition" else function
    owner = owner_of(whole)
    is_test = text_of(function, "name").startswith("test")
    if not (is_test and owner and re.fullmatch(superclasses, text_of(owner, "superclasses"))):
        return []
    return [] if _MAY_DRIVE.search(whole.text().removesuffix(function.text())) else [span(function)]


def _caught(call: "SgNode", name: str) -> list[Span]:
    """What `suppress` guards, or `raises` where a failure of the test's own assertion would satisfy it."""
    errors, *rest = [each.text() for each in arguments_of(call)] or [""]
    holders = call.ancestors()[:4]
    block = next((each for each in holders if each.kind() == "with_statement"), None)
    guard = block if block and any(each.kind() == "with_item" for each in holders) else call
    if name == "suppress":
        return [span(guard)] if re.search(_FAILURES, call.text()) else []
    wants_a_message = rest and guard is not call
    catches = re.search(r"\bAssertionError\b" if wants_a_message else _FAILURES, errors)
    return [span(guard)] if catches and has_own_assertion(guard.text()) else []


def _add_call(found: Outline, call: "SgNode") -> None:
    receiver, _, name = text_of(call, "function").rpartition(".")
    if name in _CATCHERS:
        found.muted += _caught(call, name)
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
    elif name.startswith("test") and not (decorators and re.search(r"@[\w.]*fixture\b", decorators)):
        declaration.role = Role.TEST
        # parameterized and ddt make a test of each set of parameters, under a longer name.
        declaration.aliases = (f"{name}_{ANY}",) if decorators and re.search(r"expand\(|data\(", decorators) else ()
    return declaration


def _can_fail(condition: "SgNode", depth: int = 0) -> bool:
    kind, text = condition.kind(), condition.text()
    if kind in ("parenthesized_expression", "boolean_operator") and depth < _MAX_DEPTH:
        parts = [_can_fail(part, depth + 1) for part in condition.named_children() if part.kind() != "comment"]
        return all(parts) if text_of(condition, "operator") == "or" else any(parts)
    if text in ("False", "0"):  # marks a line that must not be reached
        return True
    return not (kind == "tuple" or _ALWAYS_EQUAL.fullmatch(text) or not variables(text))


def _is_verdict(statement: "SgNode") -> bool:
    """Whether a `raise` fails the test, rather than playing a fault for it."""
    branch = owner_of(statement)
    return "AssertionError" in statement.text() or bool(branch and branch.kind() in ("if_statement", "else_clause"))
