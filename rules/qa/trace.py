"""A test in the source, and what the report says became of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rules.qa.ids import Ids
from rules.qa.run import CaseResult
from rules.verdict import MatrixTest


@dataclass(frozen=True, slots=True, eq=False)
class SourceTest:
    path: str
    line: int
    scopes: tuple[str, ...]
    """The classes, `describe` blocks or parent tests around it, outermost first."""
    name: str
    body: str
    """Its code, without comments."""
    labels: str = ""
    """Where it can claim a rule: the name, docstring, comments and decorators of itself and of its scopes."""
    marked: bool = True
    """False for a function that is neither named nor annotated as a test, and is one only if a report says so."""
    is_group: bool = False
    """A Go test that only starts subtests, and so passes even when all of them are skipped."""
    shadowed: bool = False
    """Whether a later Python function has its name, so that it never runs."""

    @property
    def identity(self) -> tuple[str, ...]:
        return (self.path, *self.scopes, self.name)


@dataclass(frozen=True, slots=True)
class Trace:
    source: SourceTest | None
    """None for a case whose source was not found."""
    cases: tuple[CaseResult, ...] = ()
    """One for each set of parameters."""
    asserts: bool = True
    namesakes: int = 1
    """How many tests, itself included, the report cannot tell apart. They share their cases."""
    home: str | None = None
    """The parsed file that the report names for a case with no source."""

    @property
    def name(self) -> str:
        return " > ".join((*self.source.scopes, self.source.name)) if self.source else self.cases[0].full_name

    @property
    def leaf(self) -> str:
        """Its name without its scopes."""
        return self.source.name if self.source else self.name

    @property
    def path(self) -> str | None:
        return self.source.path if self.source else self.home

    @property
    def line(self) -> int | None:
        return self.source.line if self.source else None

    @property
    def address(self) -> str:
        return f"{self.source.path}::{self.name}" if self.source else self.name

    @property
    def body(self) -> str:
        return " ".join(self.source.body.split()) if self.source else ""

    @property
    def executed(self) -> tuple[CaseResult, ...]:
        return tuple(case for case in self.cases if case.result != "skipped")

    @property
    def result(self) -> str:
        results = {case.result for case in self.cases}
        if "failed" in results:
            return "failed"
        if len(self.cases) < self.namesakes:
            return "not run"
        if "passed" not in results or (self.namesakes > 1 and "skipped" in results):
            return "skipped"
        return "passed" if self.asserts else "no assertion"

    def shown(self, model_reason: str | None = None) -> MatrixTest:
        return MatrixTest(self.name, self.result, self.path, self.line, model_reason)


Claims = dict[str, list[Trace]]
"""For the key of each rule, the tests that name it."""


def claims(traces: Iterable[Trace], ids: Ids) -> Claims:
    found: Claims = {}
    for trace in traces:
        source = trace.source
        if source and not (source.marked or trace.cases):
            continue
        if source and source.is_group and trace.result != "failed":
            continue
        by_case: dict[str, list[CaseResult]] = {}
        for case in trace.cases:
            for key in ids.named_in(case.name if source else f"{_class_of(case)} {case.name}"):
                by_case.setdefault(key, []).append(case)
        # Where a parameter names the rule, the test's other parameters say nothing about it.
        for key in by_case.keys() | ids.named_in(source.labels if source else ""):
            found.setdefault(key, []).append(replace(trace, cases=tuple(by_case[key])) if key in by_case else trace)
    return found


def _class_of(case: CaseResult) -> str:
    """The class or `describe` in a report's class name, which may be a file's path or module instead."""
    if " " in case.classname:
        return case.classname
    last = case.classname.rpartition(".")[2]
    return "" if "/" in case.classname or last.islower() else last
