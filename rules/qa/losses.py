"""Tests that ran before, on the base or earlier in the pull request, and no longer do."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from rules.qa.findings import finding, listed, named
from rules.qa.run import CaseResult
from rules.qa.succession import successors
from rules.qa.trace import Trace
from rules.verdict import Finding, Severity
from rules.wording import counted

_STANDS_FOR_A_FILE = re.compile(
    r"TestMain|initializationError|executionError|classMethod|\[.* failed\]|Test suite failed to run.*"
    r'|.*"(?:before|after) (?:all|each)" hook.*|\S+\.[cm]?[jt]sx?|'
)


class Fate(Enum):
    """Each is a finding's name, its severity, what was seen, and the fix."""

    SKIPPED = (
        "test-skipped", Severity.BLOCK, "now skipped, after running before",
        "Remove the skip and make the test pass. If it is obsolete, a maintainer can waive this.",
    )  # fmt: skip
    NOT_RUN = (
        "test-not-run", Severity.BLOCK, "still in the source, but no longer run",
        "Undo what leaves it out: a filter, a narrower command, a new name or place, a later test of the same "
        "name, or a run that ends early.",
    )  # fmt: skip
    DELETED_FAILING = (
        "failing-test-deleted", Severity.BLOCK, "deleted after failing in this pull request",
        "Restore the test and make it pass. If it was wrong, a maintainer can waive this.",
    )  # fmt: skip
    DELETED = (
        "tests-deleted", Severity.SIGNOFF, "deleted",
        "A maintainer confirms that what was tested is gone, or is tested elsewhere.",
    )  # fmt: skip
    QUARANTINED = (
        "failing-test-skipped", Severity.SIGNOFF, "failing on the base, and now skipped or not run",
        "Make the test pass, or have a maintainer accept that it is set aside.",
    )  # fmt: skip
    EMPTIED = (
        "assertions-removed", Severity.SIGNOFF, "left with no assertion that can fail",
        "Put the assertions back, or have a maintainer accept the weaker test.",
    )  # fmt: skip
    CASE_DROPPED = (
        "failing-case-dropped", Severity.SIGNOFF, "now without parameters that failed in this pull request",
        "Put the parameters back and make them pass, or have a maintainer accept that they were wrong.",
    )  # fmt: skip


_DELETIONS = (Fate.DELETED, Fate.DELETED_FAILING)


@dataclass(frozen=True)
class Loss:
    fate: Fate
    trace: Trace

    @property
    def is_deletion(self) -> bool:
        return self.fate in _DELETIONS


@dataclass(frozen=True)
class Today:
    """What the head commit has, to hold earlier tests against."""

    traces: Sequence[Trace]
    """Of every file that changed, or that held a test in question."""
    cases: Sequence[CaseResult]
    new_cases: Sequence[CaseResult]
    """Those that the base's report lacks."""
    running: Collection[str]
    """The full names that were executed, and in every suite no less often than on the base."""
    failed_earlier: Collection[str]
    was_run: Callable[[str], bool]
    """Whether a suite that answers for this path gave a report."""
    narrowed: bool = False
    """Whether the change adds a filter to the test runner's settings."""


def can_be_followed(trace: Trace) -> bool:
    """False for the case that a runner makes up when a file fails to load, and that goes once the file is mended."""
    case = trace.cases[0]
    made_up = trace.home or _STANDS_FOR_A_FILE.fullmatch(case.name) or not case.classname
    return bool(trace.source) or not made_up


def losses(before: Sequence[Trace], today: Today) -> Iterator[Loss]:
    for old, new in successors(before, today.traces):
        if old.executed and (fate := _fate(old, new, today)):
            yield Loss(fate, new or old)
    yield from _losses_by_name([trace for trace in before if not trace.source and trace.executed], today)


def _fate(old: Trace, new: Trace | None, today: Today) -> Fate | None:
    if new and new.cases:
        return _fate_of_cases(old, new, today)
    shadowed = new and new.source and new.source.shadowed
    if not shadowed and all(case.full_name in today.running for case in old.executed):
        return None  # now inherited, or a row of a table
    if new is None:
        return _deleted(old.executed, today)
    return _set_aside(Fate.NOT_RUN, old, today) if today.was_run(new.path or "") else None


def _fate_of_cases(old: Trace, new: Trace, today: Today) -> Fate | None:
    was, now = _parameters(old, old.executed), _parameters(new, new.executed)
    skipped_before, skipped = _parameters(old, old.cases) - was, _parameters(new, new.cases) - now
    # A case may be given a new id as it is skipped, and then only the counts show it.
    fewer_run = now.total() < was.total() and skipped.total() > skipped_before.total()
    if not now or fewer_run or (was - now) & (skipped - skipped_before):
        return _set_aside(Fate.SKIPPED, old, today)
    if old.asserts and not (new.asserts or (new.source and new.source.is_group)):
        return Fate.EMPTIED
    if len(new.executed) >= len(old.executed) or new.result == "failed":
        return None
    gone = [case for case in old.executed if case.full_name not in today.running]
    if gone and today.narrowed and now <= was and old.source and new.source and old.source.labels == new.source.labels:
        return Fate.NOT_RUN
    if gone and len({case.classname for case in new.executed}) < len({case.classname for case in old.executed}):
        return _deleted(gone, today)  # a class that inherited the test
    return Fate.CASE_DROPPED if any(case.full_name in today.failed_earlier for case in gone) else None


def _parameters(trace: Trace, cases: Iterable[CaseResult]) -> Counter[str]:
    """What follows the test's own name in the cases' names, which a move or a rename leaves as it is."""
    return Counter(case.name[max(0, case.name.find(trace.leaf)) :].removeprefix(trace.leaf) for case in cases)


def _deleted(cases: Iterable[CaseResult], today: Today) -> Fate:
    return Fate.DELETED_FAILING if any(case.full_name in today.failed_earlier for case in cases) else Fate.DELETED


def _set_aside(fate: Fate, old: Trace, today: Today) -> Fate:
    already_red = all(case.result == "failed" and case.full_name not in today.failed_earlier for case in old.executed)
    return Fate.QUARANTINED if already_red else fate


def _losses_by_name(before: Sequence[Trace], today: Today) -> Iterator[Loss]:
    """With no source to go by, only a kept name tells a move or a changed parameter from a deletion."""
    if not before:
        return
    executed = [case for case in today.cases if case.result != "skipped"]
    skipped = {case.full_name for case in today.cases if case.result == "skipped"}
    families = {(case.classname, _without_parameters(case.name)) for case in executed}
    arrived = [case for case in today.new_cases if case.result != "skipped"]
    moved = Counter(case.name for case in arrived)
    for old in before:
        case = old.executed[0]
        if case.full_name in today.running or (case.result == "failed" and not can_be_followed(old)):
            continue
        if case.full_name in skipped:
            yield Loss(_set_aside(Fate.SKIPPED, old, today), old)
        elif moved[case.name]:
            moved[case.name] -= 1
        elif (case.classname, _without_parameters(case.name)) not in families:
            fate = _deleted(old.executed, today)
            renamed = fate is Fate.DELETED_FAILING and _has_near_namesake(case, arrived)
            yield Loss(Fate.DELETED if renamed else fate, old)


def _without_parameters(name: str) -> str:
    return re.split(r"(?<=\w)[\[(/]", name, maxsplit=1)[0]


def _has_near_namesake(case: CaseResult, others: Sequence[CaseResult]) -> bool:
    siblings = [other.name for other in others if other.classname == case.classname]
    return bool(difflib.get_close_matches(case.name, siblings[:200], n=1, cutoff=0.8))


def judge_losses(found: Iterable[Loss]) -> Iterator[Finding]:
    """One finding for each fate, whose id covers exactly the tests in it."""
    by_fate: dict[Fate, dict[str, Trace]] = {}
    for loss in found:
        by_fate.setdefault(loss.fate, {}).setdefault(loss.trace.address, loss.trace)
    for fate, traces in by_fate.items():
        name, severity, seen, fix = fate.value
        first = next(iter(traces.values()))
        message = f"{counted(len(traces), 'test')} {seen}: {named([trace.name for trace in traces.values()])}."
        yield finding(
            name, severity, message, fix,
            accepted=traces, excerpt=listed(list(traces)),
            path=first.path if len({trace.path for trace in traces.values()}) == 1 else None,
            line=first.line if len(traces) == 1 and fate not in _DELETIONS else None,
        )  # fmt: skip
