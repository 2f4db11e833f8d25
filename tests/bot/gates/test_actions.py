from dataclasses import dataclass

import pytest

from bot.demo.github.workflows import WorkflowRun
from bot.gates.actions import find_run, gather_from_actions
from rules.qa.suite_policy import SuitesSection
from rules.verdict import Severity, Waiting
from scanners.git.change import Change
from scanners.git.repository import Repository
from tests.stand_in import client_of
from tests.suites import junit, results

CI = ".github/workflows/ci.yml"


def report(**cases):
    return {"junit": {"report.xml": junit(**cases)}}


@dataclass
class Shop:
    hosted: object
    client: object
    pull: object

    def tip(self):
        return self.hosted.git.branches()["main"]

    def run_on_base(self):
        return WorkflowRun(self.hosted, self.tip(), "main", name="CI", path=CI, event="push")

    def answer(self, waited=0, mask=str, **keys):
        qa = SuitesSection(**{"source": "actions", "workflow": "ci.yml", "artifacts": "junit*"} | keys)
        change = Change.between(Repository(self.hosted.git.path), self.tip(), self.pull.head_sha)
        run = find_run(self.client, change.head, qa)
        return gather_from_actions(self.client, change, qa, run, waited_seconds=waited, mask=mask)

    def head(self, **keys):
        return self.answer(**keys).results[0].head


@pytest.fixture
def shop(github):
    app, hosted = github.create_app(), github.create_repository("acme/shop")
    hosted.push("refunds", {"refunds.py": "LIMIT = 500\n"})
    client = client_of(app).repository(app.installation.id, "acme/shop")
    return Shop(hosted, client, hosted.open_pull("refunds", "feat: add refunds"))


def test_a_workflow_that_never_comes_is_an_error_after_the_wait(shop):
    shop.pull.run_workflow("ci.yml", path=".github/workflows/other.yml")
    shop.pull.run_workflow(event="pull_request_target")
    assert isinstance(shop.answer(waited=3599), Waiting)
    assert "did not start" in shop.answer(waited=3600).error


@pytest.mark.parametrize("workflow", ["ci.yml", CI, "ci"])
def test_the_latest_pull_request_run_is_taken_by_file_or_name(shop, workflow):
    shop.pull.run_workflow(artifacts=report(old="passed"))
    shop.pull.run_workflow(artifacts=report(new="passed"))
    shop.pull.run_workflow(event="push", artifacts=report(unmerged="passed"))
    assert results(shop.head(workflow=workflow)) == {"new": "passed"}


def test_a_run_that_needs_approval_waits_for_a_person(shop):
    shop.pull.run_workflow(conclusion="action_required")
    assert shop.answer().needs_person


@pytest.mark.parametrize("conclusion", ["skipped", "neutral", "cancelled"])
def test_a_run_that_proved_nothing_is_an_error(shop, conclusion):
    shop.pull.run_workflow(conclusion=conclusion)
    assert conclusion in shop.answer(artifacts=()).error


@pytest.mark.parametrize(("conclusion", "rules"), [("success", []), ("failure", ["qa/workflow-failed"])])
def test_without_artifacts_the_conclusion_is_taken_and_the_rest_is_unchecked(shop, conclusion, rules):
    shop.pull.run_workflow(conclusion=conclusion)
    evidence = shop.answer(artifacts=())
    assert [found.rule for found in evidence.findings] == rules
    assert "unchecked" in evidence.remarks[0]


def test_the_artifacts_of_a_build_matrix_are_merged_and_masked(shop):
    artifacts = {
        "junit-linux": {"out/a.xml": junit(a="passed", b="skipped", c="passed"), "coverage.xml": "<coverage/>"},
        "junit-mac": {"a.xml": junit(a="skipped", b="skipped", c="failed")},
        "other": {"a.xml": junit(d="failed")},
    }
    shop.pull.run_workflow(conclusion="failure", artifacts=artifacts)
    head = shop.head(mask=lambda text: text.replace("broke", "***"))
    assert (head.exit_code, results(head)) == (1, {"a": "passed", "b": "skipped", "c": "failed"})
    assert head.failed[0].message == "it ***"


@pytest.mark.parametrize(
    ("artifacts", "state"),
    [
        ({}, "missing"),
        ({"junit": {"log.txt": ""}}, "missing"),
        ({"junit": b"no zip"}, "invalid"),
        ({"junit": {"a.xml": junit(a="passed"), "b.xml": "<testsuite>"}}, "invalid"),
        (report(kept="passed"), "committed"),
    ],
)
def test_a_green_run_with_no_true_report_is_not_clean(shop, artifacts, state):
    shop.hosted.push("refunds", {"old.xml": junit(kept="passed")})
    shop.pull.run_workflow(artifacts=artifacts)
    assert shop.head().report == state


def test_an_artifact_is_not_unzipped_past_the_limit(shop, monkeypatch):
    monkeypatch.setattr("scanners.suite.artifacts.MAX_REPORT_MB", 1)
    shop.pull.run_workflow(artifacts={"junit": {"a.xml": " " * 2**21}})
    assert "over 1 MB" in shop.head().report_detail


def test_a_rerun_is_judged_by_its_new_artifacts(shop):
    run = shop.pull.run_workflow(conclusion="failure", artifacts=report(a="failed"))
    run.rerun(failed_jobs_only=True)
    assert isinstance(shop.answer(waited=10**6), Waiting)
    run.finish("success", report(a="passed"))
    assert shop.head().clean


def test_the_base_is_the_one_that_the_merge_was_tested_with(shop):
    shop.run_on_base().finish("success", report(merge_base="passed"))
    shop.hosted.push("main", {"one": ""})
    tested = shop.run_on_base()
    shop.hosted.push("refunds", {"refunds.py": "LIMIT = 600\n"})
    shop.pull.run_workflow(artifacts=report(a="passed"))
    shop.hosted.push("main", {"two": ""})
    shop.run_on_base().finish("success", report(later="passed"))
    assert "on the base" in shop.answer().reason
    assert shop.answer(waited=3600).results[0].base is None
    tested.finish("success", report(tested="passed"))
    assert results(shop.answer().results[0].base) == {"tested": "passed"}


def test_for_a_fork_the_base_is_the_tip_when_the_run_started(shop):
    shop.hosted.fork("guest").push("fix", {"a": "1"})
    shop.pull = shop.hosted.open_pull("guest:fix", "fix: a", author="guest")
    shop.run_on_base().finish("success", report(before="passed"))
    shop.hosted.push("main", {"one": ""})
    shop.run_on_base().finish("success", report(after="passed"))
    run = shop.pull.run_workflow(artifacts=report(a="passed"))
    assert results(shop.answer().results[0].base) == {"after": "passed"}
    run.started_at = "2020-01-01T00:00:00Z"
    assert results(shop.answer().results[0].base) == {"before": "passed"}


def test_expired_artifacts_are_an_error_on_the_head_and_a_remark_on_the_base(shop):
    base = shop.run_on_base()
    base.finish("success", report(a="passed"))
    head = shop.pull.run_workflow(artifacts=report(a="passed"))
    base.artifacts[0].expired = True
    assert "No artifacts" in shop.answer().remarks[-1]
    head.artifacts[0].expired = True
    assert "expired" in shop.answer().error


def test_each_edit_of_a_workflow_needs_its_own_signoff(shop):
    found = []
    for text in ("run: pytest", "run: true"):
        shop.hosted.push("refunds", {CI: text})
        shop.pull.run_workflow()
        found += shop.answer(artifacts=()).findings
    assert [(each.severity, each.path) for each in found] == [(Severity.SIGNOFF, CI)] * 2
    assert found[0].id != found[1].id
