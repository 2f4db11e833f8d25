"""Gathers the rules at stake and their tests, and asks for the matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rules.globs import matches
from rules.qa.advice import Likeness
from rules.qa.business_rule import BusinessRule, Rules
from rules.qa.findings import named
from rules.qa.ids import Ids
from rules.qa.matrix import Advice, Entry, entries, judge_matrix
from rules.qa.policy import QaPolicy
from rules.qa.rule_changes import RuleFiles, changed_rules, judge_rule_files, judge_strays, judge_unreadable
from rules.qa.run import SuiteResults
from rules.qa.suite_policy import Suite
from rules.qa.trace import claims
from rules.verdict import Coverage, Finding, Mask, MatrixRow
from rules.wording import counted
from scanners.git.change import Change
from scanners.matching.model import Match, Matcher
from scanners.matching.model.catalogue import Catalogue
from scanners.matching.rule_files import read_rules
from scanners.matching.survey import Survey

MAX_RULES_FOR_MODEL = 50


@dataclass(frozen=True)
class Matrix:
    rows: tuple[MatrixRow, ...] = ()
    findings: tuple[Finding, ...] = ()
    remarks: tuple[str, ...] = ()


def build_matrix(
    change: Change,
    qa: QaPolicy,
    results: Sequence[SuiteResults],
    survey: Survey,
    criteria: Sequence[BusinessRule],
    *,
    matcher: Matcher | None,
    mask: Mask,
) -> Matrix:
    paths = {path for file in change.files for path in file.paths}
    if not (criteria or (qa.rules and survey.cases) or any(matches(path, qa.rules) for path in paths)):
        return Matrix()
    before, after = read_rules(change.repository, (change.merge_base, change.head), qa.rules)
    proof = _Proof(survey, qa.all_suites, idle=[suite for suite in qa.all_suites if not suite.is_touched(paths)])
    changed = changed_rules(before.rules, after.rules)
    if proof.is_available:
        matrix = _entries(changed, before.rules, after.rules, criteria, survey)
    else:
        matrix = entries(changed, criteria, kept=(), before={}, after={})
    remarks = list(_remarks_on_files(before, after, qa, paths))
    clean = bool(survey.cases) and all(each.head.clean for each in results)
    if matcher and clean and (asked := [entry.rule for entry in matrix if entry.is_unclaimed]):
        catalogue = Catalogue(survey.head.of_cases(lambda _: True), mask, clean=clean)
        matrix = _with_matches(matrix, matcher.match(asked[:MAX_RULES_FOR_MODEL], catalogue), catalogue)
        if len(asked) > MAX_RULES_FOR_MODEL:
            remarks.append(f"The model was asked about the first {MAX_RULES_FOR_MODEL} of {len(asked):,} rules.")
    findings = (
        *judge_unreadable(file for file in after.unreadable if file.blob.path in paths),
        *judge_rule_files(before.rules, after.rules),
        *judge_strays(before, after),
        *judge_matrix(matrix, qa, proof.possible, proof.advice),
    )
    return Matrix(tuple(entry.row for entry in matrix), findings, (*remarks, *_remarks_on_tests(matrix)))


def _remarks_on_files(before: RuleFiles, after: RuleFiles, qa: QaPolicy, changed_paths: set[str]) -> Iterator[str]:
    for file in after.unreadable:
        if file.blob.path not in changed_paths:
            yield f"{file.description}, so its rules went unchecked."
    if qa.rules and not any(files.rules or files.unreadable for files in (before, after)):
        yield f"No business rule was found in {named(qa.rules)}. Write one as `- BR-1: Its text.`"


def _remarks_on_tests(matrix: Sequence[Entry]) -> Iterator[str]:
    traces = (trace for entry in matrix for trace in (*entry.tests, *entry.matched))
    if unread := [trace.name for trace in traces if not trace.source and trace.result == "passed"]:
        yield f"Assertions went unchecked in {counted(len(unread), 'test')} whose source was not read: {named(unread)}."


def _entries(
    changed: Sequence[BusinessRule], before: Rules, after: Rules, criteria: Sequence[BusinessRule], survey: Survey
) -> list[Entry]:
    ids = Ids(rule.id for rules in (*before.values(), *after.values(), criteria) for rule in rules)
    new = {rule.key for rule in (*changed, *criteria)}
    was = claims(survey.before, ids)
    if survey.weakens_a_helper:
        shaken = set(after) - new
    else:
        # A rule can be worse off only if a test of it fails, or none passes among those that the change touches.
        touched = claims(survey.after, ids)
        without_pass = {key for key in was if all(trace.result != "passed" for trace in touched.get(key, ()))}
        shaken = (without_pass | claims(survey.failed, ids).keys()) & (after.keys() - new)
    now = claims(survey.head.naming(ids, new | shaken), ids)
    if survey.weakens_a_helper:
        was = claims(survey.presumed(survey.base.naming(ids, shaken)), ids)
    return entries(changed, criteria, [rules[0] for key, rules in after.items() if key in shaken], was, now)


def _with_matches(matrix: list[Entry], answers: dict[str, Match], catalogue: Catalogue) -> list[Entry]:
    return [
        replace(entry, matched=tuple(catalogue.tests[name] for name in answer.tests), reason=answer.reason)
        if (answer := answers.get(entry.rule.id))
        else entry
        for entry in matrix
    ]


@dataclass
class _Proof:
    """What the reports could show about a rule that has no passing test."""

    survey: Survey
    suites: Sequence[Suite]
    idle: Sequence[Suite]
    """The suites that the change does not touch."""

    @property
    def is_available(self) -> bool:
        """With every suite idle, a push that adds the missing test would run one."""
        return bool(self.survey.cases) or 0 < len(self.idle) == len(self.suites)

    def possible(self, entry: Entry) -> bool:
        unrun = [trace.path for trace in entry.tests if trace.path and not trace.cases]
        in_idle_suite = any(not self.survey.was_run(p) and any(suite.covers(p) for suite in self.idle) for p in unrun)
        return self.is_available and (entry.coverage is Coverage.FAILING or not in_idle_suite)

    def advice(self, entry: Entry) -> Advice:
        case = None if entry.tests else self._likeness.likeliest(entry.rule)
        return Advice(self.survey.head.of_case(case) if case else None, self._test_path)

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self.survey.cases)

    @cached_property
    def _test_path(self) -> str:
        head, cases = self.survey.head, self.survey.cases
        return (head.of_case(cases[0]).path or "") if cases else next(iter(head.tree.test_paths), "")
