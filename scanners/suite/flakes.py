"""The one re-run of a failing suite."""

from collections import Counter
from dataclasses import replace

from rules.qa.run import SuiteRun
from scanners.suite.runner import TREE

_EXPECTED_OUTPUT = ("*snap*", "*golden*", "*baseline*", "*expected*", "*/testdata/*", "*/test_*/*", "*_test/*")
_IS_EXPECTED_OUTPUT = " -o ".join(f"-ipath '{pattern}'" for pattern in _EXPECTED_OUTPUT)
BEFORE_RERUN = f"chmod -R u+rwX . && find {TREE} -type f '(' {_IS_EXPECTED_OUTPUT} ')' -delete"
"""A snapshot test that has no file to compare with writes one and fails. It must not pass against that file."""


def deserves_rerun(run: SuiteRun) -> bool:
    return run.stopped is None and bool(run.exit_code or run.failed)


def after_rerun(first: SuiteRun, second: SuiteRun) -> SuiteRun:
    """What two runs add up to. A failure is forgiven only where that very test ran again and passed."""
    if second.stopped or second.report != "ok":
        return first
    # Several tests may share one name, so they are counted.
    ran = Counter(case.identity for case in first.cases if case.result != "skipped")
    passed = Counter(case.identity for case in second.cases if case.result == "passed")
    failed_once = {case.identity for case in first.failed} - {case.identity for case in second.failed}
    dodged = {test for test in failed_once if passed[test] < ran[test]}
    flaky, rerun = failed_once - dodged, {case.identity for case in second.cases} - dodged
    return replace(
        first if dodged else second,
        cases=(
            *(case for case in second.cases if case.identity in rerun),
            *(case for case in first.cases if case.identity not in rerun),
        ),
        flaky=tuple(dict.fromkeys(case.full_name for case in first.failed if case.identity in flaky)),
    )
