from dataclasses import replace

import pytest

from rules.change import Commit, Description
from rules.format.gate import commit_findings, message_findings
from rules.policy.load import load_policy

ALL = "format: {commits: all}"
STRICT_ALL = f"preset: strict\n{ALL}"
PULL = Description("fix(search): rank", author="someone", number=3)
CREDIT = "\n\nCo-authored-by: reviewer <reviewer@example.invalid>"


def commit(message, author="someone", parents=1, committer="someone@example.invalid"):
    return Commit("c0ffee00", ("p",) * parents, "t", author, "someone@example.invalid", committer, message)


GOOD, BAD, MERGE = commit("fix(search): rank"), commit("try it"), commit("Merge branch 'main' into work", parents=2)


def judged(commits, policy="", description=PULL, **facts):
    findings = commit_findings(commits, description, load_policy(policy), **facts)
    return [f"{finding.severity} {finding.rule.removeprefix('format/commit-')}" for finding in findings]


@pytest.mark.parametrize(
    ("commits", "policy", "expected"),
    [
        ([BAD], "", ["block syntax"]),
        ([BAD, MERGE], "", ["block syntax"]),
        ([BAD, BAD], "", []),
        ([], "", []),
        ([commit("fix: rank\nby date")], "", []),
        ([commit("fix(search): rank\n\nBy date.")], "preset: strict", ["block layout"]),
        ([commit("fixup! fix: rank")], "", ["block fixup"]),
        ([BAD], "format: {commits: none}", []),
        ([BAD], "format: off", []),
        ([GOOD, MERGE], ALL, []),
        ([GOOD, replace(MERGE, parents=("p",))], ALL, ["block syntax"]),
        ([GOOD, commit("squash! fix(search): rank")], ALL, ["block fixup"]),
        ([GOOD] * 700 + [BAD] + [GOOD] * 5, ALL, ["block syntax"]),
        ([commit("chore: update\n\nhttps://example.invalid/" + "a" * 200)], ALL, []),
        ([commit('Revert "fix(search): rank"\n\nThis reverts commit c0ffee.')], STRICT_ALL, []),
        ([commit("Update src/rank.py" + CREDIT)], STRICT_ALL, ["note suggestion"]),
        ([commit("Apply suggestions from code review", committer="noreply@github.com")], ALL, ["note suggestion"]),
        ([commit("Update src/rank.py")], ALL, ["block syntax"]),
        ([commit("Update things" + CREDIT)], ALL, ["block syntax"]),
    ],
)
def test_the_policy_selects_the_commits_that_would_land(commits, policy, expected):
    assert judged(commits, policy) == expected


def test_a_single_commit_is_spared_where_the_repository_squashes_under_the_title():
    assert judged([BAD], description=replace(PULL, squash_uses_title=True)) == []


def test_a_single_commit_is_mended_without_rewriting_history():
    (finding,) = commit_findings([BAD], PULL, load_policy(""))
    assert finding.message.startswith("Commit c0ffee0") and "Add a second commit" in finding.fix


def test_a_finding_keeps_its_id_through_a_rebase():
    before, after = (commit_findings([replace(BAD, sha=sha)], PULL, load_policy(ALL))[0] for sha in ("aaa", "bbb"))
    assert before.id == after.id


@pytest.mark.parametrize(
    ("author", "empty", "expected"),
    [("Copilot", {"c0ffee00"}, []), ("Copilot", (), ["block syntax"]), ("someone", {"c0ffee00"}, ["block syntax"])],
)
def test_only_copilots_own_empty_plan_is_skipped(author, empty, expected):
    assert judged([commit("Initial plan", author)], ALL, empty=empty) == expected


@pytest.mark.parametrize("policy", ["", ALL])
def test_a_bots_name_on_a_commit_lands_no_bad_subject_in_a_persons_pull_request(policy):
    named = [commit("try it", "dependabot[bot]")]
    assert judged(named, policy) == ["block syntax"]
    assert judged(named, policy, replace(PULL, author="dependabot[bot]")) == []
    assert judged(named, policy, Description()) == []


def test_bots_may_push_their_usual_commits_to_a_persons_pull_request():
    autofix = commit("[pre-commit.ci] auto fixes from pre-commit.com hooks\n\nSee its site.", "pre-commit-ci[bot]")
    bump = commit("chore(deps): bump it\n\nRelease notes.", "dependabot[bot]")
    assert judged([GOOD, autofix, bump], STRICT_ALL) == []


def test_a_persons_commit_in_a_bots_pull_request_is_judged():
    commits = [commit("Update it", "Self-hosted Renovate"), BAD]
    assert judged(commits, ALL, replace(PULL, author="renovate[bot]")) == ["block syntax"]


@pytest.mark.parametrize(
    ("message", "policy", "rules"),
    [
        ("fixup! anything\n\nat all", "preset: strict", []),
        ("\nfix(search): rank\r\n\r\n", "preset: strict", []),
        ("fix: rank\r\n\r\nBy date.", "", []),
        ("fix: rank\nby date", "", ["format/commit-layout"]),
        ("fix: rank\n\nBy date.", "preset: strict-ru", ["format/commit-scope", "format/commit-layout"]),
        ("", "", ["format/commit-syntax"]),
        ("try it", "format: off", []),
    ],
)
def test_a_message_about_to_be_committed(message, policy, rules):
    assert [finding.rule for finding in message_findings(message, load_policy(policy))] == rules
