"""A file's comments, and the declaration that each one speaks for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter

from scanners.matching.languages.outline import Declaration, Span

_START = attrgetter("start")
_NO_CLAIM = re.compile(
    r"""(?mx) ^[#/*\ \t]*+ (?:
        (?:TODO|FIXME)\b
        | (?:async\ |public\ )? (?:def|func|void)\ \w+\(                        # a test function
        | \"{3}                                                                 # its docstring
        | (?:x?it|x?test|x?describe|t\.Run|pytest\.param) (?:\.\w+)* \(         # a test or a case that is a call
        | [({\[] \ * (?:\w+:\ *)? ["'`] .* ,$                                   # a table's row
        | (?:\w+:\ *)? ["'][^"'\n]*["'] ,$                                      # one line of a row
    ).* | ^[\ \t]* (?:\#|//) [\ \t]+ (?:\#|//) \ .*                             # a comment among such code"""
)
"""A line that names a rule because its test is missing: a reminder, or a test that is commented out."""
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?:#|//).*")


class Comments:
    def __init__(self, source: str, spans: Iterable[Span], *, blocks_are_indented: bool) -> None:
        self._source = source
        self._spans = sorted(spans)
        self._blocks_are_indented = blocks_are_indented
        self._newlines = [found.start() for found in re.finditer("\n", source)]

    def line_number(self, position: int) -> int:
        return bisect_left(self._newlines, position) + 1

    def code(self, part: Span) -> str:
        """Its text without comments."""
        pieces = around(part, self._within(part)) if self._spans else [part]
        return "".join([self._source[start:end] for start, end in pieces])

    def on_function(self, function: Declaration, subtests: Sequence[Span]) -> list[str]:
        """Those directly above it or inside it, but for its subtests' own."""
        if not self._spans:
            return []
        start, end = function.span
        return self._claims([*self._above(start), *self._apart_from(subtests, Span(start, self._line_end(end)))])

    def on_scope(self, scope: Declaration, members: Sequence[Span]) -> list[str]:
        """Those directly above it, on its first line, or at the opening of its body."""
        start = scope.span.start
        first_line = self._apart_from(members, Span(start, self._line_end(start)))
        return self._claims([*self._above(start), *first_line, *self._opening(scope, members)])

    def _claims(self, comments: Iterable[Span]) -> list[str]:
        return [_NO_CLAIM.sub("", self._source[start:end]) for start, end in comments]

    def _above(self, position: int) -> list[Span]:
        """The unbroken run of comments that ends on the line before, nearest first."""
        run = []
        below = self._line_start(position)
        for index in reversed(range(bisect_left(self._spans, position, key=_START))):
            comment = self._spans[index]
            ends_the_block_above = self._blocks_are_indented and self._column(comment.start) > self._column(position)
            is_adjacent = re.fullmatch(r"[ \t]*\n?", self._source[comment.end : below])
            if ends_the_block_above or not is_adjacent or not self._stands_alone(comment):
                break
            run.append(comment)
            below = self._line_start(comment.start)
        return run

    def _opening(self, scope: Declaration, members: Sequence[Span]) -> list[Span]:
        """Those that open a scope's body, set off by a blank line. Where more are set off so, each heads a section."""
        loose = self._apart_from(members, scope.span)
        set_off = [each for each in loose if self._stands_alone(each) and self._has_blank_line_below(each)]
        if len(set_off) != 1:
            return []
        run = [*set_off, *self._above(set_off[0].start)]
        return run if self._source[scope.body.start : run[-1].start].strip() in ("", "{") else []

    def _apart_from(self, members: Sequence[Span], part: Span) -> list[Span]:
        """The comments in `part` that are neither in one of the `members`, nor beside or directly above one."""
        if not (comments := self._within(part)):
            return []
        above = {comment for member in members for comment in self._above(member.start)}

        def is_in_a_member(comment: Span) -> bool:
            before = bisect_right(members, comment.start, key=_START)
            return before > 0 and comment.start < self._line_end(members[before - 1].end)

        return [comment for comment in comments if comment not in above and not is_in_a_member(comment)]

    def _within(self, part: Span) -> list[Span]:
        return self._spans[
            bisect_left(self._spans, part.start, key=_START) : bisect_left(self._spans, part.end, key=_START)
        ]

    def _stands_alone(self, comment: Span) -> bool:
        return not self._source[self._line_start(comment.start) : comment.start].strip()

    def _has_blank_line_below(self, comment: Span) -> bool:
        return not self._source[comment.end : self._line_end(self._line_end(comment.end) + 1)].strip()

    def _column(self, position: int) -> int:
        return position - self._line_start(position)

    def _line_start(self, position: int) -> int:
        line = bisect_left(self._newlines, position)
        return self._newlines[line - 1] + 1 if line else 0

    def _line_end(self, position: int) -> int:
        line = bisect_left(self._newlines, position)
        return self._newlines[line] if line < len(self._newlines) else len(self._source)


def without_dead_rows(labels: str) -> str:
    """A table of parameters stands in a decorator, and some of its rows may be commented out."""
    return _COMMENT_LINE.sub(lambda line: _NO_CLAIM.sub("", line[0]), labels)


def around(part: Span, holes: Iterable[Span]) -> list[Span]:
    """What is left of `part` without the `holes`, which are in order."""
    edges = [part.start, *(edge for hole in holes for edge in hole), part.end]
    return list(map(Span, edges[::2], edges[1::2]))
