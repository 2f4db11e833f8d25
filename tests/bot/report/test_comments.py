import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.commands.dispatch import COMMANDS
from bot.commands.parse import commands_in
from bot.report import comments
from bot.report.checks import check_runs, queue_check
from bot.report.inert import GAP
from rules.events import SecretsSeen, Waived
from rules.verdict import ChecklistItem, Coverage, Gate, MatrixRow, MatrixTest, Severity, Verdict, Waiting
from tests.reviews import FORMAT, HEAD, QA, SECOPS, finding, rejection, review

MARKER_BYTES = 200
PAGE = "https://gate.example/acme/shop/12"
html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def test_the_summary_opens_with_the_stepper_and_says_what_where_and_how():
    summary = comments.summary_comment(review(FORMAT, rejection()))
    assert summary.splitlines()[0] == "### 👉 **dev** → ✅ format → ❌ QA → ⚪ SecOps → ⚪ you"
    for part in ("BR-4 has no test.", "`docs/rules/refunds.md:7`", "**Fix:** Add a test that names it."):
        assert part in summary


def test_an_upheld_approval_shows_as_a_confirmation():
    summary = comments.summary_comment(review(FORMAT, QA, rejection(Gate.SECOPS), FORMAT, QA, SECOPS))
    assert f"QA: approval confirmed on `{HEAD[:7]}`" in summary
    assert "SecOps: approved" in summary


def test_an_open_signoff_gives_the_line_that_waives_it_and_a_waived_one_shows_as_waived():
    rotate = finding("A key is in the history.", Severity.SIGNOFF)
    history = (FORMAT, QA, Verdict(Gate.SECOPS, (rotate,)))
    assert f"`/gate waive {rotate.id} REASON`" in comments.summary_comment(review(*history))
    assert f"`/gate waive {rotate.id} REASON`" in comments.status_reply(review(*history))
    after = comments.summary_comment(review(*history, Waived((rotate.id,), "lead", "rotated")))
    assert "1 waived finding" in after
    assert "/gate waive" not in after


def test_the_summary_shows_the_matrix_the_checklist_and_the_remarks():
    row = MatrixRow("BR-4", "A refund needs a manager.", Coverage.FAILING, (MatrixTest("test_br_4", "failed"),))
    qa = Verdict(Gate.QA, matrix=(row,), remarks=("41 tests ran.",))
    secops = Verdict(Gate.SECOPS, checklist=(ChecklistItem("Tokens expire", "adr/tokens.md", True),))
    page = html(comments.summary_comment(review(FORMAT, qa, secops)))
    for part in ("<td><code>test_br_4</code> (failed)</td>", "41 tests ran.", "[ ] Tokens expire", "0 of 1 covered"):
        assert part in page


def test_a_rejection_tells_an_agent_all_it_needs():
    text = comments.rejection_comment(review(FORMAT, rejection(), mention="@claude"))
    assert text.startswith("@claude ")
    for part in ("BR-4 has no test.", "Add a test", "same branch, `refunds`", "Corrections left: **2**"):
        assert part in text
    assert not re.search("force|rebase|amend|<!--", text)


def test_the_last_correction_is_called_the_last():
    assert "another rejection by QA blocks" in comments.rejection_comment(review(FORMAT, rejection(), corrections=1))


@pytest.mark.parametrize("fields", [{"draft": True}, {"corrections": 0}])
def test_a_draft_or_a_blocked_pull_request_mentions_nobody(fields):
    text = comments.rejection_comment(review(FORMAT, rejection(), mention="@claude", **fields))
    assert "BR-4 has no test." in text
    assert "@" not in text


def test_a_block_is_explained_even_after_a_push_that_nothing_judged():
    blocked = review(FORMAT, rejection(), None, corrections=0)
    assert "`/gate unblock`" in comments.rejection_comment(blocked)
    assert "`/gate unblock`" in comments.status_reply(blocked)


def test_an_early_secret_asks_for_rotation_now():
    seen = review(rejection(Gate.FORMAT), SecretsSeen((finding("A token.", path="settings.py"),), "1", HEAD))
    for text in (comments.secret_comment(seen), comments.summary_comment(seen)):
        assert "Rotate this secret now" in text
        assert "`settings.py`" in text


def test_the_issue_comment_gives_the_rules_until_all_is_well():
    assert "Titles are in English." in comments.issue_comment([finding()], ["Titles are in English."])
    assert "follows the repository's format now" in comments.issue_comment([], ["Titles are in English."])


def test_the_help_lists_each_command_and_runs_none():
    names = re.findall(r"^\| `/gate ([\w-]+)", comments.help_reply(tuple(COMMANDS.values())), re.MULTILINE)
    assert names == ["help", "status", "recheck", "retitle", "waive", "unblock", "ok-to-test"]
    assert commands_in(comments.help_reply(tuple(COMMANDS.values()))) == ()


@pytest.mark.parametrize("write", [comments.summary_comment, comments.rejection_comment, comments.status_reply])
def test_a_long_comment_fits_in_bytes_and_counts_what_it_leaves_out(write):
    findings = [finding(f"Проблема {number}. " + "я" * 700, excerpt="ю" * 1400) for number in range(60)]
    text = write(review(FORMAT, rejection(Gate.QA, *findings), page_url=PAGE))
    assert 50_000 < len(text.encode()) <= 65_535 - MARKER_BYTES
    assert f"Left out: {60 - text.count('Проблема')} more findings.* [See them all]({PAGE})" in text


@pytest.mark.parametrize("write", [comments.summary_comment, comments.rejection_comment])
def test_a_rejection_shows_the_end_of_the_log(write):
    log = "first line\n" + "я" * 900_000 + "\n```\n@someone's last line\n"
    page = html(write(review(FORMAT, rejection(Gate.QA, finding(), log=log))))
    assert "s last line\n</code></pre>" in page
    assert "first line" not in page and "@someone" not in page


def test_a_log_with_a_fence_in_it_stays_in_its_fence():
    page = html(comments.summary_comment(review(FORMAT, rejection(Gate.QA, finding(excerpt="one\n```\ntwo")))))
    assert ">one\n```\ntwo\n</code></pre>" in page


def everything_that_quotes(text):
    def quoting(severity, kind):
        return finding(kind + text, severity, fix=text, path=text, excerpt=text, suggestion=text)

    findings = (finding(text), *(quoting(severity, severity.value) for severity in Severity))
    accepted = quoting(Severity.BLOCK, "waived")
    row = MatrixRow(text, text, Coverage.COVERED, (MatrixTest(text, "passed", model_reason=text),))
    lists = {"remarks": (text,), "matrix": (row,), "checklist": (ChecklistItem(text, text, True),)}
    events = (Waived((accepted.id,), "lead", text), SecretsSeen(findings[:1], "1", HEAD))
    rejected = review(FORMAT, *events, rejection(Gate.QA, *findings, accepted, **lists), branch=text)
    return [
        comments.summary_comment(rejected),
        comments.rejection_comment(rejected),
        comments.secret_comment(rejected),
        comments.status_reply(review(FORMAT, Verdict(Gate.QA, error=text))),
        comments.summary_comment(review(FORMAT, waiting=Waiting(text, needs_person=True))),
        comments.issue_comment(findings, [text]),
        comments.refusal_reply(text),
        queue_check(HEAD, "failure", text, [text], findings).summary,
        check_runs(rejected)[-1].text,
    ]


def structure(markdown):
    return [tag for tag in re.findall(r"</?\w+", html(markdown)) if tag not in ("<code", "</code", "<br")]


PLAIN = [structure(markdown) for markdown in everything_that_quotes("plain")]
PIECES = [
    *"`|\\*_~<>[]()!#-+=:&$/ \t\n\r\0\x1b\u2028\ud800я😀a1.",
    *("```", "`" * 300, "~~~", "\n\n", "    ", "---", "1. ", "</details>", "<img src=x>", "<!-- prgate -->", "&#64;"),
    *("@claude", "[a](b)", "![a](b)", "https://a.example", "www.a.example", "#12", ":octocat:", "\n/gate unblock"),
]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.booleans())
@example("@a <\n" * 20_000, False)
@example("\x1b😀" * 20_000, True)
@example("a\\|b `c\\|d`", True)
def test_quoted_text_changes_no_structure_and_does_nothing(text, leads):
    quoted = text + "x" if leads else "x" + text
    for markdown, plain in zip(everything_that_quotes(quoted), PLAIN, strict=True):
        assert len(markdown.encode()) <= 65_535 - MARKER_BYTES
        assert len(text) > 5000 or structure(markdown) == plain
        assert not re.search(r"@\w|<!--|^\s*/gate|`{80}|[\0\x1b]", markdown, re.MULTILINE)
        assert commands_in(markdown) == ()
        outside_code = re.sub(r"(?s)<code.*?</code>", " ", html(markdown))
        assert not re.search(r"@|://|www\.|#\d|:octocat:", outside_code)


@pytest.mark.parametrize("text", ["a_b *c* [d] <e> ~f~ $g$ \\h &amp;", "- 1. # x", "2) __init__.py"])
def test_prose_shows_as_it_was_written(text):
    shown = html(comments.issue_comment([finding(text)], [])).replace(GAP, "")
    assert "<p>" + text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") + "</p>" in shown
