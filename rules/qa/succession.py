"""Follows a test through a move, a rename, or into a table of parameters."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice, product

from rules.qa.trace import Trace

_RENAMED = 0.7
_MOVED = 0.4
"""How alike two bodies must be: under a new name, and under the same one."""
_TABULATED = 0.7
"""How many of a test's words a table must have, besides all its numbers and calls, to hold it as a row."""
_MAX_PAIRS = 200_000
"""Comparing by likeness is quadratic. Past this, a test that was both renamed and edited counts as deleted."""
_MAX_WORDS = 400
_SHORTLIST = 5
_FILLER = frozenset(("assert", "assertEqual", "assertEquals", "expect", "self", "toBe", "toEqual", "t", "if", "const"))
_CALL = re.compile(r"\b(?!assert|to[A-Z]|(?:Error|Fatal)f?\()(\w+)\(")
"""A call, but not of the test framework's own checks, which a table often words differently."""


def successors(before: Sequence[Trace], after: Sequence[Trace]) -> list[tuple[Trace, Trace | None]]:
    """Each earlier test that has a source, with what it became. No case stands in for two."""
    old = [trace for trace in before if trace.source]
    # What ran comes first, so that it is preferred to a copy that did not.
    new = sorted((trace for trace in after if trace.source), key=lambda trace: not trace.executed)
    # A test's body under a name that is no test's is a hidden test in its own file, and a helper in any other.
    had_tests = {trace.path for trace in old if trace.cases}
    new = [trace for trace in new if _is_test(trace) or trace.path in had_tests]
    became: dict[int, Trace] = {}
    keys: tuple[Callable[[Trace], Hashable], ...] = (
        lambda trace: (trace.address, trace.body),
        lambda trace: trace.address,
        lambda trace: (trace.leaf, trace.body),
        lambda trace: trace.body,
        _without_subject,
    )
    for key in keys:
        waiting: dict[Hashable, list[Trace]] = {}
        for trace in reversed(new):
            waiting.setdefault(key(trace), []).append(trace)
        for index, trace in enumerate(old):
            if index not in became and (same := waiting.get(key(trace))):
                became[index] = same.pop()
        new = [trace for same in waiting.values() for trace in reversed(same)]
    became |= _by_likeness({i: trace for i, trace in enumerate(old) if i not in became and _is_test(trace)}, new)
    became |= _into_tables(old, became, after)
    return [(trace, became.get(index)) for index, trace in enumerate(old)]


def _without_subject(trace: Trace) -> Hashable:
    """Its name and body without the functions that it is named for, since renaming one of those changes both."""
    name, body = _letters(trace.leaf), trace.body
    for function in dict.fromkeys(_CALL.findall(body)):
        if len(subject := _letters(function)) > 2 and subject in name:
            name, body = name.replace(subject, " "), re.sub(rf"\b{function}\b", "…", body)
    return name, body


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


@dataclass(frozen=True)
class _Wording:
    name: str
    words: list[str]
    vocabulary: frozenset[str]

    @classmethod
    def of(cls, trace: Trace) -> "_Wording":
        words = [word for word in re.findall(r"\w+", trace.body) if word not in _FILLER][:_MAX_WORDS]
        return cls(trace.leaf, words, frozenset(words))

    def overlap(self, other: "_Wording") -> float:
        """A cheap guess at `likeness`, in which a namesake comes first."""
        shared, together = self.vocabulary & other.vocabulary, self.vocabulary | other.vocabulary
        return len(shared) / (len(together) or 1) + (self.name == other.name)

    def likeness(self, other: "_Wording") -> float:
        """Zero where they are too far apart to be one test."""
        ratio = difflib.SequenceMatcher(None, self.words, other.words, autojunk=False).ratio()
        return ratio if ratio >= (_MOVED if self.name == other.name else _RENAMED) else 0


def _by_likeness(old: dict[int, Trace], new: list[Trace]) -> dict[int, Trace]:
    candidates = list(filter(_is_test, new))
    ours = {index: _Wording.of(trace) for index, trace in old.items()}
    theirs = list(map(_Wording.of, candidates))
    nearest: dict[int, list[tuple[float, int]]] = {}
    for index, position in islice(product(ours, range(len(theirs))), _MAX_PAIRS):
        nearest.setdefault(index, []).append((-ours[index].overlap(theirs[position]), position))
    scored = [
        (-likeness, index, position)
        for index, near in nearest.items()
        for _, position in sorted(near)[:_SHORTLIST]
        if (likeness := ours[index].likeness(theirs[position]))
    ]
    became: dict[int, Trace] = {}
    taken = set()
    for _, index, position in sorted(scored):
        if index not in became and position not in taken:
            became[index] = candidates[position]
            taken.add(position)
    return became


def _into_tables(old: Sequence[Trace], became: dict[int, Trace], after: Sequence[Trace]) -> dict[int, Trace]:
    """The tests that are now rows of a test with parameters, which has gained a case for each."""
    left = {index: trace for index, trace in enumerate(old) if index not in became and trace.executed}
    room = Counter({trace.source: len(trace.executed) for trace in after if left and len(trace.cases) > 1})
    for index, trace in became.items():
        room[trace.source] -= len(old[index].executed)
    bodies = {trace.source.identity: trace.source.body for trace in after if trace.source}
    tables = [(trace, _table_words(trace, bodies)) for trace in after if room[trace.source] > 0]
    rows: dict[int, Trace] = {}
    for index, trace in islice(left.items(), _MAX_PAIRS // (len(tables) or 1)):
        ours = _Wording.of(trace).vocabulary
        needed = {word for word in ours if word.isdigit()} | set(_CALL.findall(trace.body)) - _FILLER
        for table, theirs in tables:
            is_held = needed and needed <= theirs and len(ours & theirs) >= _TABULATED * len(ours)
            if is_held and room[table.source] >= len(trace.executed):
                room[table.source] -= len(trace.executed)
                rows[index] = table
                break
    return rows


def _table_words(trace: Trace, bodies: dict[tuple[str, ...], str]) -> set[str]:
    """The rows stand in a decorator, in the body of a parent test, or elsewhere and so only in the cases' names."""
    source = trace.source
    texts = [source.body, source.labels, bodies.get(source.identity[:-1], "")] if source else []
    return set(re.findall(r"\w+", " ".join([*texts, *(case.name for case in trace.executed)])))


def _is_test(trace: Trace) -> bool:
    return bool(trace.cases or (trace.source and trace.source.marked))
