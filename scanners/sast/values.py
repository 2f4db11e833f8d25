"""Works out what text an expression makes, as far as one file shows. The same walk serves every language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from ast_grep_py import SgNode

HOLE = "\0"
"""Stands in a value's text for a part that is only known at run time."""
_FIXED = "k"
_MAX_STEPS = 1000
_MAX_DEPTH = 40

_STRINGS = {"string", "template_string", "interpreted_string_literal", "raw_string_literal", "string_literal"}
_QUOTES = {"string_start", "string_end"}
_INTERPOLATIONS = {"interpolation", "template_substitution"}
_WRAPPERS = {
    "parenthesized_expression", "as_expression", "non_null_expression", "expression_list", "await_expression",
    "literal_element", "variadic_argument", "generator_expression", "list_comprehension",
}  # fmt: skip
"""Their first part makes their text."""
_JOINED = {"concatenated_string", "tuple", "list", "array"}
_BINARY = {"binary_operator", "binary_expression", "boolean_operator"}
_CHOICES = {"conditional_expression", "ternary_expression"}
_CALLS = {"call", "call_expression", "method_invocation", "object_creation_expression"}
_ASSIGNMENTS = {
    "assignment", "augmented_assignment", "assignment_expression", "augmented_assignment_expression",
    "variable_declarator", "short_var_declaration", "assignment_statement", "var_spec", "const_spec",
}  # fmt: skip
_FUNCTION = re.compile(r"function|method_de|func_literal|lambda|constructor_decl|^class_|decorated_definition")
_STATEMENT = re.compile(r"^(?:expression|export)_statement$|_declaration$")
_NAMES_SQL = re.compile(r"sql[A-Z_]|_sql\b|Sql\b|[cC]lause|[sS]ubquery")
_WORD = re.compile(r"[\w$]+")
_MUTABLE = re.compile(r"(?:export\s+)?(?:let|var)\b|(?:private|protected|public|static)\b(?![^=]*\bfinal\b)")
_LITERAL = re.compile(r"^(?:integer|float|number|true|false|none|null|nil|regex)$|(?:int|integer|null)_literal$")
_CONSTANT = re.compile(r"(?:\w+\.)*(?:_?[A-Z][A-Z\d_]+|__\w+__)|sys\.executable|process\.execPath")
_MADE_HARMLESS = re.compile(
    r"(?i)(?:^|\.)(?:int|float|len|number|parse(?:int|float|long)|itoa|format(?:int|uint))$|placeholder|^shlex\.join$"
    r"|^(?!.*(?:html|xml)).*(?:(?<!un)(?:quote|escape)|saniti[sz]e)"
)
_BUILDER = re.compile(r"String(?:Builder|Buffer)|strings\.Builder")
_ADDS_TO_A_BUILDER = re.compile(r"(\w+)\s*\.(?:append|WriteString)\(|fmt\.Fprintf\(&?(\w+),")
_FORMATS_ITS_FIRST_ARGUMENT = re.compile(r"(?:fmt\.Sprintf|String\.format|util\.format)$")
_KEEPS_ITS_TEXT = re.compile(r"(?:^|\.)(?:text|dedent|str|String)$")
_PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\)|\[\d\]|\d\$)?[-+0#]?\d*(?:\.\d+)?([a-zA-Z])")
_FIELD = re.compile(r"\{\{|\{(\w*)[^{}]{0,40}\}")
_FROM_OUTSIDE = re.compile(
    r"\b(?:req|request|ctx\.request)\.(?:query|body|params|args|form|values|data|json|headers|cookies|files|GET|POST"
    r"|get_json|get_data|getParameter|getHeader|getInputStream)|\b(?:r|req)\.(?:URL\.Query|(?:Post)?FormValue|PathValue)"
    r"|\.recv\(|(?i:socket)\.getInputStream"
    r"|\bc\.(?:Query|Param|PostForm)\(|(?<![\w.])input\(|(?i:\b(?:user_?input|untrusted))|\blocation\.(?:hash|search)"
)


@dataclass(frozen=True)
class Value:
    text: str
    sources: tuple[SgNode, ...]
    """The assignments that were followed."""
    from_outside: bool
    """Whether a part of it plainly comes from a request or a user."""

    @property
    def is_fixed(self) -> bool:
        return HOLE not in self.text


def value_of(expression: SgNode) -> Value:
    walk = _Walk()
    text = walk.text(expression, 0)
    return Value(text, tuple(walk.sources), walk.from_outside)


def arguments(call: SgNode) -> list[SgNode]:
    """Empty for a tagged template, whose tag decides what becomes of its values."""
    listed = call.field("arguments")
    if listed is None or listed.kind() in _STRINGS:
        return []
    return [listed] if listed.kind() == "generator_expression" else _parts(listed)


def assigned(assignment: SgNode) -> SgNode | None:
    value = assignment.field("right") or assignment.field("value")
    return _parts(value)[0] if value and value.kind() == "expression_list" and len(_parts(value)) == 1 else value


def is_from_outside(node: SgNode) -> bool:
    """Whether it is a request's or a user's text itself, and not something made from that."""
    return bool(_FROM_OUTSIDE.match(node.text()))


def function_around(node: SgNode) -> SgNode | None:
    return next((each for each in node.ancestors() if _FUNCTION.search(each.kind())), None)


def _parts(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if "comment" not in child.kind()]


class _Walk:
    """Whatever it cannot follow, or has no steps left for, is a hole."""

    def __init__(self) -> None:
        self.sources: list[SgNode] = []
        self.from_outside = False
        self._steps = count()

    def text(self, node: SgNode | None, depth: int) -> str:
        if node is None or depth > _MAX_DEPTH or next(self._steps) > _MAX_STEPS:
            return HOLE
        kind = node.kind()
        if kind in _STRINGS:
            return "".join(self._piece(part, depth) for part in node.named_children())
        if kind in _BINARY:
            return self._binary(node, depth + 1)
        if kind in _CALLS:
            return self._call(node, depth + 1)
        if parts := _parts_that_make_it(node):
            return ("" if kind == "concatenated_string" else " ").join(self.text(part, depth + 1) for part in parts)
        return _FIXED if _LITERAL.search(kind) else self._name(node, depth + 1)

    def _name(self, node: SgNode, depth: int) -> str:
        """A name in capitals is taken for a constant, unless its value plainly comes from outside."""
        text = self._variable(node, depth) if node.kind() == "identifier" else self._unknown(node)
        if text == HOLE and _NAMES_SQL.search(node.text()):
            return f"{_FIXED} {HOLE}"  # a piece of a statement, which no parameter could stand for
        return text.replace(HOLE, _FIXED) if _CONSTANT.fullmatch(node.text()) and not self.from_outside else text

    def _piece(self, part: SgNode, depth: int) -> str:
        if part.kind() in _INTERPOLATIONS:
            return self.text(next(iter(_parts(part)), None), depth + 1)
        return "" if part.kind() in _QUOTES else re.sub(r"\\[nt]", " ", part.text()).replace("\\", "")

    def _binary(self, node: SgNode, depth: int) -> str:
        # A long sum leans left, so a loop walks it where recursion would run out of depth.
        terms: list[SgNode | None] = []
        while node.kind() in _BINARY and _field_text(node, "operator") == "+" and (left := node.field("left")):
            terms.append(node.field("right"))
            node = left
        if terms:
            return "".join(self.text(term, depth) for term in reversed([*terms, node]))
        left_text, right = self.text(node.field("left"), depth), node.field("right")
        if _field_text(node, "operator") == "%" and right:
            return self._filled(left_text, _parts(right) if right.kind() == "tuple" else [right], depth)
        return f"{left_text} {self.text(right, depth)}"

    def _call(self, node: SgNode, depth: int) -> str:
        receiver, name = _callee(node)
        given = arguments(node)
        if _MADE_HARMLESS.search(name.rpartition(")")[2][-60:]):
            return _FIXED
        if given and _FORMATS_ITS_FIRST_ARGUMENT.search(name):
            return self._filled(self.text(given[0], depth), given[1:], depth)
        if _BUILDER.fullmatch(name) or (len(given) == 1 and _KEEPS_ITS_TEXT.search(name)):
            return "".join(self.text(each, depth) for each in given)
        text = self._method(receiver, name.rpartition(".")[2].strip(), given, depth) if receiver else None
        return self._unknown(node) if text is None else text

    def _method(self, receiver: SgNode, name: str, given: list[SgNode], depth: int) -> str | None:
        match name, given:
            case "formatted", _:
                return self._filled(self.text(receiver, depth), given, depth)
            case "format", _:
                return self._formatted(self.text(receiver, depth), given, depth)
            case "strip" | "trim" | "toString" | "String", _:
                return self.text(receiver, depth)
            case "concat" | "append", _:
                return "".join(self.text(each, depth) for each in (receiver, *given))
            case "map", [function]:
                return self.text(function.field("body"), depth)
            # A list in a variable may have been filled anywhere.
            case "join", [other] if "identifier" not in (receiver.kind(), other.kind()):
                return f"{self.text(receiver, depth)} {self.text(other, depth)}"
        return None

    def _filled(self, template: str, given: list[SgNode], depth: int) -> str:
        """As printf does it. A number cannot carry an injection."""
        values = iter(given)

        def fill(placeholder: re.Match[str]) -> str:
            if not placeholder[1]:
                return "%"
            value = next(values, None)
            return _FIXED if placeholder[1] in "dfi" else self.text(value, depth)

        return _PLACEHOLDER.sub(fill, template)

    def _formatted(self, template: str, given: list[SgNode], depth: int) -> str:
        """As Python's `str.format` does it."""
        values = {_field_text(each, "name") or str(at): each.field("value") or each for at, each in enumerate(given)}
        unnamed = map(str, count())
        return _FIELD.sub(
            lambda field: "{" if field[1] is None else self.text(values.get(field[1] or next(unnamed)), depth), template
        )

    def _variable(self, use: SgNode, depth: int) -> str:
        texts = []
        for assignment, always_runs in self._assignments_before(use):
            self.sources.append(assignment)
            texts.append(self._given_by(assignment, use.text(), depth))
            if always_runs and _field_text(assignment, "operator") in ("", "="):
                return "".join(reversed(texts))
        return (_FIXED if _is_declared_a_number(use) else self._unknown(use)) + "".join(reversed(texts))

    def _given_by(self, assignment: SgNode, name: str, depth: int) -> str:
        if assignment.kind() in _CALLS:
            return self._added(assignment, depth)
        value = assigned(assignment)
        if value is None:
            return "" if _BUILDER.fullmatch(_field_text(assignment, "type")) else HOLE
        return self.text(value, depth) if _target(assignment) == name else self._unknown(value)

    def _added(self, call: SgNode, depth: int) -> str:
        """What `a.append(b).append(c)` adds to `a`."""
        if _callee(call)[1] == "fmt.Fprintf" and len(given := arguments(call)) > 1:
            return self._filled(self.text(given[1], depth), given[2:], depth)
        added: list[SgNode] = []
        link: SgNode | None = call
        while link and link.kind() in _CALLS:
            added += reversed(arguments(link))
            link = _callee(link)[0]
        return "".join(self.text(each, depth) for each in reversed(added))

    def _assignments_before(self, use: SgNode) -> Iterator[tuple[SgNode, bool]]:
        """The assignments to a variable that can come before its use, latest first."""
        name, is_outer = use.text(), False
        for enclosing in (use, *use.ancestors()):
            if name in _names_bound_by(enclosing):
                return
            is_outer |= bool(_FUNCTION.search(enclosing.kind()))
            earlier = enclosing.prev()
            while earlier and next(self._steps) <= _MAX_STEPS:
                # Any other function may assign to an outer variable.
                holds = not (is_outer and _MUTABLE.match(earlier.text()))
                yield from self._assignments_in(earlier, name, always_runs=holds)
                earlier = earlier.prev()

    def _assignments_in(self, node: SgNode, name: str, *, always_runs: bool) -> Iterator[tuple[SgNode, bool]]:
        pending = [(node, always_runs)]
        while pending and next(self._steps) <= _MAX_STEPS:
            node, always_runs = pending.pop()
            kind = node.kind()
            if kind in _ASSIGNMENTS:
                if name in _WORD.findall(target := _target(node)) and "." not in target and len(_parts(node)) > 1:
                    yield node, always_runs
            elif kind in _CALLS and (adding := _ADDS_TO_A_BUILDER.match(node.text())) and name in adding.groups():
                yield node, False
            elif not _FUNCTION.search(kind) and name in node.text():
                pending += [(part, always_runs and bool(_STATEMENT.search(kind))) for part in node.named_children()]

    def _unknown(self, node: SgNode) -> str:
        self.from_outside |= bool(_FROM_OUTSIDE.search(node.text()))
        return HOLE


def _parts_that_make_it(node: SgNode) -> list[SgNode]:
    kind = node.kind()
    if kind in _CHOICES:
        # Python writes the condition second, and the other languages first.
        condition = 1 if kind == "conditional_expression" else 0
        return [part for at, part in enumerate(_parts(node)) if at != condition]
    return _parts(node) if kind in _JOINED else _parts(node)[:1] if kind in _WRAPPERS else []


def _callee(call: SgNode) -> tuple[SgNode | None, str]:
    """What a method is called on, and the whole name that stands before the bracket."""
    if function := call.field("function") or call.field("type"):
        return function.field("object") or function.field("operand"), function.text()
    return call.field("object"), f"{_field_text(call, 'object')}.{_field_text(call, 'name')}"


def _is_declared_a_number(use: SgNode) -> bool:
    """Java joins a number to a text with no call that would show it."""
    function = function_around(use)
    declaration = rf"\b(?:int|long|double|boolean|Integer|Long|UUID) {re.escape(use.text())}\b"
    return bool(function and re.search(declaration, _field_text(function, "parameters")))


def _target(assignment: SgNode) -> str:
    return _field_text(assignment, "left") or _field_text(assignment, "name")


def _names_bound_by(node: SgNode) -> list[str]:
    """A function's parameters, or a loop's variables."""
    if _FUNCTION.search(node.kind()):
        return _WORD.findall(_field_text(node, "parameters") or _field_text(node, "parameter"))
    return _WORD.findall(_target(node)) if "for_" in node.kind() else []


def _field_text(node: SgNode, name: str) -> str:
    field = node.field(name)
    return field.text() if field else ""
