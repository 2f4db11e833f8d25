"""What a change does to the tests: as they were on the base, earlier in the pull request, and now."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from rules.qa.command import scripts_of
from rules.qa.harness import Edit, may_steer, narrows
from rules.qa.losses import Loss, Today, can_be_followed, losses
from rules.qa.outcome import is_readable
from rules.qa.run import CaseResult, SuiteResults
from rules.qa.trace import Trace
from scanners.git.change import Change
from scanners.matching.languages import OUTLINERS
from scanners.matching.source_file import extension
from scanners.matching.source_tree import SourceTree, decoded, looks_like_test, stem
from scanners.matching.tracer import Report, Tracer, united

_MAX_COMMITS_SEARCHED = 20
_FROM_BASE = " (from the base)"
"""Follows a failed test's name. If the base itself drops such a test later, the change is not to blame."""


class Survey:
    def __init__(self, change: Change, results: Sequence[SuiteResults], failed_earlier: Collection[str]) -> None:
        self._change, self._results = change, results
        self._failed_earlier = {name.removesuffix(_FROM_BASE) for name in failed_earlier}
        self._own_failures = {name for name in failed_earlier if not name.endswith(_FROM_BASE)}
        self._reported = [each for each in results if is_readable(each.head)]
        self._compared = [
            Report(each.suite, each.base.cases) for each in self._reported if each.base and is_readable(each.base)
        ]
        self.cases = [case for each in self._reported for case in each.head.cases]
        self._base_cases = [case for report in self._compared for case in report.cases]
        on_head = [Report(each.suite, each.head.cases) for each in self._reported]
        self.head = Tracer(self._tree(change.head), on_head)
        self.base = Tracer(self._tree(change.merge_base), self._compared)

    def was_run(self, path: str) -> bool:
        """Whether a suite that answers for this path gave a report."""
        return any(each.suite.covers(path) for each in self._reported)

    def was_compared(self, path: str) -> bool:
        return any(report.suite.covers(path) for report in self._compared)

    @cached_property
    def failed(self) -> list[Trace]:
        return self.head.of_cases(lambda case: case.result == "failed")

    @cached_property
    def failed_tests(self) -> tuple[str, ...]:
        """The failures that a later verdict has to account for."""
        followed = (case for trace in self.failed if can_be_followed(trace) for case in trace.cases)
        names = dict.fromkeys(case.full_name for case in followed if case.result == "failed")
        on_base = _executed(self._base_cases if names else ())
        return tuple(name + _FROM_BASE if name in on_base else name for name in names)

    @cached_property
    def before(self) -> list[Trace]:
        """The base's tests that the change may have touched: those in changed files, and those that ran no more."""
        missed = self.base.of_cases(lambda case: case.result != "skipped" and case.full_name in self._missed)
        paths = [*self._changed_tests, *(trace.path for trace in missed if trace.path)]
        return self.presumed(united(self.base.of_files(paths), missed))

    def presumed(self, traces: Sequence[Trace]) -> list[Trace]:
        """Where the base has no report, its tests are taken to have passed, so that losing one is still seen."""
        return [
            Trace(trace.source, (CaseResult(trace.address),), trace.asserts)
            if trace.source and trace.source.marked and not trace.cases and not self.was_compared(trace.source.path)
            else trace
            for trace in traces
        ]

    @cached_property
    def after(self) -> list[Trace]:
        """The head's tests in the same files, and wherever a missing test may have gone."""
        paths = [*self._changed_tests, *(trace.path for trace in self.before if trace.path)]
        return self.head.of_files([*paths, *(self._changed_sources if self._misses_a_test else ())])

    @cached_property
    def edits(self) -> list[Edit]:
        """The changed files that can steer a run."""
        scripts = [path for each in self._results for path in scripts_of(each.suite)]
        tests = {trace.path for trace in self.after if trace.cases}.intersection(scripts)  # as in `node test.js`
        files = [f for f in self._change.files if f.new and may_steer(f.path, scripts) and f.path not in tests]
        blobs = (blob for file in files for blob in (file.old, file.new) if blob and not blob.is_submodule)
        contents = self._change.repository.blobs(blob.oid for blob in blobs)
        texts = {oid: decoded(content).replace("\r\n", "\n") for oid, content in contents}
        edits = []
        for file in files:
            if file.new and file.new.oid in texts:
                # A file that was moved into place is new there, whatever it held before.
                old = texts.get(file.old.oid, "") if file.old and len(file.paths) == 1 else ""
                edits.append(Edit(file.path, old, texts[file.new.oid]))
        return edits

    @cached_property
    def weakens_a_helper(self) -> bool:
        """Whether a helper stopped asserting, which can empty tests in files that did not change."""

        def asserting(tracer: Tracer) -> set[tuple[str, str]]:
            files = tracer.tree.files(self._changed_tests) if self._changed_tests else []
            tests = {test.name for file in files for test in file.tests if test.marked}
            return {(f.path, name) for f in files for name, c in f.helpers.items() if c.asserts and name not in tests}

        return bool(asserting(self.base) - asserting(self.head))

    def losses(self) -> Iterator[Loss]:
        if not self._reported:
            return
        for loss in losses(self.before, self._today(self.after)):
            if loss.is_deletion or not loss.trace.path or self.was_compared(loss.trace.path):
                yield loss
        yield from self._losses_of_earlier_failures()

    def _losses_of_earlier_failures(self) -> Iterator[Loss]:
        """Of the tests that failed in this pull request, and that the base's report does not account for."""
        accounted = {case.full_name for trace in self.before for case in trace.executed}
        retried = self.head.of_cases(lambda case: case.full_name in self._failed_earlier)
        empty = {case.full_name for trace in retried if not trace.asserts for case in trace.executed}
        owed = self._own_failures if len(self._compared) == len(self._reported) else self._failed_earlier
        unsettled = {name for name in owed - accounted if name in empty or name not in self._running}
        for earlier in self._when_failing(unsettled, empty):
            paths = [*self._changed_sources, *(trace.path for trace in earlier if trace.path)]
            yield from losses(earlier, self._today(self.head.of_files(paths)))

    def _today(self, traces: Sequence[Trace]) -> Today:
        on_base = {case.full_name for case in self._base_cases}
        new_cases = [case for case in self.cases if case.full_name not in on_base]
        return Today(
            traces, self.cases, new_cases, self._running, self._failed_earlier, self.was_run, narrows(self.edits)
        )

    def _when_failing(self, names: set[str], empty: set[str]) -> Iterator[list[Trace]]:
        """Tests that failed earlier and are not on the base, each among the tests of the last commit that had it.

        For one of those that are `empty` now, it is the last commit in which it asserted.
        """
        if not names or len(self._reported) < len(self._results):
            return
        parts = (name.partition("::") for name in sorted(names))
        pending = [CaseResult(name, classname, result="failed") for classname, _, name in parts]
        commits = [commit.sha for commit in reversed(self._change.commits)][:_MAX_COMMITS_SEARCHED]
        for commit in commits:
            for each in self._reported:
                tree = self.head.tree if commit == self._change.head else self._tree(commit)
                tracer = Tracer(tree, [Report(each.suite, pending)])
                traces = tracer.of_cases(lambda _: True)
                found = [t for t in traces if t.source and (t.asserts or t.cases[0].full_name not in empty)]
                if found:
                    yield united(tracer.of_files(self._changed_sources), found)
                settled = {case for trace in found for case in trace.cases}
                if not (pending := [case for case in pending if case not in settled]):
                    return
        yield [Trace(None, (case,)) for case in pending]

    @cached_property
    def _running(self) -> set[str]:
        return _executed(self.cases).keys() - self._missed

    @cached_property
    def _missed(self) -> set[str]:
        """The names that some suite executed more often on the base."""
        on_head = {each.suite.name: _executed(each.head.cases) for each in self._reported}
        return {name for suite, cases in self._compared for name in _executed(cases) - on_head[suite.name]}

    @cached_property
    def _misses_a_test(self) -> bool:
        kept = {trace.address for trace in self.head.of_files(trace.path for trace in self.before if trace.path)}
        return any(trace.source and trace.executed and trace.address not in kept for trace in self.before)

    @cached_property
    def _changed_sources(self) -> list[str]:
        return [path for file in self._change.files for path in file.paths if extension(path) in OUTLINERS]

    @cached_property
    def _changed_tests(self) -> list[str]:
        """Those that look like tests, and those that a report names whatever they look like."""
        reported = (*self._base_cases, *self.cases)
        places = {place for case in reported for place in (case.classname, case.file or "")}
        words = {word for place in places for word in re.split(r"[./\\$]", place)}
        return [path for path in self._changed_sources if looks_like_test(path) or stem(path) in words]

    def _tree(self, commit: str) -> SourceTree:
        return SourceTree(self._change.repository, commit)


def _executed(cases: Iterable[CaseResult]) -> Counter[str]:
    return Counter(case.full_name for case in cases if case.result != "skipped")
