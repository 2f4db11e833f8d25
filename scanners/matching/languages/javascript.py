"""Vitest, Jest, Mocha, node:test and their like, in JavaScript and TypeScript."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.expressions import compares_nothing
from scanners.matching.languages.handlers import drops_rejection, has_own_assertion, swallowed
from scanners.matching.languages.outline import ANY, Call, Declaration, Outline, Role, Span
from scanners.matching.languages.syntax import arguments_of, bindings, span, text_of, walk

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
_WILDCARD = re.compile(r"\bexpect\.(?:any\(\w+\)|(?:not\.)?(?:anything|\w+Containing|stringMatching|closeTo)\b)")
_DERIVED = re.compile(r"\bconst (\w+) = (?:[^\n?;]*\? )?(\w+)(?:\.(?:extend|skipIf|runIf)\b|(?:\.skip)? : )")
_PLACEHOLDER = re.compile(r"%[sdifjoOpc#$]|\$[\w#][\w.]*")
_KINDS = (
    "call_expression", "function_declaration", "method_definition", "variable_declarator", "comment",
    "throw_statement", "try_statement", "import_statement",
)  # fmt: skip


def outline(source: str, grammar: str = "tsx") -> Outline:
    found = Outline()
    asserting, tests = _imported_assertions(source), _test_functions(source)
    # Visiting every property is slow, and only chai's `should` calls for it.
    kinds = (*_KINDS, "property_identifier") if ".should" in source else _KINDS
    for kind, node in walk(source, grammar, kinds, found):
        if kind == "call_expression":
            _add_call(found, node, asserting, tests)
        elif kind == "try_statement":
            found.muted += swallowed(node, "catch")
        elif kind in ("throw_statement", "property_identifier"):
            if node.text() == "should" or (kind == "throw_statement" and _is_conditional(node)):
                found.add_assertion(span(node).start)
        elif kind == "variable_declarator" and not _holds_function(node):
            found.bindings += bindings(node, "name", "value")
        else:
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


def _holds_function(declarator: "SgNode") -> bool:
    value = declarator.field("value")
    return bool(value and value.kind() in _FUNCTIONS)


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
    first, last, position = names[0], names[-1], span(call).start
    found.muted += _caught(call, names)
    if names == ["t", "test"] or ((first in tests or first in _SCOPES) and _MODIFIERS.issuperset(names[1:])):
        found.declarations += _declared(call, names)
        passed_by_name = [each for each in arguments_of(call)[1:] if each.kind() in ("identifier", "member_expression")]
        found.calls += [Call(span(each).start, each.text().rpartition(".")[2]) for each in passed_by_name]
    elif names == ["require"]:
        found.imports.append(call.text())
    elif first in ("expect", "expectTypeOf"):
        _add_expectation(found, names, calls)
    elif first in asserting or "assert" in names or (first == "t" and last in _T_ASSERTIONS):
        found.add_call(position, last, [each.text() for each in arguments_of(call)], asserts=True)
    else:
        found.add_call(position, last, asserts=bool(_THROWING_QUERY.fullmatch(last)))


def _caught(call: "SgNode", names: list[str]) -> list[Span]:
    """A promise whose rejection is dropped, or an assertion whose failure is all that another one asks for."""
    last = names[-1]
    if last in ("catch", "then"):
        handlers, callee = arguments_of(call)[last == "then" :], call.field("function")
        return [span(callee)] if callee and handlers and drops_rejection(handlers[0]) else []
    if last in ("toThrow", "toThrowError") and "not" not in names and not arguments_of(call):
        guarded = text_of(call, "function")
    elif names in (["assert", "throws"], ["assert", "rejects"]) and len(arguments_of(call)) == 1:
        guarded = text_of(call, "arguments")
    else:
        return []
    return [span(call)] if has_own_assertion(guarded) else []


def _add_expectation(found: Outline, names: list[str], calls: "list[SgNode]") -> None:
    """`expect(x)` alone checks nothing, and nor does `expect(true).toBe(true)`."""
    position = span(calls[-1]).start
    operands = [_WILDCARD.sub("", argument.text()) for each in calls for argument in arguments_of(each)]
    has_matcher = len(calls) > 1 or (names[1:] in ([], ["soft"], ["poll"]) and _ends_in_chai_property(calls[0]))
    if names[1:] in (["fail"], ["unreachable"]) or (has_matcher and names[0] == "expectTypeOf"):
        found.add_assertion(position)
    elif has_matcher and operands and not compares_nothing(operands):
        found.add_assertion(position, *operands)


def _ends_in_chai_property(call: "SgNode") -> bool:
    """As `expect(x).to.be.true` does."""
    properties = []
    parent = call.parent()
    while parent and parent.kind() == "member_expression":
        properties.append(text_of(parent, "property"))
        parent = parent.parent()
    return "to" in properties and not (parent and parent.kind() == "call_expression")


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
