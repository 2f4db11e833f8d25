import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.change import Description
from rules.format.gate import issue_findings, pull_findings
from rules.policy.load import load_policy

WHAT = "## What\nRanks by date.\n\n"
FORM = "### Context\n\nSearch is slow.\n\n### Task\n\n{}\n\n### Acceptance criteria\n\n- [ ] Under a second\n"


def messages(body, policy="format: {body: {headings: [What, '## Why']}}"):
    return [f.message for f in pull_findings(Description("fix(search): rank", body), load_policy(policy))]


@pytest.mark.parametrize(
    "heading",
    [
        "# Why",
        "#### why:",
        "##   WHY  ##",
        "## 🤔 Why",
        "## **Why**",
        "Why\n---",
        "<h2>Why</h2>",
        "## Why <!-- hint -->",
    ],
)
def test_whatever_renders_as_the_heading_counts(heading):
    assert messages(f"{WHAT}{heading}\nOld results came first.") == []


@pytest.mark.parametrize(
    "content",
    [
        "<!-- explain -->\n\nOld results came first.",
        "<!-- explain -->Old results came first.",
        "### Details\nOld results came first.",
        "![before](before.png)",
        '<img src="before.png">',
        "```\nlog\n```",
        "> log",
        "Closes #4",
        "- [ ] a task",
        "[report](https://example.invalid)",
    ],
)
def test_anything_that_a_reader_sees_is_content(content):
    assert messages(f"{WHAT}## Why\n{content}") == []


@pytest.mark.parametrize(
    "content",
    [
        "",
        "&nbsp;\u200b\u2800",
        "<br>",
        "\n---",
        "- \n- ",
        "- [ ]",
        "```\n```",
        "### Details",
        "## Notes\ntext",
        "[//]: # (hint)",
        '<p title="a>b"></p>',
        "[](https://example.invalid)",
        "<?hint?>",
        "- ...",
        "> [!NOTE]\n>",
        "<br>\n\nCloses #",
        "Fixes #(issue)",
    ],
)
def test_a_section_with_nothing_to_read_is_empty(content):
    assert messages(f"{WHAT}## Why\n{content}") == ["The section `## Why` is empty."]


def test_a_deeper_required_heading_lends_no_content_to_the_one_above():
    assert messages("# What\n## Why\nOld results came first.") == ["The section `## What` is empty."]


def test_an_untouched_template_is_told_that_its_text_is_hidden():
    found = messages("## What\n<!-- Say what. -->\n\n## Why\n<!-- Say why. -->\n")
    assert len(found) == 2 and all("hidden in a comment" in message for message in found)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("~~~md\n## Why\ntext\n~~~", "inside code"),
        ("    ## Why\n    text", "inside code"),
        ("<!--\n## Why\ntext\n-->", "hidden in a comment"),
        ("<div><!-- unclosed\n\nmore\n\n## Why\ntext", "missing"),
        ("##Why\ntext", "lacks the space"),
        ("**Why:**\ntext", "bold text"),
        ("## Wyh\ntext", "there is `Wyh`. Did you mean `## Why`?"),
        ("## Why: old results came first", "Did you mean `## Why`?"),
        ("## Why we need it\ntext", "Did you mean `## Why`?"),
    ],
)
def test_a_heading_that_does_not_render_is_missing_and_the_cause_is_named(written, cause):
    (message,) = messages(WHAT + written)
    assert message.startswith("The heading `## Why` is missing") and cause in message


@pytest.mark.parametrize("body", ["", None])
def test_no_body_lacks_every_heading_and_by_default_none_is_needed(body):
    assert messages(body) == ["The heading `## What` is missing.", "The heading `## Why` is missing."]
    assert messages(body, policy="") == []


def test_a_bom_and_windows_line_ends_make_no_difference():
    assert messages("\ufeff## What\r\nRanks.\r\n\r\n## Why\r\nOld came first.\r\n") == []


def test_a_required_issue_is_linked_in_visible_text():
    policy = "format: {body: {linked_issue: true}}"
    assert messages("Fixes #4", policy) == []
    assert messages("<!-- such as: fixes #4 -->", policy) == ["The body closes no issue of this repository."]


def test_a_body_over_githubs_limit_is_refused_unread():
    assert messages("a" * 65537) == ["The body has 65,537 characters; GitHub takes at most 65,536."]


def test_an_issue_form_fails_only_for_a_field_left_empty():
    policy = load_policy("preset: strict\nformat: {body: {linked_issue: true}}")
    assert issue_findings("perf(search): index it", FORM.format("Add an index."), None, policy) == ()
    (finding,) = issue_findings("perf(search): index it", FORM.format("_No response_"), None, policy)
    assert finding.message == "The section `## Task` is empty."


@pytest.mark.parametrize(("length", "rules"), [(80, []), (81, ["format/title-length"])])
def test_a_russian_issue_has_its_own_headings_and_a_longer_title(length, rules):
    body = "## Контекст\nПоиск медленный.\n## Задача\nДобавить индекс.\n## Критерии приёмки\n- Быстрее секунды"
    findings = issue_findings("perf(search): " + "a" * length, body, None, load_policy("preset: strict-ru"))
    assert [finding.rule for finding in findings] == rules


@given(st.text().filter(lambda text: "--" not in text))
def test_no_comment_fills_a_section(text):
    assert len(messages(f"{WHAT}## Why\n<!-- {text} -->")) == 1
