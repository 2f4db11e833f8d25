import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bot.cli.main import cli
from tests.conftest import PRGATE

STRICT = {".github/prgate.yml": "preset: strict\n"}


@pytest.fixture
def lint(work_tree, monkeypatch):
    monkeypatch.chdir(work_tree.path)
    return lambda *arguments, stdin=None: CliRunner().invoke(cli, ["lint", *arguments], input=stdin)


@pytest.fixture
def hooked(work_tree):
    """Runs git in a strict repository whose commit-msg hook is `prgate lint commit`, and says whether it succeeded."""
    work_tree.commit(STRICT)
    work_tree.write({".git/hooks/commit-msg": f'#!/bin/sh\nexec "{PRGATE}" lint commit "$1"\n'})
    (work_tree.path / ".git/hooks/commit-msg").chmod(0o755)
    return lambda *words: subprocess.run(["git", *words], cwd=work_tree.path, capture_output=True).returncode == 0


def test_json_holds_the_status_and_the_findings(lint):
    result = lint("pr", "--title", "Fix: rank", "--json")
    answer = json.loads(result.stdout)
    (verdict,) = answer["verdicts"]
    assert (result.exit_code, answer["status"], verdict["outcome"]) == (1, "awaiting_format", "changes_requested")
    assert [(f["rule"], f["suggestion"]) for f in verdict["findings"]] == [("format/title-type", "fix: rank")]


def test_the_work_trees_policy_holds_unless_another_is_given(lint, work_tree):
    work_tree.write(STRICT | {"other.yml": ""})
    assert lint("pr", "--title", "fix: rank").exit_code == 1
    assert lint("pr", "--title", "fix: rank", "--policy", "other.yml").exit_code == 0


def test_a_body_saved_on_windows_is_read(lint, work_tree):
    work_tree.write(STRICT | {"body.md": "\ufeff## What\r\nRanks.\r\n## Why\r\nIt was slow.\r\n"})
    assert lint("pr", "--title", "fix(search): rank", "--body-file", "body.md").exit_code == 0
    assert "`## Context` is missing" in lint("issue", "--title", "fix(search): rank", "--body-file", "body.md").stdout


def test_a_linked_issue_may_name_the_given_repository(lint, work_tree):
    work_tree.write({".github/prgate.yml": "format: {body: {linked_issue: true}}", "body.md": "Closes tea/store#4"})
    arguments = ("pr", "--title", "fix: rank", "--body-file", "body.md", "--repository")
    assert [lint(*arguments, name).exit_code for name in ("tea/store", "tea/other")] == [0, 1]


def test_a_pass_that_checked_nothing_says_so(lint, work_tree):
    assert "named bot" in lint("issue", "--title", "Dashboard", "--author", "renovate[bot]").stdout
    work_tree.write({".github/prgate.yml": "format: off"})
    assert "format: off" in lint("commit", "-", stdin="try it").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["commit"], "either FILE or --range"),
        (["commit", "README.md", "--range", "a..b"], "either FILE or --range"),
        (["commit", "--range", "main"], "is not a range"),
        (["commit", "--range", "mian..HEAD"], "`mian` names no commit"),
        (["commit", "absent"], "absent"),
        (["commit", "utf-16"], "Save it as UTF-8"),
        (["commit", "README.md", "--policy", "bad.yml"], "bad.yml, line 1"),
    ],
)
def test_wrong_usage_exits_with_2_and_its_cause(lint, work_tree, arguments, cause):
    work_tree.write({"utf-16": "fix: rank".encode("utf-16"), "bad.yml": "format: [unclosed"})
    result = lint(*arguments)
    assert result.exit_code == 2 and cause in result.stderr


def test_a_range_has_every_commit_judged_whatever_a_squash_would_land(lint, work_tree):
    work_tree.branch()
    bad = work_tree.commit({}, "try it")
    work_tree.commit({}, "fix: rank")
    result = lint("commit", "--range", "main..")
    assert result.exit_code == 1 and bad[:7] in result.stdout
    assert lint("commit", "--range", f"{bad}..HEAD").exit_code == 0


def test_a_message_is_judged_outside_any_repository(prgate, tmp_path):
    statuses = [prgate("lint", "commit", "-", cwd=tmp_path, stdin=text).returncode for text in ("# a\nfix: b", "try")]
    assert statuses == [0, 1]


def test_the_hook_ignores_gits_comments_and_the_verbose_diff(hooked, work_tree, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "true")
    work_tree.write({"README.md": "changed\n"})
    assert hooked("-c", "core.commentChar=;", "commit", "-a", "--verbose", "--edit", "-m", "fix(search): rank")


def test_the_hook_judges_a_hash_line_that_git_would_keep(hooked):
    assert not hooked("commit", "--allow-empty", "-m", "#12 try it", "-m", "fix(search): rank")


def test_the_hook_knows_a_merge_by_its_parents_not_by_its_words(hooked, work_tree):
    work_tree.git("branch", "side", work_tree.git("commit-tree", "-p", "HEAD", "-m", "side", "HEAD^{tree}"))
    assert hooked("merge", "--no-ff", "--no-edit", "side")
    assert hooked("commit", "--amend", "--no-edit")
    assert not hooked("commit", "--allow-empty", "-m", "Merge branch 'other'")


def test_linting_a_message_imports_nothing_heavy(work_tree):
    command = [sys.executable, "-I", "-X", "importtime", PRGATE, "lint", "commit", "-"]
    done = subprocess.run(command, cwd=work_tree.path, input="fix: rank", capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & {
        "markdown_it",
        "pyromark",
        "rich",
        "jinja2",
        "httpx",
        "kingfisher_sdk",
    }
