"""All that the model can see: the tests in the report, masked, and nothing else of the repository."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

from rules.qa.advice import stems
from rules.qa.trace import Trace
from rules.verdict import Mask, digest

PAGE = 100
MAX_FOUND = 25
MAX_CHARACTERS = 6000


class Catalogue:
    def __init__(self, traces: Iterable[Trace], mask: Mask, *, clean: bool) -> None:
        """`clean` is whether the last run of every suite exited 0 with no failure."""
        self.mask = mask
        self.clean = clean
        self.tests = {mask(trace.address): trace for trace in sorted(traces, key=lambda trace: trace.address)}

    @cached_property
    def digest(self) -> str:
        return digest([(name, trace.result, trace.body) for name, trace in self.tests.items()])

    @cached_property
    def _stems(self) -> dict[str, tuple[set[str], set[str]]]:
        return {name: (stems(name), stems(self._code(trace))) for name, trace in self.tests.items()}

    def list_tests(self, page: int = 1) -> str:
        """List the tests, with the result of each, a page at a time."""
        start = (max(1, page) - 1) * PAGE
        pages = math.ceil(len(self.tests) / PAGE)
        return f"Page {page} of {pages}.\n{self._lines(list(self.tests)[start : start + PAGE])}"

    def search_tests(self, words: str) -> str:
        """Find the tests whose name or code has the most of these words."""
        wanted = stems(words)
        scores = {name: 2 * len(wanted & named) + len(wanted & code) for name, (named, code) in self._stems.items()}
        best = sorted((name for name, score in scores.items() if score), key=lambda name: -scores[name])
        return self._lines(best[:MAX_FOUND]) or "No test has these words."

    def read_test(self, name: str) -> str:
        """Read one test's code. Give its name exactly as it is listed."""
        if name not in self.tests:
            return "No test has this name. Copy it from `list_tests` or `search_tests`."
        return self.mask(self._code(self.tests[name]))[:MAX_CHARACTERS] or "Its source is not available."

    def refusal(self, tests: Sequence[str]) -> str | None:
        """Why these tests cannot prove a rule, if they cannot."""
        if not self.clean:
            return "the last suite run did not exit 0"
        for name in tests:
            if name not in self.tests:
                return f"`{name}` is not in the report"
            if (result := self.tests[name].result) != "passed":
                return f"the result of `{name}` is `{result}`"
        return None

    def _lines(self, names: Iterable[str]) -> str:
        return "\n".join(f"[{self.tests[name].result}] {name}" for name in names)

    @staticmethod
    def _code(trace: Trace) -> str:
        return f"{trace.source.labels.strip()}\n{trace.source.body}" if trace.source else ""
