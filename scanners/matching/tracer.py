"""Pairs the cases of a commit's reports with the tests in its source."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rules.qa.ids import Ids
from rules.qa.run import CaseResult
from rules.qa.suite_policy import Suite
from rules.qa.trace import SourceTest, Trace
from scanners.matching.homes import homes
from scanners.matching.source_file import SourceFile, extension
from scanners.matching.source_tree import SourceTree
from scanners.matching.titles import Titles, bare_name, class_names, is_javascript, is_lent

_MAX_ANCESTORS = 50


class Report(NamedTuple):
    suite: Suite
    cases: Sequence[CaseResult]


@dataclass(slots=True)
class _Reported:
    suite: Suite
    case: CaseResult
    homes: tuple[str, ...] | None
    tests: tuple[SourceTest, ...] | None = None
    """None until it has been looked for."""


class Tracer:
    """Parses only the files that a question needs, unless the report names no files."""

    def __init__(self, tree: SourceTree, reports: Sequence[Report]) -> None:
        self.tree = tree
        self._reports = reports
        self._titles: dict[str | tuple[str, ...], Titles] = {}
        self._paired: dict[SourceTest, list[_Reported]] = {}
        self._searched: set[str] = set()

    def of_files(self, paths: Iterable[str]) -> list[Trace]:
        """Every test in these files, whether it ran or not."""
        paths = list(paths)
        files = self.tree.files(paths) if paths else []
        self._pair_cases_of(files)
        return [self._trace(test) for file in files for test in file.tests]

    def of_cases(self, wanted: Callable[[CaseResult], object]) -> list[Trace]:
        if not any(wanted(case) for report in self._reports for case in report.cases):
            return []
        return self._of([each for each in self._reported if wanted(each.case)])

    def of_case(self, case: CaseResult) -> Trace:
        return self._of([self._by_case[case]])[0]

    def naming(self, ids: Ids, keys: set[str]) -> list[Trace]:
        """At least every test that names one of the `keys`, in the source or in a report."""
        if not keys:
            return []
        paths = dict.fromkeys([*self.tree.test_paths, *self._by_home])
        in_source = self.of_files(self.tree.where(paths, lambda source: keys & ids.named_in(source)))
        return united(in_source, self.of_cases(lambda case: keys & ids.named_in(case.full_name)))

    def _of(self, chosen: Sequence[_Reported]) -> list[Trace]:
        self._pair(chosen)
        tests = dict.fromkeys(test for each in chosen for test in each.tests or ())
        self._pair_cases_of(self.tree.files(test.path for test in tests))
        unfound = [Trace(None, (each.case,), home=_first(each.homes)) for each in chosen if not each.tests]
        return [*map(self._trace, tests), *unfound]

    @cached_property
    def _by_case(self) -> dict[CaseResult, _Reported]:
        return {each.case: each for each in self._reported}

    @cached_property
    def _reported(self) -> list[_Reported]:
        reported = []
        for suite, cases in self._reports:
            places = {place: homes(self.tree, suite, *place) for place in {(c.classname, c.file) for c in cases}}
            reported += [_Reported(suite, case, places[case.classname, case.file]) for case in cases]
        return reported

    @cached_property
    def _by_home(self) -> dict[str, list[list[_Reported]]]:
        groups: dict[tuple[str, ...], list[_Reported]] = {}
        for each in self._reported:
            groups.setdefault(each.homes or (), []).append(each)
        found: dict[str, list[list[_Reported]]] = {}
        for paths, group in groups.items():
            for path in paths:
                found.setdefault(path, []).append(group)
        return found

    def _pair_cases_of(self, files: Sequence[SourceFile]) -> None:
        files = [file for file in files if file.path not in self._searched]
        if not files:
            return
        self._searched.update(file.path for file in files)
        groups = {id(group): group for file in files for group in self._by_home.get(file.path, ())}
        self._pair([each for group in groups.values() for each in group])
        self._pair([each for each in self._reported if each.homes is None])
        if any(is_lent(test) and test not in self._paired for file in files for test in file.tests):
            self._pair(self._reported)
        # A method may have run in a subclass, in another file.
        methods = (test for file in files if extension(file.path) in ("py", "java") for test in file.tests)
        if unpaired := {test.name for test in methods if test.scopes and test.marked and test not in self._paired}:
            self._pair([each for each in self._reported if each.tests is None and bare_name(each.case) in unpaired])

    def _pair(self, reported: Sequence[_Reported]) -> None:
        reported = [each for each in reported if each.tests is None]
        self.tree.files(path for paths in {each.homes or () for each in reported} for path in paths)
        for each in reported:
            each.tests = self._titles_for(each).tests(each.case) or self._inherited(each)
            for test in each.tests:
                self._paired.setdefault(test, []).append(each)

    def _titles_for(self, reported: _Reported) -> Titles:
        suite, paths = reported.suite, reported.homes
        key = suite.name if paths is None else paths
        if key not in self._titles:
            anywhere = (path for path in self.tree.test_paths if suite.covers(path))
            files = self.tree.files(anywhere if paths is None else paths)
            lending = [
                near for file in files if paths and is_javascript(file.path) for near in self.tree.neighbours(file)
            ]
            self._titles[key] = Titles(files, named_by_report=paths is not None, lending=lending)
        return self._titles[key]

    def _inherited(self, reported: _Reported) -> tuple[SourceTest, ...]:
        name, classes = bare_name(reported.case), class_names(reported.case)[-1:]
        pending = [(file, each) for file in self.tree.files(reported.homes or ()) for each in classes]
        for file, owner in pending:  # grows as ancestors are found
            found = tuple(t for t in file.tests if t.name == name and t.scopes[-1:] == (owner,) and not t.shadowed)
            if found or len(pending) > _MAX_ANCESTORS:
                return found
            for base in file.bases.get(owner, ()):
                near = [file] if _declares(file, base) else self.tree.neighbours(file)
                pending += [(other, base) for other in near if _declares(other, base)]
        return ()

    def _trace(self, test: SourceTest) -> Trace:
        paired = self._paired.get(test, [])
        namesakes = min((len(each.tests or ()) for each in paired), default=1)
        is_test = test.marked or bool(paired)
        return Trace(test, tuple(each.case for each in paired), is_test and self.tree.asserts(test), namesakes)


def united(*lists: Iterable[Trace]) -> list[Trace]:
    """Each test once."""
    return list({trace.source or trace.cases: trace for traces in lists for trace in traces}.values())


def _declares(file: SourceFile, class_name: str) -> bool:
    return class_name in file.bases or any(test.scopes[-1:] == (class_name,) for test in file.tests)


def _first(paths: tuple[str, ...] | None) -> str | None:
    return paths[0] if paths else None
