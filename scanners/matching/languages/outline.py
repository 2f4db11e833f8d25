"""What every language reports of a file: its declarations, comments, assertions and calls, by position."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from scanners.matching.languages.expressions import (
    acts,
    compares_nothing,
    is_asserting_name,
    is_plain_assertion,
    variables,
)

ANY = "…"
"""Stands in a name for a part that is known only when the test runs."""


class Span(NamedTuple):
    start: int
    end: int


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


class Assertion(NamedTuple):
    position: int
    reads: tuple[str, ...] = ()
    """The names that decide whether it fails; none where that is not known."""
    function: str = ""
    """Set for a call that looks like an assertion. It is one unless the function is found to assert nothing."""


class Call(NamedTuple):
    """It counts as an assertion if the function asserts."""

    position: int
    function: str


class Binding(NamedTuple):
    """Gives a local variable its first value, with no call."""

    position: int
    name: str
    reads: tuple[str, ...]


@dataclass
class Outline:
    declarations: list[Declaration] = field(default_factory=list)
    comments: list[Span] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    muted: list[Span] = field(default_factory=list)
    """Code that never runs, or whose failures are thrown away."""
    imports: list[str] = field(default_factory=list)

    def add_assertion(self, position: int, *operands: str, function: str = "") -> None:
        reads = () if acts("\n".join(operands)) else variables(*operands)
        self.assertions.append(Assertion(position, reads, function))

    def add_call(self, position: int, name: str, arguments: Sequence[str] = (), *, asserts: bool = False) -> None:
        if asserts or is_asserting_name(name):
            # Only the frameworks' own assertions are judged: `assert_refund(500, 450)` may well run the code itself.
            operands = arguments if is_plain_assertion(name) else ()
            if compares_nothing(operands):
                return
            self.add_assertion(position, *operands, function=name)
        self.calls.append(Call(position, name))
