"""The facts of running a suite on one commit."""

from dataclasses import dataclass
from typing import Literal

from rules.qa.suite_policy import Suite

Result = Literal["passed", "failed", "skipped"]
ReportState = Literal["ok", "missing", "committed", "stale", "invalid"]
Limit = Literal["time", "memory", "processes", "disk", "output"]


@dataclass(frozen=True)
class CaseResult:
    """One `testcase` of a JUnit report. An `error` is failed; a disabled test and an expected failure are skipped."""

    name: str
    classname: str = ""
    file: str | None = None
    """As the report gives it: from the suite's `directory`, or from the repository's root."""
    result: Result = "passed"
    message: str = ""

    @property
    def identity(self) -> tuple[str | None, str, str]:
        """The same in every run of one commit."""
        return self.file, self.classname, self.name

    @property
    def full_name(self) -> str:
        return f"{self.classname}::{self.name}" if self.classname else self.name


@dataclass(frozen=True)
class SuiteRun:
    """Read `error`, `setup_failed` and `stopped` first: where one is set, the report says nothing."""

    exit_code: int | None = None
    """None where the command never ended by itself."""
    cases: tuple[CaseResult, ...] = ()
    log: str = ""
    """The end of the output, masked."""
    flaky: tuple[str, ...] = ()
    """The `full_name` of each test that failed and then passed on the one re-run. `cases` has it as passed."""
    report: ReportState = "ok"
    report_detail: str = ""
    """The path of a report that is not `ok`, and what is wrong with it."""
    stopped: Limit | None = None
    """The limit that cut the run off."""
    stopped_detail: str = ""
    """That limit's value, such as `600 seconds`."""
    setup_failed: bool = False
    """The set-up failed or was cut off, so the tests never started; `exit_code` and `log` are the set-up's."""
    setup_skipped: bool = False
    """A local run used the dependencies in the user's work tree instead."""
    error: str | None = None
    """A fault that is not the author's, such as a missing sandbox, and its cure."""
    retry: bool = False
    """Whether `error` may pass by itself."""

    @property
    def failed(self) -> tuple[CaseResult, ...]:
        return tuple(case for case in self.cases if case.result == "failed")

    @property
    def clean(self) -> bool:
        """Whether it exited 0 with a fresh report that holds no failure."""
        return self.exit_code == 0 and self.report == "ok" and not (self.error or self.stopped or self.failed)


@dataclass(frozen=True)
class SuiteResults:
    suite: Suite
    head: SuiteRun
    base: SuiteRun | None = None
    """None where there is nothing to compare with."""
