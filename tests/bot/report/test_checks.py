from dataclasses import replace
from itertools import permutations

import pytest

from bot.report.checks import MAX_ANNOTATIONS, check_runs, queue_check
from bot.report.posted import read_result
from bot.report.result import result_json
from bot.report.review import steps, worst
from rules.events import Waived
from rules.verdict import Coverage, Gate, MatrixRow, MatrixTest, Severity, Verdict, Waiting
from tests.reviews import FORMAT, HEAD, QA, SECOPS, finding, rejection, review

SIGNOFF = finding("A key is in the history.", Severity.SIGNOFF, path="settings.py")
REVIEWS = {
    "green": review(FORMAT, QA, SECOPS),
    "sign-off": review(FORMAT, QA, Verdict(Gate.SECOPS, (SIGNOFF,))),
    "new": review(),
    "testing": review(FORMAT, waiting=Waiting("The suite runs.")),
    "fork": review(FORMAT, waiting=Waiting("Comment `/gate ok-to-test`.", needs_person=True)),
    "error": review(FORMAT, Verdict(Gate.QA, error="No sandbox.")),
    "bad title": review(rejection(Gate.FORMAT)),
    "blocked": review(FORMAT, rejection(), corrections=0),
    "blocked, then pushed": review(FORMAT, rejection(), None, corrections=0),
    "waived": review(FORMAT, QA, Verdict(Gate.SECOPS, (SIGNOFF,)), Waived((SIGNOFF.id,), "lead", "rotated")),
}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("green", "success success success success"),
        ("waived", "success success success success"),
        ("sign-off", "success success action_required action_required"),
        ("new", "in_progress queued queued in_progress"),
        ("testing", "success in_progress queued in_progress"),
        ("fork", "success action_required cancelled action_required"),
        ("error", "success failure cancelled failure"),
        ("bad title", "failure cancelled cancelled failure"),
        ("blocked", "success action_required cancelled action_required"),
        ("blocked, then pushed", "cancelled action_required cancelled action_required"),
    ],
)
def test_only_an_earned_approval_passes(case, expected):
    reports = check_runs(REVIEWS[case])
    assert [report.name for report in reports] == ["prgate / format", "prgate / qa", "prgate / secops", "prgate"]
    assert [report.conclusion or report.status for report in reports] == expected.split()
    assert all(report.title and report.summary.strip() for report in reports)


def test_a_gates_report_does_not_change_while_later_gates_run():
    assert len({check_runs(REVIEWS[case])[0] for case in ("testing", "error", "blocked", "sign-off", "green")}) == 1


def test_observing_uses_other_names_and_fails_nothing():
    reports = check_runs(replace(REVIEWS["bad title"], observe=True))
    assert (reports[0].name, reports[-1].name) == ("prgate (observe) / format", "prgate (observe)")
    assert {report.conclusion for report in reports} == {"neutral"}
    assert reports[-1].title == "Would not pass. format: changes requested, 1 problem to fix"


def test_unwaived_findings_with_a_path_are_annotated_the_most_urgent_first():
    notes = [finding(f"Note {number}", Severity.NOTE, path="a.py", line=number) for number in range(400)]
    block, accepted = finding("Stop.", path="b.py"), finding("Accepted.", path="c.py")
    history = (Waived((accepted.id,), "lead", "fine"), rejection(Gate.QA, *notes, accepted, finding("Nowhere."), block))
    first, *others = check_runs(review(FORMAT, *history))[1].annotations
    assert (first.path, first.start_line, first.annotation_level) == ("b.py", 1, "failure")
    assert len(others) == MAX_ANNOTATIONS - 1
    assert {(each.path, each.annotation_level) for each in others} == {("a.py", "notice")}


@pytest.mark.parametrize("case", REVIEWS)
def test_the_result_is_read_back_from_the_overall_check(case):
    posted = read_result(check_runs(REVIEWS[case])[-1].text)
    assert (posted.pull_request, posted.head, posted.waiting) == (12, HEAD, REVIEWS[case].waiting)
    assert result_json(posted.standing) == result_json(REVIEWS[case].standing)


def test_text_comes_back_exactly():
    row = MatrixRow("BR-4", "Возврат", Coverage.UNCOVERED, (MatrixTest("test_a", "skipped"),))
    verdict = rejection(Gate.QA, finding("@types/node\n```\n<!-- я -->"), matrix=(row,))
    assert read_result(check_runs(review(FORMAT, verdict))[-1].text).standing.current.verdict == verdict


def test_a_long_result_drops_whole_findings_and_says_how_many():
    notes = [finding(f"Заметка {number} " + "я" * 300, Severity.NOTE) for number in range(400)]
    overall = check_runs(review(FORMAT, QA, Verdict(Gate.SECOPS, (*notes, SIGNOFF))))[-1]
    assert max(len(overall.text.encode()), len(overall.summary.encode())) <= 65_535
    posted = read_result(overall.text)
    kept = posted.standing.gates[-1].verdict.findings
    assert kept == (SIGNOFF, *notes[: 400 - posted.omitted_findings])
    assert len(kept) > 20
    assert not posted.standing.green


@pytest.mark.parametrize("text", ["", "```json\n{\n```", "```json\n[]\n```", '```json\n{"status": "x"}\n```'])
def test_other_text_is_no_result(text):
    assert read_result(text) is None


def test_pull_requests_that_share_a_commit_show_the_worst_result():
    order = ["blocked", "bad title", "error", "fork", "new", "testing", "sign-off", "green"]
    for one, other in permutations(order, 2):
        assert worst([REVIEWS[one], REVIEWS[other]]) is REVIEWS[min(one, other, key=order.index)]


@pytest.mark.parametrize(
    ("case", "turn"), [("bad title", "dev"), ("testing", "QA"), ("error", "QA"), ("blocked", "you"), ("green", "you")]
)
def test_the_stepper_points_at_one_step(case, turn):
    stepper = steps(REVIEWS[case].standing)
    assert [step.label for step in stepper] == ["dev", "format", "QA", "SecOps", "you"]
    assert [step.label for step in stepper if step.current] == [turn]


def test_a_merge_group_reports_under_the_required_name():
    failed = queue_check(HEAD, "failure", "The suite fails", ["#12 is green."], [finding(path="a.py")])
    assert (failed.name, failed.status, failed.conclusion, len(failed.annotations)) == (
        "prgate", "completed", "failure", 1,
    )  # fmt: skip
    assert "BR-4 has no test." in failed.summary
    assert queue_check(HEAD, None, "Testing").status == "in_progress"
