import json
import subprocess
import sys

import pytest

from bot.report.terminal import print_standing
from rules.sequence import standing_of
from rules.verdict import Gate, Severity, Verdict
from tests.reviews import FORMAT, QA, SECOPS, finding, rejection, review


def test_json_has_the_designed_shape(capsys):
    print_standing(review(FORMAT, rejection()).standing, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert (result["status"], result["next_action"], result["corrections_left"]) == ("awaiting_qa", "correct", 2)
    assert [(each["gate"], each["outcome"]) for each in result["verdicts"]] == [
        ("format", "approved"),
        ("qa", "changes_requested"),
    ]
    expected = {"rule": "qa/rule-without-test", "severity": "block", "path": "docs/rules/refunds.md", "line": 7}
    assert expected.items() <= result["verdicts"][1]["findings"][0].items()


@pytest.mark.parametrize(
    ("history", "last_line"),
    [
        ((FORMAT, QA, SECOPS), "Approved."),
        ((FORMAT, rejection()), "Changes requested: 1 problem to fix. 2 corrections left."),
        ((FORMAT, Verdict(Gate.QA, error="No sandbox.")), "No verdict: QA could not judge."),
        (
            (FORMAT, QA, Verdict(Gate.SECOPS, (finding(severity=Severity.SIGNOFF),))),
            "Approved, with 1 sign-off open for a person.",
        ),
    ],
)
def test_the_last_line_gives_the_result(capsys, history, last_line):
    print_standing(review(*history).standing, as_json=False)
    assert capsys.readouterr().out.splitlines()[-1] == last_line


@pytest.mark.parametrize("severity", Severity)
def test_the_log_is_shown_with_a_rejection_only(capsys, severity):
    verdict = Verdict(Gate.QA, (finding("A test failed.", severity, path="test_a.py"),), log="npm ERR!")
    print_standing(standing_of([verdict]), as_json=False)
    assert ("npm ERR!" in capsys.readouterr().out) == (severity is Severity.BLOCK)


def test_control_characters_are_spelt_out(capsys):
    steering = finding("a\x1b[2J\rb\u202e", path="c\nApproved.", excerpt="\udcff\x9b")
    print_standing(review(rejection(Gate.FORMAT, steering)).standing, as_json=False)
    shown = capsys.readouterr().out
    assert r"a\x1b[2J\rb\u202e" in shown
    assert r"\udcff\x9b" in shown
    assert "Approved." not in shown.splitlines()


def test_it_imports_nothing_heavy():
    script = "import sys, bot.report.terminal; print(*sorted({'rich', 'jinja2', 'pydantic'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-I", "-c", script], text=True).strip() == ""
