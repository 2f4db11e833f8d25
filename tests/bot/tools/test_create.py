import json

import pytest

from bot.tools.create_issue import create_issue
from bot.tools.create_pr import create_pr
from tests import fake_secrets

TITLE = "fix(cart): keep coupons"
BODY = "## What\nKeeps them.\n\n## Why\nThey were lost."
ISSUE = "## Context\nA guest signs in.\n\n## Task\nKeep them.\n\n## Acceptance criteria\n- They stay."


@pytest.fixture
def pushed(clone):
    clone.push()
    return clone


def refused(answer, clone):
    assert answer.status == 1
    assert not clone.hosted.issues
    return [finding["rule"] for finding in answer.details["findings"]]


def test_a_right_pull_request_is_opened(pushed, prgate):
    options = ("--title", TITLE, "--body-file", "-", "--issue", 57, "--label", "bug", "--draft")
    done = prgate("create-pr", *options, stdin=BODY, cwd=pushed.path)
    [pull] = pushed.hosted.pulls
    assert (done.returncode, done.stdout) == (0, f"PR created: {pull.html_url}\n")
    assert (pull.title, pull.body, pull.branch, pull.base) == (TITLE, f"{BODY}\n\nCloses #57", "coupons", "main")
    assert (list(pull.labels), pull.draft) == (["Bug"], True)


@pytest.mark.parametrize(
    ("ending", "appended"),
    [
        ("fixes #57", False),
        ("Closes acme/shop#57", False),
        ("Закрывает #57", True),
        ("Closes #570", True),
        ("<!-- Closes #57 -->", True),
    ],
)
def test_the_closing_line_is_added_unless_one_that_works_is_there(pushed, ending, appended):
    pushed.write({".github/prgate.yml": "format: {body: {linked_issue: true}}"})
    create_pr(pushed.path, TITLE, f"Text.\n\n{ending}", issue=57)
    assert pushed.hosted.pulls[0].body == f"Text.\n\n{ending}" + "\n\nCloses #57" * appended


def test_the_closing_line_does_not_fill_an_empty_section(pushed):
    assert refused(create_pr(pushed.path, TITLE, "## What\nKeeps them.\n## Why", issue=57), pushed)


def test_a_closing_line_that_would_be_swallowed_is_refused(pushed):
    assert refused(create_pr(pushed.path, TITLE, f"{BODY}\n```\nlog", issue=57), pushed) == ["tool/unclosed-body"]


def test_every_problem_comes_at_once_with_the_rules(clone):
    answer = create_pr(clone.path, "fix: keep coupons", BODY, labels=["bugs"])
    assert refused(answer, clone) == ["format/title-scope", "tool/unpushed", "tool/unknown-label"]
    for part in ("git push -u origin coupons", "no label `bugs`. Did you mean `Bug`?", "Rules in force"):
        assert part in answer.text


def test_an_unpushed_branch_is_named_even_with_no_token(clone, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    assert refused(create_pr(clone.path, TITLE, BODY), clone) == ["tool/unpushed"]
    clone.push()
    answer = create_pr(clone.path, TITLE, BODY)
    assert answer.status == 2
    assert "Set GH_TOKEN" in answer.text


def test_unpushed_commits_and_other_peoples_pushes_are_told_apart(pushed):
    pushed.commit({"more.py": ""})
    assert "has commits that are not pushed" in create_pr(pushed.path, TITLE, BODY).text
    pushed.hosted.push("coupons", {"theirs.py": ""})
    assert "git pull" in create_pr(pushed.path, TITLE, BODY).text
    assert not pushed.hosted.pulls


def test_a_push_that_git_kept_no_record_of_counts(pushed):
    pushed.git("update-ref", "-d", "refs/remotes/origin/coupons")
    assert not create_pr(pushed.path, TITLE, BODY).failed


def test_a_pull_request_that_exists_is_named(pushed):
    pull = pushed.hosted.open_pull("coupons", TITLE)
    answer = create_pr(pushed.path, TITLE, BODY)
    assert answer.status == 1
    assert f"already exists for `coupons`: {pull.html_url}" in answer.text


def test_the_base_branch_itself_is_refused(clone):
    clone.git("switch", "-q", "-C", "main", "origin/main")
    assert refused(create_pr(clone.path, TITLE, BODY), clone) == ["tool/on-base"]


def test_a_base_that_github_lacks_is_named(pushed):
    assert refused(create_pr(pushed.path, TITLE, BODY, base="origin/main"), pushed) == ["tool/unknown-base"]
    assert not create_pr(pushed.path, TITLE, BODY, base="main").failed


def test_what_github_finds_invalid_is_a_refusal_not_an_outage(clone):
    clone.git("switch", "-q", "-c", "nothing-new", "origin/main")
    clone.push()
    answer = create_pr(clone.path, TITLE, BODY)
    assert answer.status == 1
    assert "No commits between main and nothing-new" in answer.text


def test_a_forks_pull_request_goes_upstream(clone):
    fork = clone.hosted.fork(next(iter(clone.hosted.collaborators)))
    address = clone.git("remote", "get-url", "origin")
    clone.git("remote", "rename", "origin", "upstream")
    clone.git("remote", "add", "origin", address.replace("acme/shop", fork.full_name))
    clone.push()
    assert not create_pr(clone.path, TITLE, BODY).failed
    assert [pull.source for pull in clone.hosted.pulls] == [fork]


def test_a_fork_that_has_its_parents_owner_is_not_taken_for_the_parent(clone):
    fork = clone.hosted.fork("acme", "shop-next")
    clone.hosted.push("coupons", {"theirs.py": ""})
    clone.hosted.open_pull("coupons", TITLE)
    address = clone.git("remote", "get-url", "origin")
    clone.git("remote", "rename", "origin", "upstream")
    clone.git("remote", "add", "origin", address.replace("acme/shop", fork.full_name))
    clone.push()
    assert not create_pr(clone.path, TITLE, BODY).failed
    assert clone.hosted.pulls[-1].source is fork


def test_a_pull_request_is_found_after_its_repository_has_passed_to_another_owner(pushed, github):
    pushed.hosted.owner = github.organization("emca")
    pushed.hosted.rename("shop")
    assert not create_pr(pushed.path, TITLE, BODY).failed
    assert "already exists" in create_pr(pushed.path, TITLE, BODY).text


def test_a_token_that_github_refuses_is_met_with_a_cure(pushed, github):
    github.expire_tokens(lambda _: True)
    answer = create_pr(pushed.path, TITLE, BODY)
    assert answer.status == 3
    assert "Bad credentials\nRenew the token" in answer.text


@pytest.mark.parametrize(("tool", "body"), [(create_pr, BODY), (create_issue, ISSUE)])
def test_a_secret_is_not_published_or_shown(pushed, tool, body):
    token = fake_secrets.github_token()
    for answer in (tool(pushed.path, TITLE, f"{body}\n\nUse {token}"), tool(pushed.path, f"use {token}", body)):
        assert "tool/secret" in refused(answer, pushed)
        assert token not in str(answer.json)


def test_a_create_that_may_have_landed_says_so_and_is_not_repeated(pushed, github):
    github.fail("POST", "/issues$", after=True)
    answer = create_issue(pushed.path, TITLE, ISSUE)
    assert (answer.status, len(pushed.hosted.issues)) == (3, 1)
    assert "may exist even so" in answer.text


def test_a_right_issue_is_opened_with_its_labels(clone, prgate):
    done = prgate("create-issue", "--title", TITLE, "--body", ISSUE, "--label", " bug", "--json", cwd=clone.path)
    [issue] = clone.hosted.issues.values()
    assert json.loads(done.stdout)["message"] == f"Issue created: {issue.html_url}"
    assert (issue.title, issue.body, list(issue.labels)) == (TITLE, ISSUE, ["Bug"])


def test_an_unknown_label_is_named_before_anything_is_created(clone):
    answer = create_issue(clone.path, TITLE, ISSUE, labels=["Bug", "urgent"])
    assert refused(answer, clone) == ["tool/unknown-label"]
    assert "no label `urgent`" in answer.text
    assert list(clone.hosted.labels) == ["Bug"]


def test_labels_that_github_drops_are_named(clone, github, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", github.token("passer-by"))
    answer = create_issue(clone.path, TITLE, ISSUE, labels=["Bug"])
    assert not answer.failed
    assert "GitHub left off Bug" in answer.text
