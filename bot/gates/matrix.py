"""Gathers the rules at stake and their tests, and asks for the matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rules.globs import matches
from rules.qa.advice import Likeness
from rules.qa.business_rule import BusinessRule
from rules.qa.findings import finding, named
from rules.qa.ids import Ids
from rules.qa.matrix import Advice, Entry, Rules, changed_rules, entries, judge_matrix, judge_rule_files
from rules.qa.policy import QaPolicy
from rules.qa.run import SuiteResults
from rules.qa.suite_policy import Suite
from rules.qa.trace import claims
from rules.verdict import Coverage, Finding, Mask, MatrixRow, Severity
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
    touched = {path: file for file in change.files for path in file.paths if matches(path, qa.rules)}
    if not (touched or criteria or (qa.rules and survey.cases)):
        return Matrix()
    before, unknown_before = read_rules(change.repository, change.merge_base, qa.rules)
    after, unknown = read_rules(change.repository, change.head, qa.rules)
    paths = [path for file in change.files for path in file.paths]
    idle = [suite for suite in qa.all_suites if not suite.is_touched(paths)]
    # With every suite idle, a push that adds the missing test would run one.
    provable = bool(survey.cases) or 0 < len(idle) == len(qa.all_suites)
    changed = changed_rules(before, after)
    matrix = _entries(changed, before, after, criteria, survey) if provable else entries(changed, criteria, (), {}, {})
    remarks = [f"The rules in {error}, so they went unchecked." for error in unknown if error.path not in touched]
    if qa.rules and not (after or before or unknown or unknown_before):
        remarks.append(f"No business rule was found in {named(qa.rules)}. Write one as `- BR-1: Its text.`")
    clean = bool(survey.cases) and all(each.head.clean for each in results)
    if matcher and clean and (asked := [entry.rule for entry in matrix if entry.is_unclaimed]):
        catalogue = Catalogue(survey.head.of_cases(lambda *_: True), mask, clean=clean)
        matrix = _with_matches(matrix, matcher.match(asked[:MAX_RULES_FOR_MODEL], catalogue), catalogue)
        if len(asked) > MAX_RULES_FOR_MODEL:
            remarks.append(f"The model was asked about the first {MAX_RULES_FOR_MODEL} of {len(asked):,} rules.")
    if unread := [t.name for e in matrix for t in (*e.tests, *e.matched) if not t.source and t.result == "passed"]:
        tests = counted(len(unread), "test")
        remarks.append(f"Assertions went unchecked in {tests} whose source was not read: {named(unread)}.")
    unreadable = [
        finding(
            "rules-unreadable", Severity.BLOCK, f"{error}, so its rules are not known.",
            "Save it as UTF-8 Markdown, in several files if it is large.",
            accepted=[blob.oid for blob in [touched[error.path].new] if blob], path=error.path,
        )
        for error in unknown
        if error.path in touched
    ]  # fmt: skip
    proof = _Proof(survey, idle, provable)
    findings = (*unreadable, *judge_rule_files(before, after), *judge_matrix(matrix, qa, proof.possible, proof.advice))
    return Matrix(tuple(entry.row for entry in matrix), findings, tuple(remarks))


def _entries(
    changed: Sequence[BusinessRule], before: Rules, after: Rules, criteria: Sequence[BusinessRule], survey: Survey
) -> list[Entry]:
    ids = Ids(rule.id for rules in (*before.values(), *after.values(), criteria) for rule in rules)
    new = {rule.key for rule in (*changed, *criteria)}
    was, now = claims(survey.before, ids), claims(survey.after, ids)
    # A rule can be worse off only if it no longer has a passing test among those that the change touches.
    shaken = {key for key in was if all(trace.result != "passed" for trace in now.get(key, ()))}
    shaken = (set(after) if survey.weakens_a_helper else shaken | set(claims(survey.failed, ids))) & set(after) - new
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
    idle: Sequence[Suite]
    """The suites that the change does not touch."""
    provable: bool

    def possible(self, entry: Entry) -> bool:
        unrun = [trace.path for trace in entry.tests if trace.path and not trace.cases]
        in_idle_suite = any(not self.survey.was_run(p) and any(suite.covers(p) for suite in self.idle) for p in unrun)
        return self.provable and (entry.coverage is Coverage.FAILING or not in_idle_suite)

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
