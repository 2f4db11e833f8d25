"""The matrix: a row for each rule at stake, with the tests that claim it, and what follows from the rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from rules.qa.advice import claiming_line
from rules.qa.business_rule import BusinessRule
from rules.qa.findings import about_rule, finding, listed, named
from rules.qa.policy import QaPolicy
from rules.qa.trace import Claims, Trace
from rules.verdict import Coverage, Finding, MatrixRow, Severity
from rules.wording import counted

MAX_TESTS_SHOWN = 50
_ORDER = ("failed", "passed", "no assertion", "skipped", "not run")
_WHY_NOT = {"no assertion": "asserts nothing", "skipped": "was skipped", "not run": "did not run", "failed": "failed"}


class Stake(Enum):
    """Why a rule has a row."""

    CHANGED = auto()
    CRITERION = auto()
    LOST = auto()
    """It had a passing test on the base."""
    FAILING = auto()


@dataclass(frozen=True)
class Entry:
    rule: BusinessRule
    stake: Stake
    tests: tuple[Trace, ...] = ()
    matched: tuple[Trace, ...] = ()
    """The tests that a model chose, for `reason`."""
    reason: str = ""

    @property
    def coverage(self) -> Coverage:
        results = {trace.result for trace in (*self.tests, *self.matched)}
        if "failed" in results:
            return Coverage.FAILING
        if self.rule.manual:
            return Coverage.MANUAL
        return Coverage.COVERED if "passed" in results else Coverage.UNCOVERED

    @property
    def is_unclaimed(self) -> bool:
        """A rule that lost its test, or whose own test is skipped or empty, is not a model's to save."""
        return self.coverage is Coverage.UNCOVERED and not self.tests and self.stake is not Stake.LOST

    @property
    def row(self) -> MatrixRow:
        tests = sorted((trace.shown() for trace in self.tests), key=lambda test: _ORDER.index(test.result))
        shown = (*(trace.shown(self.reason) for trace in self.matched), *tests)[:MAX_TESTS_SHOWN]
        return MatrixRow(self.rule.id, self.rule.text, self.coverage, shown, self.rule.path, self.rule.line)


@dataclass(frozen=True)
class Advice:
    """Where a rule's test might be."""

    likeliest: Trace | None
    test_path: str
    """Of any test, to tell the language by."""


def entries(
    changed: Sequence[BusinessRule], criteria: Sequence[BusinessRule], kept: Iterable[BusinessRule],
    before: Claims, after: Claims,
) -> list[Entry]:  # fmt: skip
    """`kept` are unchanged rules whose tests the change touches. Such a rule has a row only if it is worse off."""

    def entry(rule: BusinessRule, stake: Stake) -> Entry:
        return Entry(rule, stake, tuple(after.get(rule.key, ())))

    found = [entry(rule, Stake.CHANGED) for rule in changed]
    for rule in kept:
        now = entry(rule, Stake.FAILING)
        if now.coverage is Coverage.FAILING:
            found.append(now)
        elif now.coverage is Coverage.UNCOVERED and any(old.result == "passed" for old in before.get(rule.key, ())):
            found.append(replace(now, stake=Stake.LOST))
    return found + [entry(rule, Stake.CRITERION) for rule in criteria]


def judge_matrix(
    matrix: Sequence[Entry], policy: QaPolicy, can_prove: Callable[[Entry], bool], advise: Callable[[Entry], Advice]
) -> Iterator[Finding]:
    """`can_prove` is false where no report could have shown a rule's test, so that no push would help."""
    criteria, unproved = [], []
    for entry in matrix:
        if entry.coverage is Coverage.COVERED or entry.stake is Stake.FAILING:
            continue
        if entry.coverage is Coverage.MANUAL:
            yield about_rule(
                entry.rule, "manual-rule", Severity.SIGNOFF, "is marked manual", "A person checks it by hand."
            )
        elif not can_prove(entry):
            unproved.append(entry)
        elif entry.stake is Stake.CRITERION:
            criteria.append(entry)
        elif entry.coverage is Coverage.FAILING:
            yield about_rule(
                entry.rule, "rule-failing", Severity.BLOCK, f"is not met{_why(entry)}", "Make the test pass."
            )
        else:
            yield _without_test(entry, advise(entry))
    if criteria:
        yield _uncovered_criteria(criteria, policy, advise)
    if unproved:
        yield _about_all(
            unproved, "rules-unchecked", "went unchecked, as no suite reported on their tests",
            "A person checks them. To have them proved, set up a suite with a JUnit report whose `paths` include them.",
        )  # fmt: skip
    if (matched := [entry for entry in matrix if entry.matched]) and not policy.trust_model:
        yield _model_matches(matched)


def _about_all(some: Sequence[Entry], name: str, seen: str, fix: str) -> Finding:
    stated = [entry.rule.statement for entry in some]
    message = f"{counted(len(some), 'rule')} {seen}: {named([entry.rule.id for entry in some])}."
    return finding(name, Severity.SIGNOFF, message, fix, accepted=stated, excerpt=listed(stated))


def _why(entry: Entry) -> str:
    reasons = [f"`{trace.name}` {_WHY_NOT[trace.result]}" for trace in entry.tests if trace.result != "passed"]
    return ": " + "; ".join(reasons[:3]) if reasons else ""


def _without_test(entry: Entry, advice: Advice) -> Finding:
    lost = entry.stake is Stake.LOST
    seen = ("lost its last passing test" if lost else "has no passing test") + _why(entry)
    fix, line = _how_to_cover(entry, advice)
    found = about_rule(entry.rule, "rule-lost-test" if lost else "rule-without-test", Severity.BLOCK, seen, fix)
    return replace(found, suggestion=line)


def _how_to_cover(entry: Entry, advice: Advice) -> tuple[str, str | None]:
    """A fix, and the line to add."""
    if entry.tests:
        return "Make a test that names it run, assert something and pass.", None
    likeliest = advice.likeliest
    path = (likeliest and likeliest.path) or advice.test_path
    line = claiming_line(entry.rule, path) if path else None
    how = f"Add the line `{line}` directly above" if line else f"Put `{entry.rule.id}` in the name of"
    fix = f"{how} the test that proves it, or write that test."
    if likeliest:
        place = f" ({likeliest.path}:{likeliest.line})" if likeliest.source else ""
        fix += f" The likeliest existing test is `{likeliest.name}`{place}."
    return fix, line


def _uncovered_criteria(criteria: Sequence[Entry], policy: QaPolicy, advise: Callable[[Entry], Advice]) -> Finding:
    blocks = policy.criteria == "block"
    fixes = [f"For `{entry.rule.id}`: {_how_to_cover(entry, advise(entry))[0]}" for entry in criteria[:5]]
    otherwise = "Mark in the issue as `(manual)` what" if blocks else "A person signs off what"
    count = counted(len(criteria), "acceptance criterion has", "acceptance criteria have")
    stated = [entry.rule.statement for entry in criteria]
    return finding(
        "criteria-without-test", Severity.BLOCK if blocks else Severity.SIGNOFF,
        f"{count} no passing test: {named([entry.rule.id for entry in criteria])}.",
        " ".join([*fixes, f"{otherwise} no test can prove."]), accepted=stated, excerpt=listed(stated),
    )  # fmt: skip


def _model_matches(matched: Sequence[Entry]) -> Finding:
    pairs = [(entry, trace) for entry in matched for trace in entry.matched]
    return finding(
        "model-matches", Severity.SIGNOFF,
        f"A model, not an id, matched {counted(len(matched), 'rule')} to tests: {named([e.rule.id for e in matched])}.",
        "A person confirms that each test proves its rule. Naming the id in the test makes this unnecessary.",
        accepted=[f"{entry.rule.statement} {trace.address} {trace.body}" for entry, trace in pairs],
        excerpt=listed([f"{entry.rule.id} → {trace.name}: {entry.reason}" for entry, trace in pairs]),
    )  # fmt: skip
