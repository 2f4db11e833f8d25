"""JUnit 4 and 5, and TestNG."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.handlers import has_own_assertion, swallowed
from scanners.matching.languages.outline import ANY, Declaration, Outline, Role
from scanners.matching.languages.syntax import arguments_of, bindings, span, text_of, walk

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEST = re.compile(r"@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Property|Theory)\b")
_QUOTED = r'"((?>(?:[^"\\]|\\.)*))"'
_EXPECTATION = re.compile(r"verify(?:No\w+|Zero\w+|Complete|Error\w*|All)|andExpect\w*|then|check")
_ANY_FAILURE = re.compile(r"\(\s*(?:Assertion(?:Failed)?Error|Throwable)\.class")
_KINDS = (
    "class_declaration", "interface_declaration", "method_declaration", "method_invocation", "assert_statement",
    "line_comment", "block_comment", "import_declaration", "throw_statement", "try_statement", "variable_declarator",
)  # fmt: skip


def outline(source: str) -> Outline:
    found = Outline()
    for kind, node in walk(source, "java", _KINDS, found):
        if kind == "method_invocation":
            _add_call(found, node)
        elif kind == "variable_declarator":
            found.bindings += bindings(node, "name", "value")
        elif kind == "try_statement":
            found.muted += swallowed(node, r"catch[^)]*\b(?:AssertionError|Throwable)\b")
        elif kind.endswith("declaration"):
            _add_declaration(found, node, is_method=kind == "method_declaration")
        elif re.match(r"assert\b(?!\s*true\s*[;:])|throw new Assertion", node.text()):
            found.add_assertion(span(node).start, node.text().removeprefix("assert"))
    return found


def _add_call(found: Outline, call: "SgNode") -> None:
    name, parent = text_of(call, "name"), call.parent()
    arguments = [each.text() for each in arguments_of(call)]
    if name == "assertThat" and len(arguments) == 1 and parent and parent.kind() == "expression_statement":
        return  # AssertJ checks nothing until a condition follows
    if name == "assertThrows" and _ANY_FAILURE.match(guarded := text_of(call, "arguments")):
        found.muted += [span(call)] if has_own_assertion(guarded) else []
    while name == "assertThat" and parent and parent.kind() == "method_invocation":  # a condition may run the code
        arguments += [each.text() for each in arguments_of(parent)]
        parent = parent.parent()
    found.add_call(span(call).start, name, arguments, asserts=bool(_EXPECTATION.fullmatch(name)))


def _add_declaration(found: Outline, node: "SgNode", *, is_method: bool) -> None:
    first = node.child(0)
    annotations = first.text() if first and first.kind() == "modifiers" else ""
    name, body = text_of(node, "name"), span(node.field("body") or node)
    declaration = Declaration(Role.SCOPE, name, span(node), body, annotations)
    found.declarations.append(declaration)
    if not is_method:
        declaration.bases = tuple(re.findall(r"\w+", f"{text_of(node, 'superclass')} {text_of(node, 'interfaces')}"))
        return
    declaration.role = Role.TEST if _TEST.search(annotations) else Role.FUNCTION
    declaration.aliases = _display_names(name, annotations)
    if re.search(r"\bexpected(?:Exceptions)?\s*=", annotations):
        found.add_assertion(body.start)


def _display_names(name: str, annotations: str) -> tuple[str, ...]:
    """Gradle reports these in place of the method's name."""
    display = re.search(rf"@(?:[\w.]+\.)?DisplayName\(\s*(?:value\s*=\s*)?{_QUOTED}", annotations)
    names = [display[1] if display else name.replace("_", " ")]
    if pattern := re.search(rf"@(?:Parameterized|Repeated)Test\([^)\"]*?\bname\s*=\s*{_QUOTED}", annotations):
        names.append(re.sub(r"\{\w+\}", ANY, pattern[1]).replace("''", "'"))
    elif "ParameterizedTest" in annotations:
        names.append(f"[{ANY}] {ANY}")
    elif "RepeatedTest" in annotations:
        names.append(f"repetition {ANY} of {ANY}")
    return tuple(re.sub(r"\\(.)", r"\1", each) for each in names if each != name)
