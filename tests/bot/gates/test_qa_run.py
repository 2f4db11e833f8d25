"""What the gate makes of a suite's run."""

import subprocess
import sys

import pytest

from bot.gates.qa import judge_qa
from bot.gates.suites import Evidence
from rules.policy.load import load_policy
from rules.verdict import Outcome
from tests.qa_shop import Shop, report, seen, unmasked

A, B = "tests.test_cart::test_a", "tests.test_cart::test_b"
TESTS = "def test_a():\n    assert total(1) == 1\n\ndef test_b():\n    assert rate('eur') > 0\n"


@pytest.fixture
def shop(work_tree):
    return Shop(work_tree, {"tests/test_cart.py": TESTS}, rules=[]).push({"cart.py": "x = 1\n"})


def test_with_no_settings_it_says_that_no_suite_ran_and_runs_no_git(work_tree, monkeypatch):
    change = work_tree.change()
    monkeypatch.setattr(subprocess, "Popen", None)
    verdict = judge_qa(change, load_policy(None), Evidence(()), mask=unmasked)
    assert verdict.outcome() is Outcome.APPROVED
    assert verdict.remarks[0].startswith("No suite ran")


def test_importing_the_gate_loads_no_parser_and_no_model():
    code = "import sys, bot.gates.qa; print({'ast_grep_py', 'pydantic_ai', 'markdown_it'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-I", "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("head", "name"),
    [
        (report(report="missing"), "report-missing"),
        (report(A, B, report="committed"), "report-committed"),
        (report(A, B, report="stale"), "report-stale"),
        (report(report="invalid"), "report-invalid"),
        (report(), "no-tests"),
        (report(skipped=[A, B]), "no-tests"),
        (report(A, failed=[B], exit_code=0), "test-failed"),
        (report(A, B, exit_code=2), "suite-failed"),
        (report(A, B, exit_code=None, stopped="time"), "suite-stopped"),
        (report(exit_code=1, setup_failed=True), "setup-failed"),
    ],
)
def test_a_run_that_proves_nothing_is_rejected_at_the_authors_cost(shop, head, name):
    verdict = shop.judge(head, report(A, B))
    assert seen(verdict)[name] == "block"
    assert not verdict.excused


def test_a_clean_run_is_approved(shop):
    verdict = shop.judge(report(A, B), report(A, B))
    assert (verdict.findings, verdict.remarks) == ((), ("The suite reported 2 tests: 2 passed.",))
    assert verdict.log == "the log's end"


def test_a_failure_shows_its_place_its_message_and_the_log(shop):
    verdict = shop.judge(report(A, failed=[B]), report(A, B))
    (finding,) = verdict.findings
    assert (finding.path, finding.line, finding.excerpt) == ("tests/test_cart.py", 4, "boom")
    assert verdict.log == "the log's end"


def test_a_waiver_of_many_failures_covers_no_further_one(shop):
    names = [f"gen::case_{n:03}" for n in range(100)]
    first, second = (shop.judge(report(A, B, failed=names[:count]), report(A, B)) for count in (99, 100))
    assert len(first.findings) == 21
    assert second.outcome({finding.id for finding in first.findings}) is Outcome.CHANGES_REQUESTED


def test_a_waiver_of_a_missing_report_covers_no_later_edit(shop):
    (first,) = shop.judge(report(report="missing"), report(A, B)).findings
    (second,) = shop.push({"cart.py": "x = 2\n"}).judge(report(report="missing"), report(A, B)).findings
    assert first.id != second.id


def test_a_flake_is_a_note(shop):
    assert seen(shop.judge(report(A, B, flaky=(B,)), report(A, B))) == {"flaky-test": "note"}


def test_a_red_base_is_rejected_at_no_cost_and_can_be_waived(shop):
    verdict = shop.judge(report(A, failed=[B]), report(A, failed=[B]))
    assert (seen(verdict), verdict.excused) == ({"base-red": "block"}, True)
    assert verdict.outcome({verdict.findings[0].id}) is Outcome.APPROVED


def test_a_red_base_excuses_no_new_failure(shop):
    verdict = shop.judge(report(failed=[A, B]), report(A, failed=[B]))
    assert (seen(verdict), verdict.excused) == ({"test-failed": "block", "base-red": "block"}, False)


def test_a_set_up_that_fails_on_the_base_too_is_excused(shop):
    broken = report(exit_code=1, setup_failed=True)
    assert shop.judge(broken, broken).excused


@pytest.mark.parametrize("side", ["head", "base"])
def test_a_fault_of_the_server_is_an_error(shop, side):
    runs = {"head": report(A, B), "base": report(A, B)} | {side: report(error="No sandbox.", retry=True)}
    verdict = shop.judge(**runs)
    assert (verdict.outcome(), verdict.error, verdict.retry) == (Outcome.ERROR, "No sandbox.", True)
