import pytest

from bot.tools.commit import commit
from tests import fake_secrets


@pytest.fixture
def staged(work_tree):
    work_tree.write({"cart/total.py": "TOTAL = 1\n"})
    work_tree.git("add", "--all")
    return work_tree


def rules_of(answer):
    return [finding["rule"] for finding in answer.details["findings"]]


def test_a_right_message_commits_what_is_staged(staged, prgate):
    staged.write({"unstaged.py": ""})
    done = prgate("commit", "-m", "fix(cart): keep coupons", "-m", "#12 showed it.", cwd=staged.path / "cart")
    assert (done.returncode, done.stdout) == (0, "Committed: fix(cart): keep coupons\n\n#12 showed it.\n")
    assert staged.git("log", "-1", "--format=%B") == "fix(cart): keep coupons\n\n#12 showed it."
    assert staged.git("status", "--short") == "?? unstaged.py"


def test_a_refusal_gives_every_problem_the_rules_and_five_recent_commits(work_tree):
    for number in range(6):
        head = work_tree.commit({}, f"feat: step {number}")
    answer = commit(work_tree.path, "Fix: keep coupons")
    assert (answer.status, rules_of(answer)) == (1, ["format/commit-type", "tool/nothing-staged"])
    assert answer.details["examples"] == [f"feat: step {number}" for number in (5, 4, 3, 2, 1)]
    assert "Conventional Commits" in answer.text
    assert work_tree.git("rev-parse", "HEAD") == head


def test_a_staged_secret_is_refused_and_not_shown(staged):
    token = fake_secrets.github_token()
    staged.write({"settings.py": f'TOKEN = "{token}"\n'})
    staged.git("add", "settings.py")
    staged.write({"settings.py": "TOKEN = None\n"})
    answer = commit(staged.path, "feat: add settings")
    assert answer.failed
    assert "settings.py:1" in answer.text
    assert token not in str(answer.json)
    assert staged.git("rev-list", "--count", "HEAD") == "1"


def test_a_secret_in_the_message_is_refused_and_not_shown(staged):
    token = fake_secrets.github_token()
    answer = commit(staged.path, f"use {token}")
    assert "tool/secret" in rules_of(answer)
    assert token not in str(answer.json)


@pytest.mark.parametrize("message", ["fixup! fix(cart): keep coupons", "\ufefffix: keep coupons\r\n\r\nOnce.\r\n"])
def test_a_fixup_or_a_message_saved_on_windows_commits(staged, message):
    assert not commit(staged.path, message).failed
    assert staged.git("log", "-1", "--format=%s").startswith("fix")


def test_the_first_commit_of_a_repository(staged):
    staged.git("checkout", "-q", "--orphan", "fresh")
    assert commit(staged.path, "start").details["examples"] == []
    assert commit(staged.path, "chore: start").text == "Committed: chore: start"


def test_a_merge_keeps_gits_own_subject(work_tree):
    work_tree.branch()
    work_tree.commit({"a": "1"})
    work_tree.git("switch", "-q", "main")
    work_tree.git("merge", "--no-ff", "--no-commit", "feature")
    assert not commit(work_tree.path, "Merge branch 'feature'").failed


def test_a_hooks_refusal_is_passed_on(staged):
    staged.write({".git/hooks/pre-commit": "#!/bin/sh\necho the linter objects\nexit 1\n"})
    (staged.path / ".git/hooks/pre-commit").chmod(0o755)
    answer = commit(staged.path, "fix: keep coupons")
    assert (answer.status, rules_of(answer)) == (1, ["tool/git"])
    assert "the linter objects" in answer.text


def test_wrong_usage_is_told_from_a_refusal(staged, tmp_path):
    assert commit(tmp_path, "fix: keep coupons").status == 2
    assert commit(staged.path, "fix: keep \udcff").status == 2
    staged.write({".github/prgate.yml": "presett: strict\n"})
    answer = commit(staged.path, "fix: keep coupons")
    assert answer.status == 2
    assert "Did you mean `preset`?" in answer.text
