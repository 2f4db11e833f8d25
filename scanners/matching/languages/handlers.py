"""Code that catches a failed assertion, and whether the failure ends there."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from scanners.matching.languages.expressions import variables, without_prose
from scanners.matching.languages.outline import Span
from scanners.matching.languages.syntax import span, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_HANDLES_FAILURE = re.compile(r"\b(?:raise|throw|fail|assert|expect|done|reject)")
_ASSIGNS = r" *[+|]?=(?![=>])"
_STORES = rf"(?:\.(?:append|push|add)\w*\(|{_ASSIGNS})"
_STORE = re.compile(rf"(?<![\w.])(?P<attribute>self\.|this\.)?(?P<name>\w++)(?:\.\w+|\[\w*\])*?{_STORES}")
_ASSIGNED = rf"\b(\w++){_ASSIGNS}"
_ANNOTATION = re.compile(r"(?m)^( *+(?!try:|else:|except:|finally:)[\w.]++): [^=\n]++(?==)")
_DECLARED = r"(?<=[\w>\]])(?<!return)(?<!throw) (\w++)(?= *(?:[;:\n]|=(?!=)))"
_CALL = re.compile(r"(?<![\w.])(?!(?:console|log|logger)\.|if\b)[\w.]+ *\(")
_OWN_ASSERTION = re.compile(
    r"\bassert\b|\bself\.fail\b|\b(?:raise|throw new) AssertionError"
    r"|\bassert(?:Not|Is|Almost|Greater|Less|List|Dict|Count|Equals?|True|False|None|Null|Same|That|Instance|In)+\b"
    r"|\.to(?:Be(?:Truthy|Falsy|Null|Defined|Undefined|(?:Greater|Less)Than\w*)?|(?:Strict)?Equal|Contain|HaveLength)\("
)
_FUNCTIONS = ("function_definition", "method_declaration", "statement_block")
_MAX_STORES = 10
_MAX_SEARCHED = 200_000
"""A variable whose scope has more characters is taken to be read, since each handler would copy it anew."""


def swallowed(statement: "SgNode", catches_failures: str) -> list[Span]:
    """The body of a `try` whose handler, known by the pattern of its opening, drops a failed assertion."""
    clauses = (each for each in statement.named_children() if each.kind().endswith("_clause"))
    is_dropped = any(re.match(catches_failures, without_prose(each.text())) and _drops(each) for each in clauses)
    return [span(statement.field("body") or statement)] if is_dropped else []


def drops_rejection(handler: "SgNode") -> bool:
    """Whether a promise's handler ends the failure. Any function that it calls, but for a log, may pass it on."""
    if handler.kind() in ("arrow_function", "function_expression"):
        calls = _CALL.search(_STORE.sub("", without_prose(text_of(handler, "body"))))
        return not calls and _drops(handler)
    return bool(re.fullmatch(r"(?:\w+\.)?noop|console\.\w+|(?:vi|jest)\.fn\(\)", handler.text()))


def has_own_assertion(code: str) -> bool:
    """Whether it holds one of a test framework's own. Any other may be the very code under test."""
    return bool(_OWN_ASSERTION.search(without_prose(code)))


def _drops(handler: "SgNode") -> bool:
    body = handler.field("body") or handler.children()[-1]
    code = without_prose(body.text())
    stores = list(_STORE.finditer(code))
    caught = variables(handler.text().removesuffix(body.text()))
    if any(_HANDLES_FAILURE.match(name) and name not in caught for name in variables(_STORE.sub(" ", code))):
        return False
    return len(stores) <= _MAX_STORES and not any(_is_read(store, handler) for store in stores)


def _is_read(store: re.Match[str], handler: "SgNode") -> bool:
    """Whether anything reads what a handler writes. A variable that is declared elsewhere may be read there."""
    name, (*enclosing, file) = store["name"], handler.ancestors()
    scopes = [] if store["attribute"] else [each for each in enclosing if each.kind() in _FUNCTIONS]
    for scope in (*scopes, file):
        start, end = span(scope)
        if end - start > _MAX_SEARCHED:
            break
        declared, read = _uses(scope.text(), is_python=file.kind() == "module")
        if name in declared:
            return name in read
    return True


@lru_cache(maxsize=8)
def _uses(scope: str, *, is_python: bool) -> tuple[set[str], set[str]]:
    """The variables that a scope declares, and those that it reads."""
    code = _ANNOTATION.sub(r"\1", without_prose(scope)) if is_python else without_prose(scope)
    declared = set(re.findall(_ASSIGNED if is_python else _DECLARED, code))
    if is_python:
        declared -= set(variables(*re.findall(r"\b(?:nonlocal|global) .*", code)))
    written = rf"\b\w++(?:\[\w*\])?{_STORES}"
    return declared, set(variables(re.sub(written if is_python else f"{_DECLARED}|{written}", " ", code)))
