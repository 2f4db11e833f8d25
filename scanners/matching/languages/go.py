"""Go's testing package, with subtests and testify."""

import re
from typing import TYPE_CHECKING

from scanners.matching.languages.expressions import variables
from scanners.matching.languages.outline import ANY, Declaration, Outline, Role
from scanners.matching.languages.syntax import arguments_of, bindings, owner_of, span, text_of, walk

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEST = re.compile(r"(?!TestMain\Z)(?:Test|Fuzz|Example)(?![a-z])")
_FAILURES = frozenset(("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"))
_TESTIFY = re.compile(
    r"(?:Not?)?(?:Equal\w*|Error\w*|Nil|Empty|Contains|Len|True|False|Zero|Panics\w*|Greater\w*|Less\w*|"
    r"ElementsMatch|InDelta|JSONEq|Same|Regexp)f?|Assert\w*|Expect|EXPECT|So"
)
_EXPECTED_OUTPUT = re.compile(r"(?i)//\s*(?:unordered )?output:")
_KINDS = (
    "function_declaration", "method_declaration", "call_expression", "short_var_declaration", "comment", "import_spec"
)  # fmt: skip


def outline(source: str) -> Outline:
    found = Outline()
    handles = set(re.findall(r"\b(\w+) +\*?testing\.(?:T|TB|F)\b", source))
    # A suite's receiver, or the result of `assert.New(t)`, carries the handle inside it.
    carriers = set(re.findall(r"func \((\w+) \*?\w+\) Test|\b(\w+) := \w+\.New\w*\(t\)", source))
    asserters = {"assert", "require", *(name for pair in carriers for name in pair if name)}
    for kind, node in walk(source, "go", _KINDS, found):
        if kind == "call_expression":
            _add_call(found, node, handles, asserters)
        elif kind == "short_var_declaration":
            found.bindings += bindings(node, "left", "right")
        else:
            found.declarations += _declared(node, is_method=kind == "method_declaration")
    for comment in found.comments:
        if _EXPECTED_OUTPUT.match(source, comment.start):
            found.add_assertion(comment.start)
    return found


def _declared(node: "SgNode", *, is_method: bool) -> list[Declaration]:
    name, whole, body = text_of(node, "name"), span(node), span(node.field("body") or node)
    if not _TEST.match(name):
        return [Declaration(Role.FUNCTION, name, whole, body)]
    test = Declaration(Role.TEST, name, whole, body)
    # A suite's method is reported under whichever test starts the suite.
    return [Declaration(Role.SCOPE, ANY, whole, body), test] if is_method else [test]


def _add_call(found: Outline, call: "SgNode", handles: set[str], asserters: set[str]) -> None:
    receiver, _, name = text_of(call, "function").rpartition(".")
    position, arguments = span(call).start, arguments_of(call)
    texts = [each.text() if each.kind() != "func_literal" else "func" for each in arguments]
    is_handle = receiver in handles or receiver.endswith(".T()")
    if name == "Run" and len(arguments) == 2 and (is_handle or receiver in asserters):
        literal = arguments[0].kind().endswith("string_literal") and "\\" not in texts[0]
        title = re.sub(r"\s", "_", texts[0][1:-1]) if literal else ANY
        found.declarations.append(Declaration(Role.TEST, title, span(call), span(arguments[1])))
        if texts[1] != "func":
            found.add_call(span(arguments[1]).start, texts[1].rpartition(".")[2], asserts=True)
    elif is_handle and name in _FAILURES:
        _add_failure(found, call)
    else:
        values = [text for text in texts if text not in handles and not text.endswith(".T()")]
        is_testify = receiver.partition(".")[0] in (*asserters, "") and _TESTIFY.fullmatch(name)
        is_handed_on = len(values) < len(texts) and not name.startswith(("New", "Print", "Sprint"))
        found.add_call(position, name, values, asserts=bool(is_testify and values) or is_handed_on)


def _add_failure(found: Outline, call: "SgNode") -> None:
    """What is asserted is the condition of the `if` around it."""
    owner = owner_of(call.parent() or call)
    condition = owner.field("condition") if owner and owner.kind() == "if_statement" else None
    if not condition:
        found.add_assertion(span(call).start)
    elif variables(condition.text()):
        found.add_assertion(span(condition).start, condition.text())
