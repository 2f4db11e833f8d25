"""Turns a language's outline of a file into its tests, the same way for every language."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from rules.qa.trace import SourceTest
from scanners.matching.languages import OUTLINERS
from scanners.matching.languages.outline import ANY, Declaration, Outline, Role, Span, is_asserting_name

T = TypeVar("T")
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
        self._newlines = [found.start() for found in re.finditer("\n", source)]
        self._comments = sorted(outline.comments)
        self._muted = _merged(outline.muted)
        defined = {each.name for each in outline.declarations if each.role is Role.FUNCTION}
        likely = outline.likely_assertions
        self._assertions = self._heard(
            [(at, "") for at in outline.assertions] + [call for call in likely if call[1] not in defined]
        )
        self._calls = self._heard(outline.calls + likely)
        self._called = {name for _, name in self._calls}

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
            frozenset(re.findall(r"[\w-]+", self._outline.imports)),
        )

    def _nodes(self) -> list[_Node]:
        found: list[_Node] = []
        stack: list[_Node] = []
        for declaration in sorted(self._outline.declarations, key=lambda each: (each.span[0], -each.span[1])):
            while stack and stack[-1].declaration.span[1] <= declaration.span[0]:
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
        said = [declaration.name, declaration.labels, *self._comments_on(node)]
        node.inverted = declaration.inverted
        if parent:
            # What a function declares stands wherever that function is called.
            node.scopes = (*parent.scopes, ANY if parent.declaration.role is Role.FUNCTION else parent.declaration.name)
            node.inverted |= parent.inverted
            said.append(parent.labels)
        node.labels = "\n".join(said)

    def _comments_on(self, node: _Node) -> Iterable[str]:
        """Those directly above it; for a test also those inside it, and for a scope that on its first line."""
        start, end = node.declaration.span
        index = bisect_left(self._comments, (start, 0))
        below = self._line_start(start)
        for position in range(index - 1, -1, -1):
            comment = self._comments[position]
            if not self._stands_alone(comment) or not re.fullmatch(r"[ \t]*\n?", self._source[comment[1] : below]):
                break
            if self._is_python and self._column(comment[0]) > self._column(start):  # it ends the block above
                break
            below = self._line_start(comment[0])
            yield self._source[comment[0] : comment[1]]
        is_test = node.declaration.role is not Role.SCOPE
        last = self._line_end(end if is_test else start)
        inner = [child.declaration.span for child in node.children if child.declaration.role is Role.TEST]
        for comment in self._comments[index : bisect_left(self._comments, (last, 0))]:
            if not (inner and self._belongs_to_any(comment, inner)):
                yield self._source[comment[0] : comment[1]]

    def _belongs_to_any(self, comment: Span, spans: list[Span]) -> bool:
        following = bisect_right(spans, (comment[0], len(self._source)))
        if following and comment[0] < self._line_end(spans[following - 1][1]):
            return True
        between = self._source[comment[1] : spans[following][0]] if following < len(spans) else "x"
        return bool(re.fullmatch(r"[ \t]*\n(?:[ \t]*//.*\n)*[ \t]*", between))

    def _stands_alone(self, comment: Span) -> bool:
        return not self._source[self._line_start(comment[0]) : comment[0]].strip()

    def _column(self, position: int) -> int:
        return position - self._line_start(position)

    def _line_start(self, position: int) -> int:
        line = bisect_left(self._newlines, position)
        return self._newlines[line - 1] + 1 if line else 0

    def _line_end(self, position: int) -> int:
        line = bisect_left(self._newlines, position)
        return self._newlines[line] if line < len(self._newlines) else len(self._source)

    def _heard(self, events: list[tuple[int, str]]) -> list[tuple[int, str]]:
        def is_muted(position: int) -> bool:
            index = bisect_right(self._muted, (position, len(self._source)))
            return bool(index) and position < self._muted[index - 1][1]

        return sorted(event for event in events if not (self._muted and is_muted(event[0])))

    def _conduct(self, node: _Node) -> Conduct:
        if node.inverted:
            return Conduct(False)
        start, end = node.declaration.body
        children = [child.declaration for child in node.children if node.declaration.role is Role.TEST]
        words = Counter(re.findall(r"\w+", self._source[start:end]) if children else ())
        own = _between(start, end, [child.span for child in children if self._runs_apart(child, words)])
        trusted = frozenset(name for part in own for _, name in _within(self._assertions, part))
        if "" in trusted:
            return Conduct(True)
        calls = frozenset(name for part in own for _, name in _within(self._calls, part))
        # `assert_valid` may leave it to a library to raise; only one that does nothing at all is disbelieved.
        if calls and node.declaration.role is Role.FUNCTION and is_asserting_name(node.declaration.name):
            return Conduct(True)
        return Conduct(bool(trusted), calls, trusted)

    def _runs_apart(self, inner: Declaration, words: Counter[str]) -> bool:
        """A subtest's assertions are its own, and those of a local function that nothing uses are nobody's."""
        if inner.role is Role.TEST and not self._is_python:
            return True
        return words[inner.name] == 1 and bool(_PLAIN_FUNCTION.match(self._source, inner.span[0]))

    def _test(self, node: _Node, conduct: Conduct) -> SourceTest | None:
        declaration, parent = node.declaration, node.parent
        marked = declaration.role is Role.TEST
        is_local = bool(parent and parent.declaration.role is not Role.SCOPE)
        if (self._is_python and is_local) or (not marked and (is_local or declaration.name in self._called)):
            return None
        start, end = declaration.body
        comments = self._comments[bisect_left(self._comments, (start, 0)) : bisect_left(self._comments, (end, 0))]
        body = "".join(self._source[low:high] for low, high in _between(start, end, comments))
        has_subtests = not self._is_python and any(child.declaration.role is Role.TEST for child in node.children)
        line = bisect_left(self._newlines, declaration.span[0]) + 1
        is_group = has_subtests and not conduct.asserts
        return SourceTest(self._path, line, node.scopes, declaration.name, body, node.labels, marked, is_group)


def _within(events: list[tuple[int, T]], part: Span) -> list[tuple[int, T]]:
    return events[bisect_left(events, part[0], key=_position) : bisect_left(events, part[1], key=_position)]


def _position(event: tuple[int, object]) -> int:
    return event[0]


def _between(start: int, end: int, holes: list[Span]) -> list[Span]:
    edges = [start, *(edge for hole in holes for edge in hole), end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
