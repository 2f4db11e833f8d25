"""Vitest, Jest, Mocha, node:test and their like, in JavaScript and TypeScript."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.outline import (
    ANY,
    Declaration,
    Outline,
    Role,
    after_return,
    arguments_of,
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

_TESTS = frozenset(("it", "test", "specify", "xit", "xtest", "fit"))
_SCOPES = frozenset(("describe", "suite", "context", "xdescribe", "fdescribe", "xcontext"))
_MODIFIERS = frozenset((
    "each", "for", "only", "skip", "todo", "skipIf", "runIf", "concurrent", "sequential", "shuffle", "serial",
    "parallel", "fails", "failing", "fail", "fixme", "prop", "describe",
))  # fmt: skip
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_T_ASSERTIONS = frozenset((
    "is", "not", "true", "false", "truthy", "falsy", "ok", "notOk", "equal", "notEqual", "same", "strictSame", "like",
    "deepEqual", "notDeepEqual", "strictEqual", "match", "regex", "throws", "throwsAsync", "notThrows", "rejects",
    "snapshot", "error",
))  # fmt: skip
_THROWING_QUERY = re.compile(r"(?:get|find)(?:All)?By(?:Text|Role|LabelText|PlaceholderText|AltText|Title|TestId)")
_DERIVED = re.compile(r"\bconst (\w+) = (?:[^\n?;]*\? )?(\w+)(?:\.(?:extend|skipIf|runIf)\b|(?:\.skip)? : )")
_PLACEHOLDER = re.compile(r"%[sdifjoOpc#$]|\$[\w#][\w.]*")
_KINDS = (
    "call_expression", "function_declaration", "method_definition", "variable_declarator", "comment",
    "return_statement", "throw_statement", "try_statement", "if_statement", "import_statement", "property_identifier",
)  # fmt: skip


def outline(source: str, grammar: str = "tsx") -> Outline:
    found = Outline()
    asserting, tests = _imported_assertions(source), _test_functions(source)
    for kind, node in nodes(parse(source, grammar), *_KINDS[: None if ".should" in source else -1]):
        if kind == "call_expression":
            _add_call(found, node, asserting, tests)
        elif kind == "comment":
            found.comments.append(span(node))
        elif kind in ("return_statement", "try_statement"):
            found.muted += after_return(node) if kind == "return_statement" else swallowed(node, "catch")
        elif kind == "if_statement":
            found.muted += never_taken(node)
        elif kind == "import_statement":
            found.imports += node.text() + "\n"
        elif kind in ("throw_statement", "property_identifier"):
            if node.text() == "should" or (kind == "throw_statement" and _is_conditional(node)):
                found.assertions.append(span(node)[0])
        elif kind != "variable_declarator" or ((value := node.field("value")) and value.kind() in _FUNCTIONS):
            found.declarations.append(Declaration(Role.FUNCTION, text_of(node, "name"), span(node), span(node)))
    return found


def outline_typescript(source: str) -> Outline:
    """`<T>value` is a cast here, and an element in every other kind of file."""
    return outline(source, "typescript")


def _imported_assertions(source: str) -> set[str]:
    """The names in `import { equal } from "node:assert"`, and that of the module itself."""
    imports = re.findall(r"""(\{[^{}]*\}|\b\w+)\s*(?:from\s*|=\s*require\()["'](?:node:|uvu/)?assert\b""", source)
    return {"assert", *re.findall(r"\w+", " ".join(imports))}


def _test_functions(source: str) -> set[str]:
    """With the names in `test as base`, `dbTest = base.extend(…)` and `onLinux = isLinux ? it : it.skip`."""
    names = {*_TESTS, *re.findall(r"[{,]\s*(?:it|test) as (\w+)\s*[,}]", source)}
    for name, origin in _DERIVED.findall(source):
        if origin in names:
            names.add(name)
    return names


def _is_conditional(statement: "SgNode") -> bool:
    return any(each.kind() == "if_statement" for each in statement.ancestors()[:3])


def _chain(call: "SgNode") -> "tuple[list[str], list[SgNode]]":
    """For `a.b(x).c(y)`: the names a, b and c, and the calls, innermost first."""
    names: list[str] = []
    calls: list[SgNode] = []
    node: SgNode | None = call
    while node and len(names) + len(calls) < 40:
        kind = node.kind()
        if kind == "call_expression":
            calls.append(node)
            node = node.field("function")
        elif kind == "member_expression":
            names.append(text_of(node, "property"))
            node = node.field("object")
        else:
            names.append(node.text() if kind == "identifier" else "")
            break
    return names[::-1], calls[::-1]


def _add_call(found: Outline, call: "SgNode", asserting: set[str], tests: set[str]) -> None:
    names, calls = _chain(call)
    first, last, position = names[0], names[-1], span(call)[0]
    if names == ["t", "test"] or ((first in tests or first in _SCOPES) and _MODIFIERS.issuperset(names[1:])):
        found.declarations += _declared(call, names)
        passed_by_name = [each for each in arguments_of(call)[1:] if each.kind() in ("identifier", "member_expression")]
        found.calls += [(span(each)[0], each.text().rpartition(".")[2]) for each in passed_by_name]
    elif names == ["require"]:
        found.imports += call.text() + "\n"
    elif first in ("expect", "expectTypeOf"):
        if _is_expectation(call, names, calls):
            found.assertions.append(position)
    elif first in asserting or "assert" in names or (first == "t" and last in _T_ASSERTIONS):
        found.add_call(position, last, [each.text() for each in arguments_of(call)], asserts=True)
    else:
        found.add_call(position, last, asserts=bool(_THROWING_QUERY.fullmatch(last)))


def _is_expectation(call: "SgNode", names: list[str], calls: "list[SgNode]") -> bool:
    """`expect(x)` alone checks nothing, and nor does `expect(true).toBe(true)`."""
    parent = call.parent()
    if len(calls) == 1:
        if names[1:] not in ([], ["soft"], ["poll"]):
            return names[-1] in ("fail", "unreachable")
        while parent and parent.kind() == "member_expression":  # chai's `expect(x).to.be.true` ends in no call
            names = [*names, text_of(parent, "property")]
            parent = parent.parent()
        if "to" not in names or (parent and parent.kind() == "call_expression"):
            return False
    operands = [argument.text() for each in calls for argument in arguments_of(each)]
    return names[0] == "expectTypeOf" or not (all(map(is_constant, operands)) or is_same_name(*operands))


def _declared(call: "SgNode", names: list[str]) -> list[Declaration]:
    arguments, parent = arguments_of(call), call.parent()
    callee = parent.field("function") if parent else None
    is_curried = callee and span(callee) == span(call)
    if not arguments or is_curried:
        return []
    title, *rest = arguments
    function = next((each for each in rest if each.kind() in _FUNCTIONS), None)
    if not function and title.kind() not in ("string", "template_string"):
        return []
    name = _title(title)
    if "each" in names or "for" in names:
        name = _PLACEHOLDER.sub(ANY, name.replace("%%", "\0")).replace("\0", "%")
    role = Role.SCOPE if names[0] in _SCOPES or "describe" in names else Role.TEST
    body = span((function and function.field("body")) or (rest[-1] if rest else title))
    options = " ".join(each.text() for each in rest if each.kind() == "object")
    inverted = not {"fails", "failing", "fail"}.isdisjoint(names) or bool(re.search(r"\bfails:\s*true", options))
    return [Declaration(role, name, span(call), body, f"{text_of(call, 'function')} {options}", inverted=inverted)]


def _title(node: "SgNode") -> str:
    kind = node.kind()
    if kind in ("string", "template_string"):
        return "".join(map(_title, node.named_children()))
    if kind == "binary_expression" and text_of(node, "operator") == "+" and len(node.text()) < 500:
        return "".join(map(_title, node.named_children()))
    if kind == "escape_sequence":
        escaped = node.text()[1:]
        return " " if escaped in "nrt" else escaped if len(escaped) == 1 else ANY
    return node.text() if kind == "string_fragment" else ANY
