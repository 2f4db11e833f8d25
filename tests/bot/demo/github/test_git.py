import os
import subprocess

import pytest

from bot.demo.github.records import RefusedError
from tests.stand_in import client_of


@pytest.fixture
def git(work_tree, shop):
    """Runs a git command that talks to the shop."""

    def run(command, token, *arguments):
        url = shop.clone_url.replace("//", f"//x-access-token:{token}@") if token else shop.clone_url
        environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            ["git", command, url, *arguments], cwd=work_tree.path, env=environment, capture_output=True
        )
        return done.returncode == 0

    return run


def test_a_private_repository_is_fetched_only_with_a_live_token_for_it(github, app, shop, git):
    client, vault = client_of(app), github.create_repository("acme/vault")
    token = client.git_token(app.installation.id, shop.id)
    assert git("fetch", token)
    assert not git("fetch", None)
    assert not git("fetch", client.git_token(app.installation.id, vault.id))
    assert not git("push", token, "HEAD:refs/heads/new")
    with github.fail(git=True):
        assert not git("fetch", token)
    github.expire_tokens()
    assert not git("fetch", token)
    shop.private = False
    assert git("fetch", None)


def test_a_forks_head_is_in_the_base_repository_and_outlives_the_fork(github, shop, git, work_tree):
    fork = shop.fork("guest")
    fork.push("fix", {"a": "1"})
    pull = shop.open_pull("guest:fix", "fix: a", author="guest")
    sha = pull.push({'é "b".txt': "2", "a": None})
    fork.delete()
    assert git("fetch", github.token(), "refs/pull/1/head")
    assert work_tree.git("rev-parse", "FETCH_HEAD") == sha
    assert [blob.path for blob in work_tree.repository.tree(sha)] == ["README.md", 'é "b".txt']


def test_a_real_push_moves_the_pull_request_but_cannot_write_its_ref(github, pull, git, work_tree, events):
    events()
    sha = work_tree.commit({"large": os.urandom(2**20 + 1000)})  # git sends this much in chunks
    assert not git("push", github.token(), "+HEAD:refs/pull/1/head")
    assert git("push", github.token(), "+HEAD:refs/heads/refunds")
    assert (pull.head_sha, events()) == (sha, ["check_suite.requested", "pull_request.synchronize"])


def test_a_forced_push_starts_from_the_base_and_the_bases_sha_is_a_snapshot(shop, pull):
    tip = shop.push("main", {"b": "1"})
    assert pull.base_sha != tip
    sha = pull.push({"a": "1"}, force=True)
    assert shop.git.line("rev-parse", f"{sha}^") == pull.base_sha == tip


def test_a_push_is_announced_as_forced_when_it_drops_commits(github, app, pull):
    app.events.append("push")
    github.deliveries.hold()
    pull.push({"a": "1"})
    pull.push({"a": "2"}, force=True)
    assert [it.payload["forced"] for it in github.deliveries.held if it.event == "push"] == [False, True]


def test_a_branch_that_is_only_behind_its_base_opens_no_pull_request(shop):
    shop.set_branch("old", "main")
    shop.push("main", {"a": "1"})
    with pytest.raises(RefusedError, match="No commits between"):
        shop.open_pull("old", "fix: a")


def test_a_merge_group_holds_the_pull_requests_ahead_of_it(shop, pull):
    shop.push("fix", {"a": "1"})
    first, second = pull.enqueue(), shop.open_pull("fix", "fix: a").enqueue(squash=True)
    assert second.branch == f"gh-readonly-queue/main/pr-2-{first.head_sha}"
    assert shop.git.line("ls-tree", "--name-only", second.head_sha).split() == ["README.md", "a", "refunds.py"]
    first.destroy("merged")
    assert (shop.branches["main"], pull.state) == (first.head_sha, "closed")


def test_a_conflict_is_not_merged(shop, pull):
    shop.push("main", {"refunds.py": "LIMIT = 1\n"})
    with pytest.raises(RefusedError, match="not mergeable"):
        pull.merge()
