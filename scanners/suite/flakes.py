"""The one re-run of a failing suite."""

from collections import Counter
from dataclasses import replace

from rules.qa.run import CaseResult, SuiteRun


def deserves_rerun(run: SuiteRun) -> bool:
    return run.stopped is None and bool(run.exit_code or run.failed)


def after_rerun(first: SuiteRun, second: SuiteRun) -> SuiteRun:
    """What two runs add up to. A failure is forgiven only where that very test ran again and passed."""
    if second.stopped or second.report != "ok":
        return first
    # Several tests may share one name, so they are counted.
    ran = Counter(_key(case) for case in first.cases if case.result != "skipped")
    passed = Counter(_key(case) for case in second.cases if case.result == "passed")
    failed_again = set(map(_key, second.failed))
    flaky = {key for key in map(_key, first.failed) if key not in failed_again and passed[key] >= ran[key]}
    dodged = set(map(_key, first.failed)) - flaky - failed_again
    listed = set(map(_key, second.cases)) - dodged
    return replace(
        first if dodged else second,
        cases=(*(c for c in second.cases if _key(c) in listed), *(c for c in first.cases if _key(c) not in listed)),
        flaky=tuple(dict.fromkeys(case.full_name for case in first.failed if _key(case) in flaky)),
    )


def _key(case: CaseResult) -> tuple[str | None, str, str]:
    return case.file, case.classname, case.name
