import pytest

from bot.demo import shop
from bot.demo.deployment import wait_for
from bot.demo.github import WRITES
from rules.events import Judged
from tests import fake_secrets
from tests.pulls import open_pull, result, results, said, verdicts, writes

pytestmark = pytest.mark.needs("bwrap")


def test_a_pull_request_comes_back_for_a_test_then_for_a_secret_and_reaches_the_user(server, repository_with):
    key = fake_secrets.stripe_key()
    pull = open_pull(repository_with(shop.START), shop.NEW_RULE | shop.hard_coded(key), shop.TITLE, shop.BODY)
    server.settle()
    assert results(pull) == ("failure", "success", "failure", "cancelled")
    (rejection,) = said(pull, "rejection")
    assert "BR-2" in rejection
    (annotation,) = pull.checks()["prgate / qa"].annotations
    assert (annotation["path"], annotation["start_line"]) == ("docs/rules/refunds.md", 4)
    (announcement,) = said(pull, "secrets")
    assert "payments.py" in announcement

    pull.push(shop.ITS_TEST, "test(refunds): cover large refunds")
    server.settle()
    assert results(pull) == ("failure", "success", "success", "failure")
    assert pull.labels == ["prgate:awaiting_secops"]

    pull.push(shop.KEY_FROM_ENVIRONMENT, "fix(payments): read the key from the environment")
    server.settle()
    ledger = server.ledger(pull)
    assert ledger.standing.status == "awaiting_user"
    assert verdicts(ledger, "qa", "secops") == [
        ("qa", "changes_requested"),
        ("qa", "approved"),
        ("secops", "changes_requested"),
        ("secops", "approved"),
    ]
    confirmed = [e.head for e in ledger.events if isinstance(e, Judged) and e.confirmation and e.verdict.gate == "qa"]
    assert confirmed == [pull.head_sha]
    (signoff,) = ledger.standing.open_signoffs
    assert "rotate" in signoff.fix.lower()
    assert result(pull) == "action_required"
    assert [len(said(pull, kind)) for kind in ("summary", "rejection", "secrets")] == [1, 2, 1]
    assert all(run.status == "completed" for run in pull.repository.checks.by_id.values())

    pull.comment(f"/gate waive {signoff.id} rotated", author="maintainer")
    server.settle()
    assert results(pull) == ("success",) * 4


def test_a_fourth_rejection_blocks_through_pushes_and_reopening_until_a_person_unblocks(server, repository_with):
    pull = open_pull(repository_with(shop.START), shop.broken_refunds(1), shop.TITLE, shop.BODY)
    for bonus in (2, 3, 4):
        server.settle()
        assert result(pull) == "failure"
        pull.push(shop.broken_refunds(bonus))
    server.settle()
    assert (result(pull), pull.labels) == ("action_required", ["prgate:blocked"])

    pull.push(shop.broken_refunds(0))
    pull.close()
    server.settle()
    pull.reopen()
    pull.comment("/gate unblock")
    server.settle()
    assert (result(pull), server.ledger(pull).standing.status) == ("action_required", "blocked")
    assert [len(said(pull, kind)) for kind in ("rejection", "blocked", "refusal")] == [3, 1, 1]

    pull.comment("/gate unblock one more try", author="maintainer")
    server.settle()
    assert result(pull) == "success"


@pytest.mark.parametrize("took_effect", [False, True])
def test_a_verdict_is_stored_while_writes_fail_and_appears_once_when_they_recover(server, repository_with, took_effect):
    repository = repository_with(shop.START)
    with server.github.fail(WRITES, "^/repos/", after=took_effect) as outage:
        pull = open_pull(repository, shop.NEW_RULE, shop.TITLE, shop.BODY)
        wait_for(lambda: server.ledger(pull) and verdicts(server.ledger(pull), "qa") and outage.count > 3)
        assert verdicts(server.ledger(pull), "qa") == [("qa", "changes_requested")]
        assert took_effect or (not pull.checks() and not pull.comments)
    wait_for(lambda: (row := server.ledger(pull).pull).revision == row.checks_revision == row.comments_revision)
    assert results(pull) == ("failure", "success", "failure", "cancelled")
    assert (len(repository.checks.by_id), len(pull.comments)) == (4, 2)
    assert len(pull.checks()["prgate / qa"].annotations) == 1


def test_a_clean_push_takes_at_most_twelve_calls_and_a_repeated_event_writes_nothing(server, repository_with):
    pull = open_pull(repository_with(shop.START), None, shop.TITLE, shop.BODY)
    server.settle()

    def calls(since):
        return [each for each in server.github.requests[since:] if pull.repository.full_name in each.path]

    before = len(server.github.requests)
    pull.push({"more.txt": "More work.\n"})
    server.settle()
    assert result(pull) == "success"
    assert len(calls(before)) <= 12

    before = len(server.github.requests)
    pull.announce("synchronize", None)
    server.settle()
    assert len(calls(before)) == 1
    assert writes(server.github, before) == []
