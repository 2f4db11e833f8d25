"""A repository with a suite, for tests of the QA gate. The suite really runs, unless a test supplies its report."""

import json
import sys
from textwrap import dedent

from bot.gates.qa import judge_qa
from bot.gates.suites import Evidence, gather, local_results
from rules.policy.load import load_policy
from rules.qa.run import CaseResult, SuiteResults, SuiteRun

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q -p no:cacheprovider --junitxml=report.xml"


def unmasked(text):
    return text


def report(*passed, failed=(), skipped=(), **facts):
    """Each case is written `classname::name`."""
    cases = tuple(
        CaseResult(
            name.partition("::")[2], name.partition("::")[0], result=result, message="boom" * (result == "failed")
        )
        for result, names in (("passed", passed), ("failed", failed), ("skipped", skipped))
        for name in names
    )
    return SuiteRun(**{"exit_code": 1 if failed else 0, "cases": cases, "log": "the log's end"} | facts)


def seen(verdict):
    """Each finding's name and severity."""
    return {finding.rule.removeprefix("qa/"): finding.severity.value for finding in verdict.findings}


def results(verdict):
    """For each row, the results of its tests."""
    return {row.rule_id: sorted(test.result for test in row.tests) for row in verdict.matrix}


class Shop:
    def __init__(self, work_tree, files, **qa):
        self.tree = work_tree
        settings = {"rules": ["docs/*.md"]} | ({} if "suites" in qa else {"command": PYTEST, "junit": "report.xml"})
        self.policy = load_policy(json.dumps({"qa": settings | qa}))
        self.push(files)
        work_tree.branch()

    def push(self, files):
        self.tree.commit({path: dedent(text) if isinstance(text, str) else text for path, text in files.items()})
        return self

    def run(self, **options):
        change = self.tree.change()
        source = local_results(self.tree.repository, self.tree.path.parent / "cache", unmasked)
        return judge_qa(change, self.policy, gather(change, self.policy.qa, source), **{"mask": unmasked} | options)

    def judge(self, head, base=None, **options):
        evidence = Evidence((SuiteResults(self.policy.qa.all_suites[0], head, base),))
        return judge_qa(self.tree.change(), self.policy, evidence, **{"mask": unmasked} | options)
