import json
from dataclasses import replace

import pytest

from bot.report.checks import check_runs
from bot.report.review import seen
from bot.tools import status as status_module
from bot.tools.branch import Branch
from bot.tools.checkout import Checkout
from bot.tools.status import status, wait
from rules.verdict import Gate, Severity, Verdict, Waiting
from tests.reviews import FORMAT, QA, SECOPS, finding, rejection, review

GREEN, REJECTED = review(FORMAT, QA, SECOPS), review(FORMAT, rejection())


@pytest.fixture
def pull(clone):
    clone.push()
    return clone.hosted.open_pull("coupons", "fix(cart): keep coupons")


@pytest.fixture
def post(clone, pull, github):
    """Posts a review's overall check on the clone's head."""
    prgate_app = github.create_app()

    def post(shown, app=prgate_app, conclusion=None, **fields):
        head = clone.git("rev-parse", "HEAD")
        report = check_runs(replace(shown, **{"head": head, "number": pull.number, **fields}))[-1]
        output = {"title": report.title, "summary": report.summary, "text": report.text}
        state = {"conclusion": conclusion or report.conclusion} if report.conclusion else {"status": report.status}
        clone.hosted.checks.create(app, {"name": report.name, "head_sha": head, "output": output, **state})

    return post


@pytest.fixture
def meanwhile(monkeypatch):
    """What happens during each of `wait`'s pauses."""

    def schedule(*steps):
        remaining = list(steps)
        monkeypatch.setattr(status_module, "sleep", lambda seconds: remaining.pop(0)())

    return schedule


def test_a_rejection_comes_with_its_findings_and_next_action(clone, post, prgate):
    post(REJECTED)
    done = prgate("status", "--json", cwd=clone.path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["next_action"]) == (1, "awaiting_qa", "correct")
    assert result["verdicts"][1]["findings"][0]["path"] == "docs/rules/refunds.md"
    assert "2 corrections left" in result["message"]


@pytest.mark.parametrize(
    ("shown", "exit_status", "words"),
    [
        (GREEN, 0, "Approved."),
        (review(FORMAT, QA, Verdict(Gate.SECOPS, (finding(severity=Severity.SIGNOFF),))), 4, "1 sign-off open"),
        (review(FORMAT, rejection(), None, corrections=0), 1, "/gate unblock"),
        (review(FORMAT, Verdict(Gate.QA, error="No sandbox.")), 3, "No sandbox."),
        (review(FORMAT, waiting=Waiting("Needs ok-to-test.", needs_person=True)), 3, "Needs ok-to-test."),
        (replace(REJECTED, observe=True), 1, "only observes"),
    ],
)
def test_wait_ends_at_once_where_nothing_more_will_come(clone, post, meanwhile, shown, exit_status, words):
    post(shown)
    meanwhile()
    answer = wait(clone.path, 60)
    assert answer.status == exit_status
    assert words in answer.text


def test_an_unpushed_head_does_not_inherit_the_last_verdict(clone, post):
    post(GREEN)
    clone.commit({"more.py": ""})
    answer = wait(clone.path, 60)
    assert (answer.status, answer.details["next_action"]) == (3, "push")
    clone.push()
    assert "has not answered" in status(clone.path).text


def test_a_branch_with_no_pull_request_is_told_to_open_one(clone):
    clone.push()
    assert wait(clone.path, 60).details["next_action"] == "create_pr"


@pytest.mark.parametrize("fields", [{"head": "a" * 40}, {"conclusion": "failure"}])
def test_a_result_that_is_not_this_checks_own_is_not_believed(clone, post, fields):
    post(GREEN, **fields)
    answer = status(clone.path)
    assert (answer.status, answer.details["green"]) == (3, False)


def test_another_apps_green_check_does_not_hide_a_rejection(clone, post, github):
    post(REJECTED)
    post(GREEN, app=github.create_app(name="other"))
    assert status(clone.path).status == 1


def test_a_result_from_before_an_edit_is_not_the_verdict(clone, pull, post):
    post(GREEN, seen=seen(Branch(Checkout.around(clone.path)).open_pulls()[0]))
    assert status(clone.path).status == 0
    pull.edit(title="stuff")
    assert status(clone.path).details["next_action"] == "wait"


def test_the_result_of_a_pull_request_that_shares_the_commit_is_called_so(clone, post):
    post(REJECTED, number=99)
    assert "result of #99" in status(clone.path).text


def test_wait_outlasts_silence_an_outage_a_running_gate_and_a_passing_error(clone, post, meanwhile, github):
    meanwhile(
        lambda: github.fail("GET", "check-runs", times=1),
        lambda: post(review(FORMAT)),
        lambda: post(review(FORMAT, Verdict(Gate.QA, error="A download failed.", retry=True))),
        lambda: post(GREEN),
    )
    assert wait(clone.path, 60).status == 0


def test_wait_gives_up_at_its_timeout(clone, post):
    post(review(FORMAT))
    answer = wait(clone.path, 0.2)
    assert (answer.status, answer.details["timed_out"]) == (3, True)
    assert "QA is still to answer" in answer.text
