import pytest

from rules.policy.load import InvalidPolicyError, load_policy
from rules.verdict import ChecklistItem, Outcome
from tests.bot.gates.secops_cases import change, ids, judge, said


@pytest.mark.parametrize("path", [".gitleaks.toml", ".gitleaksignore", ".semgrep.yml", ".semgrep/web/a.yml"])
def test_an_edit_to_honoured_settings_needs_a_signoff_that_covers_no_other(work_tree, path):
    verdict = judge(change(work_tree, {path: "# one\n"}))
    assert said(verdict) == [("signoff", "settings-edited", path)]
    work_tree.commit({path: "# two\n"})
    assert ids(judge(work_tree)) != ids(verdict)


def test_an_edit_to_the_file_that_the_settings_link_to_needs_one_too(work_tree):
    (work_tree.path / ".gitleaks.toml").symlink_to("./ci/leaks.toml")
    change(work_tree, {"ci/leaks.toml": "# two\n"}, base={"ci/leaks.toml": "# one\n"})
    assert said(judge(work_tree)) == [("signoff", "settings-edited", "ci/leaks.toml")]


def test_settings_that_prgate_does_not_read_need_no_signoff(work_tree):
    assert said(judge(change(work_tree, {"ruff.toml": "\n", ".semgrepignore": "a\n", "a/.gitleaks.toml": "\n"}))) == []


def test_broken_settings_on_the_base_are_an_error_until_a_change_mends_them(work_tree):
    verdict = judge(change(work_tree, {"a.md": "a"}, base={".gitleaks.toml": "[allowlist"}))
    assert (verdict.outcome(), verdict.retry) == (Outcome.ERROR, False)
    assert ".gitleaks.toml" in verdict.error
    work_tree.commit({".gitleaks.toml": "[allowlist]\npaths = ['a']\n"})
    assert said(judge(work_tree)) == [("signoff", "settings-edited", ".gitleaks.toml")]


def test_security_records_are_listed_with_those_that_the_change_touches_first(work_tree):
    records = {
        "adr/1.md": "---\nsecurityRelevant: true\n---\n# Sessions expire\n",
        "adr/2.md": "---\nsecurityRelevant: false\n---\n# Tabs\n",
        "adr/3.md": "# No front matter\n\nsecurityRelevant: true\n",
        "adr/4.md": "---\ntitle: ADR: a slip\nsecurityRelevant: True\n---\n# Keys rotate\n",
        "docs/decisions/5.md": "\ufeff---\r\ntitle: Tokens\r\nsecurity_relevant: yes\r\npaths: [auth/**]\r\n---\r\n",
    }
    verdict = judge(change(work_tree, {"auth/a.md": "a", "adr/1.md": None}, base=records))
    assert verdict.checklist == (
        ChecklistItem("Tokens", "docs/decisions/5.md", touched=True),
        ChecklistItem("Sessions expire", "adr/1.md", touched=False),
        ChecklistItem("Keys rotate", "adr/4.md", touched=False),
    )
    assert said(verdict) == []


def test_the_policy_can_name_where_the_records_are(work_tree):
    change(work_tree, {"a.md": "a"}, base={"design/log/1.md": "---\nsecurityRelevant: true\npaths: a.md\n---\n"})
    assert judge(work_tree, "secops: {adrs: [./design/]}").checklist == (
        ChecklistItem("1.md", "design/log/1.md", True),
    )


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ("{require: [gitleak]}", "'gitleaks' or 'semgrep'"),
        ("{require: [Semgrep], skip: [semgrep]}", "both"),
        ("{semgrep_rules: [../rules.yml]}", "inside the repository"),
        ("{adrs: ['docs/*']}", "not a glob"),
    ],
)
def test_a_wrong_section_is_explained(section, complaint):
    with pytest.raises(InvalidPolicyError, match=complaint):
        load_policy(f"secops: {section}")
