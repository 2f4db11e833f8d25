"""Sees through an assertion on values that the test itself made up, as in `ok = True; assert ok`."""

from collections import Counter
from collections.abc import Sequence

from scanners.matching.languages.expressions import variables
from scanners.matching.languages.outline import Assertion, Binding

_MAX_ROUNDS = 20


def able_to_fail(assertions: Sequence[Assertion], bindings: Sequence[Binding], code: str) -> list[Assertion]:
    """Those of a function's assertions that read more than its constants. `code` is its body, without comments."""
    if all(binding.reads for binding in bindings) or not any(each.reads for each in assertions):
        return list(assertions)
    constants = _constants(assertions, bindings, code)
    return [each for each in assertions if not (each.reads and constants.issuperset(each.reads))]


def _constants(assertions: Sequence[Assertion], bindings: Sequence[Binding], code: str) -> set[str]:
    """The variables that are made of literals and of each other. Any other use of one might change it."""
    uses = Counter(variables(code)) - _reads(assertions)
    names: set[str] = set()
    for binding in bindings:  # `order = order["total"]` reads a value from elsewhere, such as a fixture
        if names.issuperset(binding.reads):
            names.add(binding.name)
    for _ in range(_MAX_ROUNDS):
        inert = [each for each in bindings if each.name in names and names.issuperset(each.reads)]
        other_uses = uses - _reads(inert) - Counter(each.name for each in inert)
        kept = {each.name for each in inert} - other_uses.keys()
        if kept == names:
            return names
        names = kept
    return set()


def _reads(events: Sequence[Assertion | Binding]) -> Counter[str]:
    """Those at one position share their text, as the links of a chain or the names of one assignment do."""
    by_position = {each.position: each.reads for each in events}
    return Counter(name for reads in by_position.values() for name in reads)
