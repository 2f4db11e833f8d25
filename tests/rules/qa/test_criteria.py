import pytest

from rules.change import LinkedIssue
from rules.qa.criteria import acceptance_criteria


def read(body):
    return [(rule.id, rule.text) for rule in acceptance_criteria(LinkedIssue(31, body))]


@pytest.mark.parametrize(
    "body",
    [
        "## Acceptance criteria\n- [ ] One\n- [ ] Two too",
        "- no\r\n### ✅ ACCEPTANCE CRITERIA:\r\nAll of:\r\n1. [X] One\r\n2. Two\r\n   - too\r\n# Notes\r\n- no",
        "## Критерии приёмки\n* One\n* Two too\n* [ ]",
        "**Acceptance criteria**\n- One\n- Two too\n\n**Notes**\n- no",
        "Some context.\nКритерии приемки:\n- One\n- Two too\n\nNotes:\n- no",
        "## Acceptance criteria\n### Cart\n- One\n### Billing\n- Two too <!-- for now -->",
        "### Acceptance Criteria\n\nOne\n\nTwo too\n\n### Notes\n\nno",
    ],
)
def test_criteria_are_the_same_however_the_issue_is_laid_out(body):
    assert read(body) == [("#31.1", "One"), ("#31.2", "Two too")]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "- One",
        "```\n## Acceptance criteria\n- One\n```",
        "### Acceptance criteria\n\n_No response_\n\n### Notes\nx",
    ],
)
def test_an_issue_with_no_criteria(body):
    assert read(body) == []
