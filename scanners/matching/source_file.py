"""Turns a language's outline of a file into its tests, the same way for every language."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import TypeVar

from rules.qa.trace import SourceTest
from scanners.matching.comments import Comments, around, without_dead_rows
from scanners.matching.constants import able_to_fail
from scanners.matching.languages import OUTLINERS
from scanners.matching.languages.expressions import is_asserting_name
from scanners.matching.languages.outline import ANY, Assertion, Binding, Call, Declaration, Outline, Role, Span

_Event = TypeVar("_Event", Assertion, Binding, Call)
_POSITION = attrgetter("position")
_MAX_DEPTH = 50
"""Declarations nested deeper are read as part of the one around them."""
_PLAIN_FUNCTION = re.compile(r"(?:async )?(?:def|function) |\w+ *=")
"""Not a method or a decorated function, which other code may call without naming it here."""


@dataclass(frozen=True, slots=True)
class Conduct:
    """What a test or a helper does when it runs."""

    asserts: bool
    calls: frozenset[str] = frozenset()
    trusted: frozenset[str] = frozenset()
    """Where it asserts only through functions that are defined elsewhere, and look as if they assert: their names."""


@dataclass(frozen=True)
class SourceFile:
    path: str
    size: int = 0
    tests: Mapping[SourceTest, Conduct] = field(default_factory=dict)
    aliases: Mapping[SourceTest, tuple[str, ...]] = field(default_factory=dict)
    helpers: Mapping[str, Conduct] = field(default_factory=dict)
    bases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each class, those that it extends."""
    imported: frozenset[str] = frozenset()
    """The words of its import statements."""


def extension(path: str) -> str:
    return path.rpartition(".")[2]


def read_source(path: str, source: str) -> SourceFile:
    source = source.replace("\r\n", "\n").replace("\0", " ")
    return _Reading(path, source, OUTLINERS[extension(path)](source)).file()


@dataclass
class _Node:
    declaration: Declaration
    parent: "_Node | None"
    children: "list[_Node]" = field(default_factory=list)
    labels: str = ""
    scopes: tuple[str, ...] = ()
    inverted: bool = False


class _Reading:
    def __init__(self, path: str, source: str, outline: Outline) -> None:
        self._path, self._source, self._outline = path, source, outline
        self._is_python = extension(path) == "py"
        self._comments = Comments(source, outline.comments, blocks_are_indented=self._is_python)
        self._muted = _merged(outline.muted)
        defined = {each.name for each in outline.declarations if each.role is Role.FUNCTION and each.name}
        self._assertions = self._live([each for each in outline.assertions if each.function not in defined])
        self._calls = self._live(outline.calls)
        self._bindings = self._live(outline.bindings)
        self._called = {call.function for call in self._calls}

    def file(self) -> SourceFile:
        found: list[tuple[SourceTest, Conduct, tuple[str, ...]]] = []
        helpers: dict[str, Conduct] = {}
        for node in self._nodes():
            declaration = node.declaration
            if declaration.role is Role.SCOPE:
                continue
            conduct = self._conduct(node)
            known = helpers.get(declaration.name, Conduct(False))
            helpers[declaration.name] = Conduct(known.asserts or conduct.asserts, known.calls | conduct.calls)
            if test := self._test(node, conduct):
                found.append((test, conduct, declaration.aliases))
        if self._is_python:
            last = {test.identity: test for test, _, _ in found}
            found = [
                (test if last[test.identity] is test else replace(test, marked=False, shadowed=True), conduct, aliases)
                for test, conduct, aliases in found
            ]
        return SourceFile(
            self._path,
            len(self._source),
            {test: conduct for test, conduct, _ in found},
            {test: aliases for test, _, aliases in found if aliases},
            helpers,
            {each.name: each.bases for each in self._outline.declarations if each.bases},
            frozenset(re.findall(r"[\w-]+", " ".join(self._outline.imports))),
        )

    def _nodes(self) -> list[_Node]:
        found: list[_Node] = []
        stack: list[_Node] = []
        for declaration in sorted(self._outline.declarations, key=lambda each: (each.span.start, -each.span.end)):
            while stack and stack[-1].declaration.span.end <= declaration.span.start:
                stack.pop()
            if len(stack) < _MAX_DEPTH:
                found.append(_Node(declaration, stack[-1] if stack else None))
                if stack:
                    stack[-1].children.append(found[-1])
                stack.append(found[-1])
        for node in found:
            self._inherit(node)
        return found

    def _inherit(self, node: _Node) -> None:
        declaration, parent = node.declaration, node.parent
        said = [declaration.name, without_dead_rows(declaration.labels), *self._comments_on(node)]
        node.inverted = declaration.inverted
        if parent:
            # What a function declares stands wherever that function is called.
            node.scopes = (*parent.scopes, ANY if parent.declaration.role is Role.FUNCTION else parent.declaration.name)
            node.inverted |= parent.inverted
            said.append(parent.labels)
        node.labels = "\n".join(said)

    def _comments_on(self, node: _Node) -> list[str]:
        children = [child.declaration for child in node.children]
        if node.declaration.role is Role.SCOPE:
            return self._comments.on_scope(node.declaration, [child.span for child in children])
        return self._comments.on_function(node.declaration, [each.span for each in children if each.role is Role.TEST])

    def _live(self, events: list[_Event]) -> list[_Event]:
        """In order, without those in muted code."""

        def is_muted(position: int) -> bool:
            before = bisect_right(self._muted, position, key=attrgetter("start"))
            return before > 0 and position < self._muted[before - 1].end

        return sorted(event for event in events if not (self._muted and is_muted(event.position)))

    def _conduct(self, node: _Node) -> Conduct:
        if node.inverted:
            return Conduct(False)
        body = node.declaration.body
        code = self._comments.code(body)
        children = [child.declaration for child in node.children if node.declaration.role is Role.TEST]
        own = [body]
        if children:
            words = Counter(re.findall(r"\w+", code))
            own = around(body, [child.span for child in children if self._runs_apart(child, words)])
        assertions = able_to_fail(_within(self._assertions, own), _within(self._bindings, own), code)
        if any(not assertion.function for assertion in assertions):
            return Conduct(True)
        trusted = frozenset(assertion.function for assertion in assertions)
        calls = frozenset(call.function for call in _within(self._calls, own))
        # `assert_valid` may leave it to a library to raise; only one that does nothing at all is disbelieved.
        if calls and node.declaration.role is Role.FUNCTION and is_asserting_name(node.declaration.name):
            return Conduct(True)
        return Conduct(bool(trusted), calls, trusted)

    def _runs_apart(self, inner: Declaration, words: Counter[str]) -> bool:
        """A subtest's assertions are its own, and those of a local function that nothing uses are nobody's."""
        if inner.role is Role.TEST and not self._is_python:
            return True
        return words[inner.name] == 1 and bool(_PLAIN_FUNCTION.match(self._source, inner.span.start))

    def _test(self, node: _Node, conduct: Conduct) -> SourceTest | None:
        declaration, parent = node.declaration, node.parent
        marked = declaration.role is Role.TEST
        is_local = bool(parent and parent.declaration.role is not Role.SCOPE)
        if (self._is_python and is_local) or (not marked and (is_local or declaration.name in self._called)):
            return None
        body = self._comments.code(declaration.body)
        has_subtests = not self._is_python and any(child.declaration.role is Role.TEST for child in node.children)
        line = self._comments.line_number(declaration.span.start)
        is_group = has_subtests and not conduct.asserts
        return SourceTest(self._path, line, node.scopes, declaration.name, body, node.labels, marked, is_group)


def _within(events: list[_Event], parts: Sequence[Span]) -> list[_Event]:
    found: list[_Event] = []
    for start, end in parts:
        found += events[bisect_left(events, start, key=_POSITION) : bisect_left(events, end, key=_POSITION)]
    return found


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, end))
        else:
            merged.append(Span(start, end))
    return merged
