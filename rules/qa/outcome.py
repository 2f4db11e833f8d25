"""Judges a suite's run: whether it can be believed, and whether it passed."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from rules.qa.findings import MAX_LISTED, finding, listed, named
from rules.qa.run import CaseResult, SuiteResults, SuiteRun
from rules.qa.trace import Trace
from rules.verdict import Finding, Severity
from rules.wording import counted

BASE_RED = "qa/base-red"
_BASE_FIX = "Fix the base branch and update this one, or ask a maintainer to waive this. It costs no correction."
_REPORT_FAULTS = {
    "missing": ("wrote no JUnit report", "Make the command run to its end and write the report that `junit` names."),
    "committed": ("has its JUnit report in git", "Remove the report from git and ignore it; only a fresh one counts."),
    "stale": ("did not write its JUnit report in this run", "Make the command write a fresh report each time."),
    "invalid": ("wrote a JUnit report that cannot be read", "Make the command write well-formed JUnit XML."),
}


class _Fault(NamedTuple):
    """What is wrong with a run as a whole."""

    name: str
    seen: str
    fix: str


def is_readable(run: SuiteRun | None) -> bool:
    """Whether its report is a true list of what ran."""
    return bool(run and run.cases and run.report == "ok" and not (run.error or run.setup_failed or run.stopped))


def judge_run(results: SuiteResults, traces: Mapping[str, Trace], patch: Callable[[], str]) -> Iterator[Finding]:
    """`traces` has the failed tests by full name. `patch` names the change, which a waived run accepts as a whole."""
    if fault := _fault(results.head):
        if _is_shared(fault, results.base):
            fault = _Fault("base-red", f"{fault.seen} The base is red in the same way.", _BASE_FIX)
        accepted = (results.suite.name, fault.seen, patch())
        yield finding(fault.name, Severity.BLOCK, f"{results.suite.subject} {fault.seen}", fault.fix, accepted=accepted)
    yield from _failures(results, traces)
    if flaky := results.head.flaky:
        message = f"{counted(len(flaky), 'test')} failed, then passed on a second run: {named(flaky)}."
        yield finding("flaky-test", Severity.NOTE, message, "Find what makes the result vary.", accepted=flaky)


def _is_shared(fault: _Fault, base: SuiteRun | None) -> bool:
    """The change itself can add a first test or remove a committed report, so the base is no excuse for those."""
    if base is None or base.error or base.report == "committed" or fault.name == "no-tests":
        return False
    return _fault(base) == fault


def _fault(run: SuiteRun) -> _Fault | None:
    limit = f"the limit on {run.stopped}" + (f" ({run.stopped_detail})" if run.stopped_detail else "")
    if run.setup_failed:
        how = f"was stopped at {limit}" if run.stopped else f"exited with status {run.exit_code}"
        return _Fault(
            "setup-failed", f"never started: its set-up {how}.", "Read the end of the log, and fix the set-up."
        )
    if run.stopped:
        return _Fault(
            "suite-stopped", f"was stopped at {limit}.", "Find the test that hangs or grows; the log may show it."
        )
    if run.report != "ok":
        seen, fix = _REPORT_FAULTS[run.report]
        detail = f": {run.report_detail.rstrip('.')}" if run.report_detail else ""
        return _Fault(f"report-{run.report}", f"exited with status {run.exit_code} and {seen}{detail}.", fix)
    if all(case.result == "skipped" for case in run.cases):
        seen = f"executed no test ({len(run.cases):,} skipped)." if run.cases else "executed no test."
        return _Fault("no-tests", seen, "Make the command run the tests. A skipped test proves nothing.")
    if run.exit_code != 0 and not run.failed:
        seen = f"exited with status {run.exit_code}, though no test in its report failed."
        return _Fault("suite-failed", seen, "Read the end of the log, and fix what made the command fail.")
    return None


def _failures(results: SuiteResults, traces: Mapping[str, Trace]) -> Iterator[Finding]:
    failed = {case.full_name: case for case in results.head.failed}
    on_base = {case.full_name for case in results.base.failed} if results.base else set()
    new = [case for name, case in failed.items() if name not in on_base]
    old = [case for name, case in failed.items() if name in on_base]

    def accepted(*cases: CaseResult) -> list[str]:
        bodies = (traces[case.full_name].body if case.full_name in traces else "" for case in cases)
        return [f"{results.suite.name} {case.full_name} {body}" for case, body in zip(cases, bodies, strict=True)]

    fix = "Fix the code, or the test if it is wrong. Skipping or deleting it is not a fix."
    for case in new[:MAX_LISTED]:
        trace = traces.get(case.full_name, Trace(None))
        yield finding(
            "test-failed", Severity.BLOCK, f"`{case.full_name}` failed.", fix,
            accepted=accepted(case), path=trace.path, line=trace.line, excerpt=case.message or None,
        )  # fmt: skip
    if rest := new[MAX_LISTED:]:
        message = f"{counted(len(rest), 'more test')} failed."
        yield finding("test-failed", Severity.BLOCK, message, fix, accepted=accepted(*rest), excerpt=_summary(rest))
    if old:
        names = named([case.full_name for case in old])
        message = f"The base is red: {counted(len(old), 'test')} failed there as well as here: {names}."
        yield finding("base-red", Severity.BLOCK, message, _BASE_FIX, accepted=accepted(*old), excerpt=_summary(old))


def _summary(cases: list[CaseResult]) -> str:
    return listed([": ".join((case.full_name, *case.message.strip().splitlines()[:1])) for case in cases])
