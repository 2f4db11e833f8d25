import pytest

from bot.gates.format import judge_format
from rules.change import Description
from rules.policy.load import load_policy
from rules.verdict import Outcome

PULL = Description("fix(search): rank by date", author="someone", number=3)
ALL = load_policy("format: {commits: all}")


def test_a_merge_from_the_base_does_not_hide_the_one_commit_that_a_squash_lands(work_tree):
    work_tree.branch()
    work_tree.commit({"a": "1"}, "try it")
    work_tree.git("switch", "-q", "main")
    work_tree.commit({"b": "1"}, "unconventional, but on the base")
    work_tree.git("switch", "-q", "feature")
    work_tree.git("merge", "-q", "--no-edit", "main")
    assert [f.excerpt for f in judge_format(work_tree.change(), PULL, load_policy("")).findings] == ["try it"]

    work_tree.commit({}, "fix(search): rank by date")
    assert judge_format(work_tree.change(), PULL, load_policy("")).outcome() is Outcome.APPROVED


def test_without_a_title_the_verdict_says_what_went_unchecked(work_tree):
    work_tree.branch()
    work_tree.commit({"a": "1"}, "try it")
    work_tree.commit({"a": "2"}, "try again")
    verdict = judge_format(work_tree.change(), Description(), load_policy("preset: strict"))
    assert verdict.findings == ()
    assert "neither title nor body was checked" in verdict.remarks[0]
    assert "Commit messages were not checked" in verdict.remarks[1]


@pytest.mark.parametrize(("files", "outcome"), [({}, Outcome.APPROVED), ({"a": "1"}, Outcome.CHANGES_REQUESTED)])
def test_copilots_plan_is_skipped_only_if_it_changes_nothing(work_tree, files, outcome):
    work_tree.branch()
    work_tree.commit(files)
    work_tree.git("commit", "--amend", "--allow-empty", "-m", "Initial plan", "--author", "Copilot <c@example.invalid>")
    work_tree.commit({"b": "1"})
    assert judge_format(work_tree.change(), PULL, ALL).outcome() is outcome
