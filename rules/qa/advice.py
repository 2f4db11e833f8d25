"""For a rule with no test: the likeliest existing test, and the line that would make it claim the rule."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from rules.qa.business_rule import BusinessRule
from rules.qa.run import CaseResult

_STEM = 5
"""Words that agree in this many letters count as one."""
_MAX_SHARING = 200
"""A word in more tests' names than this says little, and would make the search quadratic."""
_COMMON = frozenset(("test", "the", "and", "for", "with", "when", "should"[:_STEM], "must", "that", "are", "not"))


def stems(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+", text)
    return {word.casefold().removesuffix("s")[:_STEM] for word in words if len(word) > 2} - _COMMON


class Likeness:
    """Ranks tests by the rare words that their names share with a rule."""

    def __init__(self, cases: Iterable[CaseResult]) -> None:
        self._cases = [case for case in cases if case.result == "passed"]
        self._with_stem: dict[str, list[int]] = {}
        for index, case in enumerate(self._cases):
            for stem in stems(f"{case.classname.rpartition('.')[2]} {case.name}"):
                self._with_stem.setdefault(stem, []).append(index)

    def likeliest(self, rule: BusinessRule) -> CaseResult | None:
        scores: Counter[int] = Counter()
        for stem in sorted(stems(rule.text)):
            sharing = self._with_stem.get(stem, [])
            for index in sharing[:_MAX_SHARING]:
                scores[index] += round(100 * math.log(1 + len(self._cases) / len(sharing)))
        return self._cases[scores.most_common(1)[0][0]] if scores else None


def claiming_line(rule: BusinessRule, test_path: str) -> str:
    return f"{'#' if test_path.endswith('.py') else '//'} Covers {rule.id}"
