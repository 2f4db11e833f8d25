import pytest

from bot.demo.deployment import wait_for
from tests import fake_secrets
from tests.pulls import GOOD_TITLE, blocks, open_pull, result, results, said, verdicts

HEADINGS = "format:\n  body: {headings: [What]}\n"


def secret_file(seed=0):
    return {"settings.py": f'TOKEN = "{fake_secrets.github_token(seed)}"\n'}


def test_with_no_policy_an_empty_body_and_a_good_title_pass_and_say_that_no_suite_ran(server, repository_with):
    pull = open_pull(repository_with())
    server.settle()
    assert results(pull) == ("success",) * 4
    assert "no suite" in pull.checks()["prgate / qa"].summary.lower()
    assert pull.checks()["prgate"].details_url == f"{server.url}/{pull.repository.full_name}/pull/1"
    assert (len(pull.comments), pull.labels) == (1, ["prgate:awaiting_user"])


def test_a_format_rejection_fails_and_cancels_the_rest_until_the_title_itself_is_mended(server, repository_with):
    pull = open_pull(repository_with(), title="stuff")
    server.settle()
    pull.edit(body="Some more words.")
    server.settle()
    assert results(pull) == ("failure", "failure", "cancelled", "cancelled")
    assert len(said(pull, "rejection")) == 1
    pull.edit(title=GOOD_TITLE)
    server.settle()
    assert results(pull) == ("success",) * 4
    pull.edit(title="stuff again")
    server.settle()
    assert result(pull) == "failure"


def test_late_and_repeated_events_leave_the_live_result(server, repository_with):
    deliveries = server.github.deliveries
    deliveries.hold()
    pull = open_pull(repository_with(), title="stuff")
    first = pull.head_sha
    pull.push({"more.txt": "more"})
    pull.edit(title=GOOD_TITLE)
    deliveries.held = deliveries.held[::-1] * 2
    deliveries.release()
    server.settle()
    assert result(pull) == "success"
    assert verdicts(server.ledger(pull), "format") == [("format", "approved")]
    assert not pull.repository.checks.on(first)


def test_a_head_that_the_api_is_slow_to_show_gets_its_own_verdict(server, repository_with):
    pull = open_pull(repository_with())
    server.settle()
    pull.serve_stale_head()
    pull.push(secret_file())
    server.settle()
    assert result(pull) is None
    pull.serve_stale_head(0)
    assert wait_for(lambda: result(pull)) == "failure"


def test_a_draft_gets_the_feedback_without_a_mention_or_a_correction(server, repository_with):
    policy = "agents: [{author: 'helper[bot]', mention: '@helper', label: fix-me}]"
    pull = open_pull(repository_with(policy=policy), secret_file(), author="helper[bot]", draft=True)
    server.settle()
    assert result(pull) == "failure"
    assert "@helper" not in "".join(said(pull)) and "fix-me" not in pull.labels
    pull.ready()
    server.settle()
    assert result(pull) == "failure"
    assert "@helper" in said(pull, "rejection")[-1] and "fix-me" in pull.labels
    assert server.ledger(pull).standing.corrections_left == 3
    pull.push({"work.txt": "Starting again."}, force=True)
    server.settle()
    assert (result(pull), pull.labels) == ("success", ["prgate:awaiting_user"])


def test_a_new_base_brings_its_own_policy(server, repository_with):
    repository = repository_with()
    repository.set_branch("scratch", "main")
    repository.push("main", {".github/prgate.yml": HEADINGS})
    pull = open_pull(repository, base="scratch")
    server.settle()
    assert result(pull) == "success"
    pull.edit(base="main")
    server.settle()
    assert result(pull) == "failure"


def test_a_base_that_moves_ahead_changes_nothing_unless_its_policy_does(server, repository_with):
    pull = open_pull(repository_with())
    server.settle()
    events = server.ledger(pull).events
    pull.repository.push("main", {"other.txt": "other"})
    pull.announce("edited", None)
    server.settle()
    assert server.ledger(pull).events == events
    pull.repository.push("main", {".github/prgate.yml": HEADINGS})
    server.settle()
    assert result(pull) == "failure"


def test_a_rebase_of_the_same_patch_costs_no_second_correction_and_keeps_a_waiver(server, repository_with):
    pull = open_pull(repository_with(), secret_file())
    server.settle()
    for step in ("rejected", "waived"):
        if step == "waived":
            (finding,) = blocks(server.ledger(pull))
            pull.comment(f"/gate waive {finding.id} a made-up token", author="maintainer")
            server.settle()
        pull.repository.push("main", {f"{step}.txt": step})
        pull.push(secret_file(), force=True)
        server.settle()
        assert step == "waived" or server.ledger(pull).standing.corrections_left == 2
    assert result(pull) == "success"
    pull.push(secret_file(seed=1))
    server.settle()
    assert result(pull) == "failure"


def test_two_pull_requests_with_one_head_show_the_worse_result(server, repository_with):
    bad = open_pull(repository_with(), title="stuff")
    bad.repository.set_branch("twin", bad.branch)
    good = bad.repository.open_pull("twin", GOOD_TITLE)
    server.settle()
    assert (result(good), server.ledger(good).standing.green) == ("failure", True)
    bad.close()
    server.settle()
    assert (result(good), bad.labels) == ("success", [])


def test_a_change_cannot_switch_off_its_own_rules(server, repository_with):
    pull = open_pull(repository_with(), {".github/prgate.yml": "format: off\nsecops: off\n"}, "stuff")
    server.settle()
    assert result(pull) == "failure"
    pull.edit(title=GOOD_TITLE)
    server.settle()
    assert result(pull) == "action_required"
    assert [each.rule for each in server.ledger(pull).standing.open_signoffs] == ["policy/edited"]


def test_an_invalid_policy_fails_with_its_place_and_its_repair_passes_with_a_signoff(server, repository_with):
    repository = repository_with(policy="preset: conventional\ncorections: 2\n")
    other, repair = open_pull(repository), open_pull(repository, {".github/prgate.yml": "corrections: 2\n"})
    server.settle()
    assert (result(other), result(repair)) == ("failure", "action_required")
    assert all(words in other.checks()["prgate"].summary for words in ("line 2", "corections", "`corrections`"))
    repair.merge()
    server.settle()
    assert result(other) == "success"


def test_observe_mode_reports_under_another_name_and_says_nothing(server, repository_with):
    pull = open_pull(repository_with(policy="mode: observe"), secret_file())
    server.settle()
    assert {name.split(" / ")[0] for name in pull.checks()} == {"prgate (observe)"}
    assert (result(pull, "prgate (observe)"), pull.comments, pull.labels) == ("neutral", [], [])


def test_a_repository_with_no_policy_takes_its_owners(deploy):
    server = deploy()
    server.serve()
    shared = server.github.create_repository("acme/.github", {".github/prgate.yml": HEADINGS})
    plain = open_pull(server.github.create_repository("acme/plain"))
    own = open_pull(server.github.create_repository("acme/own", {".github/prgate.yml": "corrections: 2"}))
    server.settle()
    assert (result(plain), result(own)) == ("failure", "success")
    shared.push("main", {".github/prgate.yml": "corrections: 1"})
    server.settle()
    assert result(plain) == "success"


def test_a_renamed_repository_keeps_its_history_even_when_another_takes_its_name(server, repository_with):
    pull = open_pull(repository_with(), title="stuff")
    server.settle()
    repository, former = pull.repository, pull.repository.full_name
    server.github.deliveries.hold()
    repository.rename(f"{repository.name}-renamed")
    usurper = open_pull(server.github.create_repository(former), title="stuff")
    server.github.deliveries.held.clear()
    server.github.deliveries.release()
    pull.edit(title=GOOD_TITLE)
    wait_for(lambda: result(pull) == "success")
    server.settle()
    assert len(said(pull, "summary")) == 1
    assert result(usurper) in (None, "failure")


def test_a_suspended_installation_is_left_alone_and_caught_up_with_afterwards(deploy):
    server = deploy()
    server.serve()
    pull = open_pull(server.github.create_repository("acme/shop"), title="stuff")
    server.settle()
    server.app.installation.suspend()
    pull.edit(title=GOOD_TITLE)
    server.settle()
    assert result(pull) == "failure"
    server.app.installation.unsuspend()
    server.settle()
    assert result(pull) == "success"
    server.github.deliveries.hold()
    pull.edit(title="stuff")
    server.app.installation.remove()
    server.github.deliveries.release()
    server.settle()
    assert "job dropped" in server.log and "Traceback" not in server.log


def test_only_the_owner_and_listed_accounts_are_served(deploy):
    server = deploy(PRGATE_ACCOUNTS=" Partner, other ")
    server.serve()
    pulls = []
    for account in ("partner", "stranger"):
        server.app.install(account)
        pulls.append(open_pull(server.github.create_repository(f"{account}/shop")))
    server.settle()
    assert [result(pull) for pull in pulls] == ["success", None]
    assert not any("stranger" in each.path for each in server.github.requests + server.github.git_requests)


def test_a_branch_with_no_common_history_is_an_error_rather_than_pending(server, repository_with):
    pull = open_pull(repository_with())
    git = pull.repository.git
    orphan = git.commit("orphan", None, {"alone.txt": "alone"}, GOOD_TITLE, "maintainer")
    pull.repository.set_branch(pull.branch, orphan)
    wait_for(lambda: result(pull) == "failure")
    assert "shares no history" in pull.checks()["prgate"].summary


@pytest.mark.parametrize("deleted", [False, True])
def test_a_clean_fork_with_no_suite_passes(server, repository_with, deleted):
    repository = repository_with()
    fork = repository.fork("outsider")
    fork.push("work", {"work.txt": "work"}, GOOD_TITLE)
    server.github.deliveries.hold()
    pull = repository.open_pull("outsider:work", GOOD_TITLE, author="outsider")
    if deleted:
        fork.delete()
    server.github.deliveries.release()
    server.settle()
    assert result(pull) == "success"


def test_an_issue_keeps_one_comment_and_a_label_up_to_date_where_the_policy_asks(server, repository_with):
    checked = repository_with(policy="format:\n  issues: {check: true, label: needs-format}").open_issue("stuff")
    unchecked = repository_with().open_issue("stuff")
    server.settle()
    assert (len(checked.comments), checked.labels, unchecked.comments) == (1, ["needs-format"], [])
    checked.edit(title=GOOD_TITLE)
    server.settle()
    assert ([comment.edits for comment in checked.comments], checked.labels) == ([1], [])


def test_a_policy_named_yaml_is_refused_rather_than_passed_over(server, repository_with):
    adding = open_pull(repository_with(), {".github/prgate.yaml": HEADINGS})
    repository = repository_with({".github/prgate.yaml": HEADINGS})
    other = open_pull(repository)
    renaming = open_pull(repository, {".github/prgate.yaml": None, ".github/prgate.yml": HEADINGS})
    server.settle()
    assert [result(pull) for pull in (adding, other, renaming)] == ["failure", "failure", "action_required"]
    assert "Rename the file" in other.checks()["prgate"].summary


def test_a_base_that_is_rewound_makes_its_dropped_commits_the_pull_requests_own(server, repository_with):
    repository = repository_with()
    clean = repository.branches["main"]
    repository.push("main", secret_file())
    pull = open_pull(repository)
    server.settle()
    assert result(pull) == "success"
    repository.set_branch("main", clean)
    repository.announce("push", "maintainer", {"ref": "refs/heads/main", "forced": True})
    server.settle()
    assert result(pull) == "failure"
