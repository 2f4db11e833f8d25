"""Finds the test that a report's case names, among the tests of the files that it may come from."""

import re
from collections.abc import Iterator, Sequence

from rules.qa.run import CaseResult
from rules.qa.trace import SourceTest
from scanners.matching.languages.outline import ANY
from scanners.matching.source_file import SourceFile, extension
from scanners.matching.source_tree import stem

_Tests = tuple[SourceTest, ...]
_PARAMETERS = re.compile(r"[\[({ ]")


def bare_name(case: CaseResult) -> str:
    """A function's name without its parameters."""
    return _PARAMETERS.split(case.name, maxsplit=1)[0]


def class_names(case: CaseResult) -> list[str]:
    return case.classname.replace("$", ".").split(".") if case.classname else []


def is_lent(test: SourceTest) -> bool:
    """Whether a JavaScript function declares it, so that it is reported in whichever file calls that."""
    return test.scopes[:1] == (ANY,) and is_javascript(test.path)


def is_javascript(path: str) -> bool:
    return extension(path) not in ("py", "java", "go")


def _plain(title: str) -> str:
    """Runners join a title's parts with a space, ` > ` or ` › `."""
    return " ".join(word for word in title.split() if word not in (">", "›"))


class _Table:
    """Tests by title, where a title may have parts that are known only at run time."""

    def __init__(self) -> None:
        self._literal: dict[str, list[SourceTest]] = {}
        self._templates: dict[str, list[tuple[list[str], SourceTest]]] = {}

    def __bool__(self) -> bool:
        return bool(self._literal or self._templates)

    def add(self, title: str, test: SourceTest) -> None:
        if ANY not in title:
            self._literal.setdefault(title, []).append(test)
            return
        fragments = title.split(ANY)
        # A value may be empty, and then the spaces around it are gone from the report.
        self._templates.setdefault(_first_word(fragments[0]), []).append(([each.strip() for each in fragments], test))

    def exactly(self, title: str) -> _Tests:
        return tuple(dict.fromkeys(self._literal[title])) if title in self._literal else ()

    def fitting(self, title: str) -> _Tests:
        """The templates that spell out the most of the title."""
        near = [each for word in (_first_word(f"{title} "), "") for each in self._templates.get(word, ())]
        fits = [(sum(map(len, fragments)), test) for fragments, test in near if _fits(fragments, title)]
        best = max((length for length, _ in fits), default=0)
        return tuple(dict.fromkeys(test for length, test in fits if length == best))

    def find(self, title: str) -> _Tests:
        return self.exactly(title) or self.fitting(title)


def _first_word(text: str) -> str:
    """Empty unless the text shows where that word ends."""
    word = re.match(r"[^ /]*(?=[ /])", text)
    return word[0] if word else ""


def _fits(fragments: list[str], title: str) -> bool:
    first, *middle, last = fragments
    if not (title.startswith(first) and title.endswith(last)):
        return False
    position = len(first)
    for fragment in middle:
        position = title.find(fragment, position)
        if position < 0:
            return False
        position += len(fragment)
    return position <= len(title) - len(last)


class Titles:
    def __init__(
        self, files: Sequence[SourceFile], *, named_by_report: bool, lending: Sequence[SourceFile] = ()
    ) -> None:
        """`lending` are imported files, whose functions may declare tests for the caller."""
        self._named_by_report = named_by_report
        self._stems = {stem(file.path) for file in files}
        self._functions, self._methods, self._subtests, self._blocks, self._leaves = (_Table() for _ in range(5))
        for file in files:
            for test in file.tests:
                if not test.shadowed:
                    self._add(test, (test.name, *file.aliases.get(test, ())))
        for test in (test for file in lending for test in file.tests if is_lent(test)):
            self._add(test, (test.name,))

    def _add(self, test: SourceTest, names: Sequence[str]) -> None:
        language = extension(test.path)
        if language in ("py", "java"):
            for name in names:
                self._functions.add(" ".join((*test.scopes, name)), test)
                if language == "java" and test.marked:
                    self._methods.add(name, test)
        elif language == "go":
            if test.marked:
                self._subtests.add("/".join((*test.scopes, test.name)), test)
        elif test.marked:
            title = _plain(" ".join((*test.scopes, test.name)))
            if self._named_by_report or title.strip(f"{ANY} "):  # else it would fit every case of every file
                self._blocks.add(title, test)
            if ANY not in test.name:
                self._leaves.add(_plain(test.name), test)

    def tests(self, case: CaseResult) -> _Tests:
        return next(filter(None, self._attempts(case)), ())

    def _attempts(self, case: CaseResult) -> Iterator[_Tests]:
        """From the surest reading of the case's name to the least sure."""
        titles = (_plain(f"{case.classname} {case.name}"), _plain(case.name)) if self._blocks else ()
        yield from map(self._blocks.exactly, titles)
        scopes = list(self._possible_scopes(case))
        for spelled in (bare_name(case), case.name):
            yield from (self._functions.exactly(" ".join((*each, spelled))) for each in scopes)
        subtest = re.sub(r"#\d\d+(?=/|\Z)", "", case.name)
        yield self._subtests.find(subtest)
        for spelled in (bare_name(case), case.name):
            yield from (self._functions.fitting(" ".join((*each, spelled))) for each in scopes)
        yield self._leaves.exactly(_plain(case.name))
        yield from map(self._blocks.fitting, reversed(titles))
        if " " in case.classname or not self._named_by_report:  # a class that is reported by its display name
            yield self._methods.exactly(bare_name(case)) or self._methods.exactly(case.name)
        while "/" in subtest:  # started by a helper
            subtest = subtest.rpartition("/")[0]
            yield self._subtests.find(subtest)

    def _possible_scopes(self, case: CaseResult) -> Iterator[list[str]]:
        parts = class_names(case)
        start = max((index for index, part in enumerate(parts) if part in self._stems), default=None)
        if start is None or not self._named_by_report:
            yield from (parts[index:] for index in range(len(parts) + 1))
        else:
            yield parts[start:]  # in Java, the file is named for the class
            yield parts[start + 1 :]
