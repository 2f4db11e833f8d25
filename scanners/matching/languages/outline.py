"""What every language reports of a file: its declarations, comments, assertions and calls, by position."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

ANY = "…"
"""Stands in a name for a part that is known only when the test runs."""
Span = tuple[int, int]

_STRING = re.compile(r"""(?s)(?<![\w"'])(?:"(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^'\\]|\\.)*)')""")
_CONSTANTS = frozenset(("True", "False", "None", "true", "false", "null", "nil", "undefined", "not", "is", "and", "or"))
_ASSERTING_NAME = re.compile(
    r"_*(?:(?:assert|expect|should_?(?:[bB]e|[eE]qual|[tT]hrow))(?:[A-Z_]\w*)?|fail|should|verify)"
)
_PLAIN_ASSERTION = re.compile(
    r"(?i)(?:assert)?(?:deep|strict|not|is)*(?:equals?|true|false|none|null|nil|same|ok|that)?"
)
_PROSE = re.compile(rf"{_STRING.pattern}|`[^`]*`|(?:#|//)[^\n]*|/\*.*?\*/")
_HANDLES_FAILURE = re.compile(
    r"\b(?:raise|throw|fail|assert|expect|done|reject|append|push|add)|[\n:{;][ \t]*[\w.\[\]]+ *[+|]?=[^=]"
)


class Role(Enum):
    TEST = auto()
    SCOPE = auto()
    FUNCTION = auto()
    """A helper, unless a report names it."""


@dataclass(slots=True)
class Declaration:
    role: Role
    name: str
    span: Span
    """From its first decorator."""
    body: Span
    labels: str = ""
    """Its decorators and docstring."""
    aliases: tuple[str, ...] = ()
    """Other names that a report may give it."""
    bases: tuple[str, ...] = ()
    inverted: bool = False
    """Whether it is reported as passed when it fails."""


@dataclass
class Outline:
    declarations: list[Declaration] = field(default_factory=list)
    comments: list[Span] = field(default_factory=list)
    assertions: list[int] = field(default_factory=list)
    calls: list[tuple[int, str]] = field(default_factory=list)
    """A call that counts as an assertion if what it calls asserts."""
    likely_assertions: list[tuple[int, str]] = field(default_factory=list)
    """A call that counts as an assertion unless what it calls is found to assert nothing."""
    muted: list[Span] = field(default_factory=list)
    """Code that never runs, or whose failures are thrown away."""
    imports: str = ""

    def add_call(self, position: int, name: str, arguments: Sequence[str] = (), *, asserts: bool = False) -> None:
        if not (asserts or is_asserting_name(name)):
            self.calls.append((position, name))
        elif "fail" in name.lower() or not _compares_nothing(name, arguments):
            self.likely_assertions.append((position, name))


def parse(source: str, language: str) -> "SgNode":
    from ast_grep_py import SgRoot  # loaded only once a test file has to be read

    return SgRoot(source, language).root()


def nodes(root: "SgNode", *kinds: str) -> "Iterable[tuple[str, SgNode]]":
    """One pass over the file, in order."""
    return ((node.kind(), node) for node in root.find_all(any=[{"kind": kind} for kind in kinds]))


def span(node: "SgNode") -> Span:
    place = node.range()
    return place.start.index, place.end.index


def text_of(node: "SgNode", field_name: str) -> str:
    child = node.field(field_name)
    return child.text() if child else ""


def arguments_of(call: "SgNode") -> "list[SgNode]":
    arguments = call.field("arguments")
    return [each for each in arguments.named_children() if "comment" not in each.kind()] if arguments else []


def after_return(statement: "SgNode") -> list[Span]:
    """What follows a `return` in its own block."""
    block = statement.parent()
    is_block = block and block.kind() in ("block", "statement_block", "statement_list")
    return [(span(statement)[1], span(block)[1])] if block and is_block else []


def never_taken(statement: "SgNode") -> list[Span]:
    """The body of an `if` whose condition is plainly false."""
    is_dead = text_of(statement, "condition").strip("() ") in ("false", "False", "0")
    return [span(statement.field("consequence") or statement)] if is_dead else []


def swallowed(statement: "SgNode", catches_failures: str) -> list[Span]:
    """The body of a `try` whose handler, known by the pattern of its opening, drops a failed assertion."""
    handlers = (_PROSE.sub("", each.text()) for each in statement.named_children() if each.kind().endswith("_clause"))
    is_dropped = any(re.match(catches_failures, text) and not _HANDLES_FAILURE.search(text) for text in handlers)
    return [span(statement.field("body") or statement)] if is_dropped else []


def is_asserting_name(name: str) -> bool:
    return bool(_ASSERTING_NAME.fullmatch(name))


def is_constant(expression: str) -> bool:
    return _CONSTANTS.issuperset(re.findall(r"\b[^\W\d]\w*", _STRING.sub("", expression.removeprefix("msg="))))


def is_same_name(*operands: str) -> bool:
    return len(operands) == 2 and operands[0] == operands[1] and operands[0].isidentifier()


def _compares_nothing(name: str, arguments: Sequence[str]) -> bool:
    """Only the frameworks' own assertions are judged: `assert_refund(500, 450)` may well run the code itself."""
    if not arguments or not _PLAIN_ASSERTION.fullmatch(name):
        return False
    return all(map(is_constant, arguments)) or is_same_name(*arguments[:2])
