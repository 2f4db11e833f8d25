"""Small suites for tests, and a way to run one."""

import shlex

from rules.qa.suite_policy import Suite
from scanners.suite.run import run_suite
from scanners.suite.toolchains import PYTHON

RESULTS = {"passed": "", "failed": '<failure message="it broke"/>', "skipped": "<skipped/>"}


def junit(**results):
    cases = "".join(f'<testcase classname="shop" name="{n}">{RESULTS[r]}</testcase>' for n, r in results.items())
    return f"<testsuite>{cases}</testsuite>"


def reporting(**results):
    """A shell command that writes these results to report.xml, and exits as a test runner would."""
    return f"echo '{junit(**results)}' > report.xml; exit {int('failed' in results.values())}"


PASSING = reporting(test_total="passed")


def python(code):
    return f"{PYTHON} -I -S -c {shlex.quote(code)}"


def run_in(work_tree, runner, command=PASSING, *, scope="shop", mask=str, needed=lambda: True, fresh=False, **keys):
    suite = Suite(command=command, **{"junit": "report.xml"} | keys)
    folder = work_tree.path.parent / "suites"
    return run_suite(
        work_tree.repository,
        "HEAD",
        suite,
        runner,
        folder=folder,
        scope=scope,
        mask=mask,
        still_needed=needed,
        fresh=fresh,
    )


def results(run):
    return {case.name: case.result for case in run.cases}
