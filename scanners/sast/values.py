"""Works out what text an expression makes, as far as one file shows. The same walk serves every language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from ast_grep_py import SgNode

from scanners.sast.nodes import (
    CALLS,
    STRINGS,
    arguments,
    assigned,
    callee,
    field_text,
    is_function,
    parts,
    receiver,
    target,
)
from scanners.sast.variables import Steps, assignments_before, given_elsewhere, is_declared_a_number

HOLE = "\0"
"""Stands in a value's text for a part that is only known at run time."""
_FIXED = "k"
_MAX_DEPTH = 40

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
_NAMES_SQL = re.compile(r"sql[A-Z_]|_sql\b|Sql\b|[cC]lause|[sS]ubquery")
_LITERAL = re.compile(
    r"^(?:integer|float|number|true|false|none|null|nil|regex)$|(?:int|integer|null|character|rune)_literal$"
)
_CONSTANT = re.compile(r"(?:\w+\.)*(?:_?[A-Z][A-Z\d_]+|__\w+__)|sys\.executable|process\.execPath")
_MADE_HARMLESS = re.compile(
    r"(?i)(?:^|\.)(?:int|float|len|number|parse(?:int|float|long)|itoa|format(?:int|uint))$|placeholder|^shlex\.join$"
    r"|^(?:Integer|Long)\.toString$"
    r"|^(?!.*(?:html|xml|regex)|re\.|.*(?:get|fetch|load)_?quotes?$).*(?:(?<!un)(?:quote|escape)|saniti[sz]e)"
)
_EDITS_A_TEMPLATE = re.compile(r"\.\s*(?:format(?:ted)?|replace(?:All|First)?|concat)$")
"""What stands before such a method is the template, whose words say nothing of escaping."""
_PARAMETER_MARKS = ("?", "%s")
_BUILDER = re.compile(r"String(?:Builder|Buffer)|strings\.Builder")
_FORMATS_ITS_FIRST_ARGUMENT = re.compile(r"(?:fmt\.Sprintf|String\.format|util\.format)$")
_KEEPS_ITS_TEXT = re.compile(r"(?:^|\.)(?:text|dedent|str|String|String\.valueOf)$")
_PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\)|\[?(?P<position>\d)[\]$])?[-+0#]?\d*(?:\.\d+)?(?P<verb>[a-zA-Z])")
_AS_A_NUMBER = re.compile(r":[\d.,]*[df]")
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
    walk = _Walk(Steps(), Steps())
    text = walk.text(expression, 0)
    return Value(text, tuple(walk.sources), walk.from_outside)


def is_from_outside(node: SgNode) -> bool:
    """Whether it is a request's or a user's text itself, and not something made from that."""
    return bool(_FROM_OUTSIDE.match(node.text()))


class _Walk:
    """Whatever it cannot follow, or has no steps left for, is a hole."""

    def __init__(self, steps: Steps, elsewhere: Steps) -> None:
        self.sources: list[SgNode] = []
        self.from_outside = False
        self._steps = steps
        self._steps_elsewhere = elsewhere

    def text(self, node: SgNode | None, depth: int) -> str:
        if node is None or depth > _MAX_DEPTH or not self._steps.take():
            return HOLE
        kind = node.kind()
        if kind in STRINGS:
            return "".join(self._piece(part, depth) for part in node.named_children())
        if kind in _BINARY:
            return self._binary(node, depth + 1)
        if kind in CALLS:
            return self._call(node, depth + 1)
        if pieces := _parts_that_make_it(node):
            return ("" if kind == "concatenated_string" else " ").join(self.text(each, depth + 1) for each in pieces)
        return _FIXED if _LITERAL.search(kind) else self._name(node, depth + 1)

    def _name(self, node: SgNode, depth: int) -> str:
        """A name in capitals is taken for a constant, unless its value plainly comes from outside."""
        text = self._variable(node, depth) if node.kind() == "identifier" else self._unknown(node)
        if text == HOLE and _NAMES_SQL.search(node.text()):
            return f"{_FIXED} {HOLE}"  # a piece of a statement, which no parameter could stand for
        return text.replace(HOLE, _FIXED) if _CONSTANT.fullmatch(node.text()) and not self.from_outside else text

    def _piece(self, part: SgNode, depth: int) -> str:
        if part.kind() in _INTERPOLATIONS:
            if _AS_A_NUMBER.fullmatch(field_text(part, "format_specifier")):
                return _FIXED
            return self.text(next(iter(parts(part)), None), depth + 1)
        return "" if part.kind() in _QUOTES else re.sub(r"\\[nt]", " ", part.text()).replace("\\", "")

    def _binary(self, node: SgNode, depth: int) -> str:
        # A long sum leans left, so a loop walks it where recursion would run out of depth.
        terms: list[SgNode | None] = []
        while node.kind() in _BINARY and field_text(node, "operator") == "+" and (left := node.field("left")):
            terms.append(node.field("right"))
            node = left
        if terms:
            return "".join(self.text(term, depth) for term in reversed([*terms, node]))
        left_text, right = self.text(node.field("left"), depth), node.field("right")
        if field_text(node, "operator") == "%" and right:
            return self._filled(left_text, parts(right) if right.kind() == "tuple" else [right], depth)
        return f"{left_text} {self.text(right, depth)}"

    def _call(self, node: SgNode, depth: int) -> str:
        name, given = callee(node), arguments(node)
        # `map(shlex.quote, names)` and `names.map(quote)` apply the function that they are given.
        applied = given[0].text() if given and name.rpartition(".")[2] == "map" and not is_function(given[0]) else name
        last = applied.rpartition(")")[2][-60:]
        if _MADE_HARMLESS.search(last) and not _EDITS_A_TEMPLATE.search(last):
            return _FIXED
        if given and _FORMATS_ITS_FIRST_ARGUMENT.search(name):
            return self._filled(self.text(given[0], depth), given[1:], depth)
        if name in ("strings.Replace", "strings.ReplaceAll") and len(given) > 2:
            return self._replaced(given[0], given[1], given[2], depth)
        if _BUILDER.fullmatch(name) or (len(given) == 1 and _KEEPS_ITS_TEXT.search(name)):
            return "".join(self.text(each, depth) for each in given)
        owner = receiver(node)
        text = self._method(owner, name.rpartition(".")[2].strip(), given, depth) if owner else None
        return self._unknown(node) if text is None else text

    def _method(self, owner: SgNode, name: str, given: list[SgNode], depth: int) -> str | None:
        match name, given:
            case "formatted", _:
                return self._filled(self.text(owner, depth), given, depth)
            case "format", _:
                text = self._formatted(self.text(owner, depth), given, depth)
                # Outside Python, a constant with this method formats a date or a number.
                is_python = owner.ancestors()[0].kind() == "attribute"
                return self._with_the_unplaced(text, given if is_python else (), depth)
            case "strip" | "trim" | "toString" | "String", _:
                return self.text(owner, depth)
            case "concat" | "append", _:
                return "".join(self.text(each, depth) for each in (owner, *given))
            case "replace" | "replaceAll" | "replaceFirst", [old, new, *_]:
                return self._replaced(owner, old, new, depth)
            case "map", [function]:
                return self.text(function.field("body"), depth)
            # A list in a variable may have been filled anywhere.
            case "join", [other] if "identifier" not in (owner.kind(), other.kind()):
                return f"{self.text(owner, depth)} {self.text(other, depth)}"
        return None

    def _replaced(self, whole: SgNode, old: SgNode, new: SgNode, depth: int) -> str:
        """The new text goes in once, and a hole in the other places, so that a chain of calls cannot explode."""
        text, mark = self.text(whole, depth), _spelt_by(old)
        if text == _FIXED and whole.kind() in CALLS and mark in ("'", '"'):
            return self._unknown(whole)  # it was quoted, and is no longer
        put = "".join(self.text(each, depth) for each in _results_of(new))
        if text == HOLE or HOLE not in put:
            return text
        # What replaces a parameter's mark is mostly another driver's mark.
        is_placed = mark and mark in text and mark not in _PARAMETER_MARKS
        return text.replace(mark, put, 1).replace(mark, HOLE) if is_placed else f"{text} {put}"

    def _filled(self, template: str, given: list[SgNode], depth: int) -> str:
        """As printf does it. A number cannot carry an injection."""
        values = iter(given)

        def fill(placeholder: re.Match[str]) -> str:
            if not placeholder["verb"]:
                return "%"
            value = next(values, None)
            if placeholder["position"]:
                value = dict(enumerate(given, 1)).get(int(placeholder["position"]))
            return _FIXED if placeholder["verb"] in "dfi" else self.text(value, depth)

        return self._with_the_unplaced(_PLACEHOLDER.sub(fill, template), values, depth)

    def _formatted(self, template: str, given: list[SgNode], depth: int) -> str:
        """As Python's `str.format` does it."""
        values = {field_text(each, "name") or str(at): _keyword_value(each) for at, each in enumerate(given)}
        unnamed = map(str, count())
        return _FIELD.sub(
            lambda field: "{" if field[1] is None else self.text(values.get(field[1] or next(unnamed)), depth), template
        )

    def _with_the_unplaced(self, text: str, values: Iterable[SgNode], depth: int) -> str:
        """A template that is a constant of another file shows no placeholders, and still takes its values."""
        if text != _FIXED:
            return text
        return " ".join([text, *(self.text(_keyword_value(each), depth) for each in values)])

    def _variable(self, use: SgNode, depth: int) -> str:
        texts = []
        for assignment in assignments_before(use, self._steps):
            self.sources.append(assignment.node)
            texts.append(self._given_by(assignment.node, use.text(), depth))
            if assignment.replaces_earlier_ones:
                break
        else:
            texts.append(self._fixed_elsewhere(use, depth) or self._unknown(use))
        text = "".join(reversed(texts))
        return text.replace(HOLE, _FIXED) if HOLE in text and is_declared_a_number(use) else text

    def _fixed_elsewhere(self, use: SgNode, depth: int) -> str | None:
        """Fixed text is no source of a weakness, so a walk of its own keeps it out of this one's sources."""
        value = given_elsewhere(use, self._steps_elsewhere)
        text = _Walk(self._steps_elsewhere, self._steps_elsewhere).text(value, depth) if value else HOLE
        return None if HOLE in text else text

    def _given_by(self, assignment: SgNode, name: str, depth: int) -> str:
        if assignment.kind() in CALLS:
            return self._added(assignment, depth)
        value = assigned(assignment)
        if value is None:
            return "" if _BUILDER.fullmatch(field_text(assignment, "type")) else HOLE
        return self.text(value, depth) if target(assignment) == name else self._unknown(value)

    def _added(self, call: SgNode, depth: int) -> str:
        """What `a.append(b).append(c)` adds to `a`."""
        if callee(call) == "fmt.Fprintf" and len(given := arguments(call)) > 1:
            return self._filled(self.text(given[1], depth), given[2:], depth)
        added: list[SgNode] = []
        link: SgNode | None = call
        while link and link.kind() in CALLS:
            added += reversed(arguments(link))
            link = receiver(link)
        return "".join(self.text(each, depth) for each in reversed(added))

    def _unknown(self, node: SgNode) -> str:
        self.from_outside |= bool(_FROM_OUTSIDE.search(node.text()))
        return HOLE


def _spelt_by(pattern: SgNode) -> str:
    """The text of a string, or of a regular expression that is taken letter for letter."""
    if pattern.kind() in STRINGS:
        text = "".join(part.text() for part in pattern.named_children() if part.kind() not in _QUOTES)
    else:
        text = field_text(pattern, "pattern")
    return text.replace("\\", "")


def _results_of(value: SgNode) -> list[SgNode]:
    """What a callback returns. Any other value stands for itself."""
    body = value.field("body") if is_function(value) else None
    if body and body.kind() == "statement_block":
        return [result for each in body.find_all(kind="return_statement") for result in parts(each)]
    return [body or value]


def _keyword_value(argument: SgNode) -> SgNode:
    return (argument.field("value") if argument.kind() == "keyword_argument" else None) or argument


def _parts_that_make_it(node: SgNode) -> list[SgNode]:
    kind = node.kind()
    if kind == "named_expression":
        return parts(node)[1:]
    if kind in _CHOICES:
        # Python writes the condition second, and the other languages first.
        condition = 1 if kind == "conditional_expression" else 0
        return [part for at, part in enumerate(parts(node)) if at != condition]
    return parts(node) if kind in _JOINED else parts(node)[:1] if kind in _WRAPPERS else []
