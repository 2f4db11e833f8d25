import json

import pytest

from bot.demo import shop
from bot.demo.deployment import wait_for
from tests.pulls import blocks, open_pull, result, results

pytestmark = pytest.mark.needs("bwrap")

SLEEPS = {"test_slow.py": "import time\n\n\ndef test_slow():\n    time.sleep(600)\n    assert time.time()\n"}
ACTIONS = "qa: {source: actions, workflow: ci.yml}"


def shop_pull(repository, files=None, body=shop.BODY):
    return open_pull(repository, files, shop.TITLE, body)


def suite_runs(server, repository):
    """When each stored result was asked for, by key."""
    with server.database.engine.connect() as connection:
        query = f"SELECT key, as_of FROM suites WHERE run IS NOT NULL AND key LIKE '{repository.id}/%%'"
        return dict(connection.exec_driver_sql(query).all())


def test_nothing_runs_twice_except_on_a_recheck(server, repository_with):
    repository = repository_with(shop.START)
    pull = shop_pull(repository, {"work.txt": "work"})
    server.settle()
    first = suite_runs(server, repository)
    pull.push({"work.txt": "work"}, "feat: the same tree in other words", force=True)
    twin = shop_pull(repository, {"work.txt": "work"})
    server.settle()
    assert (len(first), suite_runs(server, repository), result(twin)) == (2, first, "success")
    pull.comment("/gate recheck")
    server.settle()
    again = suite_runs(server, repository)
    assert all(again[key] > first[key] for key in first)


def test_a_long_suite_holds_up_no_other_verdict_and_a_newer_push_stops_it(server, repository_with):
    repository = repository_with(shop.START)
    slow = shop_pull(repository, SLEEPS)
    wait_for(lambda: results(slow) == ("in_progress", "success", "in_progress", "queued"))
    old_head = slow.head_sha
    other = open_pull(repository, title="stuff")
    wait_for(lambda: result(other) == "failure")
    slow.push({"test_slow.py": None, "work.txt": "work"})
    server.settle(60)
    assert result(slow) == "success"
    assert repository.checks.latest(old_head)["prgate"].conclusion == "cancelled"


def test_closing_stops_the_suite_and_leaves_no_check_pending(server, repository_with):
    slow = shop_pull(repository_with(shop.START), SLEEPS)
    wait_for(lambda: result(slow) == "in_progress")
    slow.close()
    server.settle(60)
    assert results(slow) == ("cancelled", "success", "cancelled", "cancelled")


def test_editing_or_unlinking_the_issue_is_judged_again(server, repository_with):
    repository = repository_with(shop.START)
    issue = repository.open_issue("Refunds", "Nothing to test yet.")
    pull = shop_pull(repository, body=f"{shop.BODY}\nCloses #{issue.number}")
    server.settle()
    assert result(pull) == "success"
    issue.edit(body="## Acceptance criteria\n- [ ] The receipt looks friendly.")
    server.settle()
    (uncovered,) = server.ledger(pull).standing.open_signoffs
    pull.edit(body=shop.BODY)
    server.settle()
    (vanished,) = server.ledger(pull).standing.open_signoffs
    assert vanished.rule != uncovered.rule
    assert result(pull) == "action_required"


def test_with_no_sandbox_qa_is_an_error_that_names_the_cure(deploy, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n")
    (tmp_path / "bin/bwrap").chmod(0o755)
    server = deploy(PATH=f"{tmp_path / 'bin'}:/usr/bin:/bin")
    server.serve()
    pull = shop_pull(server.github.create_repository("acme/shop", shop.START))
    server.settle()
    standing = server.ledger(pull).standing
    assert (result(pull), standing.erred, standing.corrections_left) == ("failure", True, 3)
    assert "sandbox" in standing.current.verdict.error


def test_with_actions_it_waits_for_the_workflow_and_judges_a_rerun_again(server, repository_with):
    pull = open_pull(repository_with(policy=ACTIONS))
    server.settle()
    assert result(pull) == "in_progress"
    run = pull.run_workflow()
    server.settle()
    assert result(pull) == "success"
    run.rerun()
    server.settle()
    assert result(pull) == "in_progress"
    run.finish("failure")
    server.settle()
    assert (result(pull), server.ledger(pull).standing.corrections_left) == ("failure", 3)
    assert not suite_runs(server, pull.repository)


def test_with_actions_a_run_against_the_former_base_counts_for_nothing(server, repository_with):
    repository = repository_with(policy=ACTIONS)
    repository.set_branch("scratch", "main")
    pull = open_pull(repository, base="scratch")
    run = pull.run_workflow()
    server.settle()
    pull.edit(base="main")
    run.rerun()
    run.finish()
    server.settle()
    assert result(pull) == "action_required"
    pull.run_workflow()
    server.settle()
    assert result(pull) == "success"


@pytest.mark.parametrize("squash", [False, True])
def test_a_merge_group_passes_only_if_its_pull_requests_are_green(server, repository_with, squash):
    repository = repository_with()
    good, bad, behind = open_pull(repository), open_pull(repository, title="stuff"), open_pull(repository)
    server.settle()
    groups = [pull.enqueue(squash=squash) for pull in (good, bad, behind)]
    server.settle()
    assert [result(group) for group in groups] == ["success", "failure", "failure"]
    bad.edit(title=shop.TITLE)
    good.edit(title=good.title + " too")
    server.settle()
    assert [result(group) for group in groups] == ["success"] * 3


def test_a_merge_group_fails_when_green_pull_requests_break_each_other(server, repository_with):
    repository = repository_with(shop.START)
    assumes = "import os\n\n\ndef test_there_is_no_flag():\n    assert not os.path.exists('flag.json')\n"
    first, second = (
        shop_pull(repository, {"test_flag.py": assumes}),
        shop_pull(repository, {"flag.json": json.dumps(1)}),
    )
    server.settle()
    assert not blocks(server.ledger(first)) + blocks(server.ledger(second))
    groups = [first.enqueue(), second.enqueue()]
    server.settle()
    assert [result(group) for group in groups] == ["success", "failure"]
    assert "test_there_is_no_flag" in groups[1].checks()["prgate"].summary
