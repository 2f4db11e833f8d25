"""The QA gate: judges the suites' results, holds them against the base, and builds the matrix."""

from collections.abc import Sequence
from dataclasses import replace

from bot.gates.suites import Evidence
from rules.change import LinkedIssue
from rules.policy.model import Policy
from rules.qa.outcome import BASE_RED, is_readable, judge_run
from rules.qa.run import SuiteResults
from rules.verdict import Gate, Mask, Severity, Verdict
from rules.wording import counted
from scanners.git.change import Change
from scanners.matching.model import Matcher, ModelError

_NO_SUITE = "No suite ran: the policy has no `qa.command`, so the tests are unchecked."


def judge_qa(
    change: Change,
    policy: Policy,
    evidence: Evidence,
    *,
    issues: tuple[LinkedIssue, ...] = (),
    earlier: tuple[Verdict, ...] = (),
    matcher: Matcher | None = None,
    mask: Mask,
) -> Verdict:
    """`earlier` holds this pull request's earlier QA verdicts, oldest first."""
    qa, results = policy.qa, evidence.results
    has_suite = results or qa.all_suites or qa.source == "actions"
    on_suites = [remark for each in results for remark in _remarks(each)] if has_suite else [_NO_SUITE]
    remarks = (*on_suites, *evidence.remarks)
    verdict = Verdict(Gate.QA, evidence.findings, remarks=remarks, log=_log(results))
    if broken := next((run for each in results for run in (each.head, each.base) if run and run.error), None):
        return replace(verdict, error=broken.error, retry=broken.retry)
    if not (results or qa.rules or issues or any(each.matrix for each in earlier)):
        return verdict
    try:
        return _with_tests(verdict, change, policy, results, issues, earlier, matcher, mask)
    except ModelError as error:
        return replace(verdict, error=str(error), retry=error.retry)


def _with_tests(
    verdict: Verdict, change: Change, policy: Policy, results: Sequence[SuiteResults], issues: Sequence[LinkedIssue],
    earlier: Sequence[Verdict], matcher: Matcher | None, mask: Mask,
) -> Verdict:  # fmt: skip
    # Imported here, so that a check with no suite does not pay for them.
    from bot.gates.matrix import build_matrix
    from rules.qa.criteria import acceptance_criteria
    from rules.qa.harness import judge_harness
    from rules.qa.losses import judge_losses
    from rules.qa.rule_changes import judge_vanished_criteria
    from scanners.matching.survey import Survey

    # Earlier verdicts were stored masked, so criteria are compared masked.
    criteria = [replace(rule, text=mask(rule.text)) for issue in issues for rule in acceptance_criteria(issue)]
    survey = Survey(change, results, {name for each in earlier for name in each.failed_tests})
    failed = {case.full_name: trace for trace in survey.failed for case in trace.cases}
    matrix = build_matrix(change, policy.qa, results, survey, criteria, matcher=matcher, mask=mask)
    findings = (
        *(found for each in results for found in judge_run(each, failed, lambda: change.patch_id)),
        *judge_losses(survey.losses()),
        *matrix.findings,
        *judge_vanished_criteria(criteria, earlier),
        *(judge_harness(survey.edits, [each.suite for each in results]) if results else ()),
        *verdict.findings,
    )
    return replace(
        verdict,
        findings=tuple({found.id: found for found in findings}.values()),
        excused={found.rule for found in findings if found.severity is Severity.BLOCK} == {BASE_RED},
        remarks=(*verdict.remarks, *matrix.remarks),
        matrix=matrix.rows,
        failed_tests=survey.failed_tests,
    )


def _remarks(results: SuiteResults) -> list[str]:
    if not is_readable(results.head):
        return []
    suite = results.suite.subject
    seen = [case.result for case in results.head.cases]
    tally = ", ".join(
        f"{seen.count(result):,} {result}" for result in ("passed", "failed", "skipped") if result in seen
    )
    remarks = [f"{suite} reported {counted(len(seen), 'test')}: {tally}."]
    if not is_readable(results.base):
        remarks.append(
            f"{suite} has no result on the base, so tests that are newly skipped or left out went unchecked."
        )
    return remarks


def _log(results: Sequence[SuiteResults]) -> str:
    """The suites that need explaining come last, since a reader may be shown only the end."""
    logged = sorted((each for each in results if each.head.log), key=lambda each: not each.head.clean)
    return "\n\n".join(
        f"[{each.suite.name}]\n{each.head.log}" if len(results) > 1 else each.head.log for each in logged
    )
