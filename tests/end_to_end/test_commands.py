import pytest

from bot.demo import shop
from bot.jobs.obey import RATE
from rules.events import Rechecked, Retitled, Waived
from tests.pulls import GOOD_TITLE, blocks, open_pull, result, said


@pytest.fixture
def rejected(server, repository_with):
    pull = open_pull(repository_with(), title="stuff")
    server.settle()
    return pull


def ask(server, pull, text, author=None):
    comment = pull.comment(text, author=author)
    server.settle()
    return comment


def events(server, pull, kind):
    return [event for event in server.ledger(pull).events if isinstance(event, kind)]


def test_the_author_may_ask_for_help_the_status_and_a_new_title(server, rejected):
    comment = ask(server, rejected, "Please:\r\n/gate help\r\n /GATE Status ")
    assert comment.reactions == ["+1"]
    help_text, status = said(rejected, "reply")
    assert "/gate waive" in help_text and "format" in status
    ask(server, rejected, f'/gate retitle "{GOOD_TITLE}"')
    assert (rejected.title, result(rejected)) == (GOOD_TITLE, "success")
    assert events(server, rejected, Retitled) == [Retitled(GOOD_TITLE, rejected.author.login)]


def test_a_reaction_that_is_refused_costs_no_reply(server, rejected):
    server.github.fail("POST", "/reactions$", status=403)
    ask(server, rejected, "/gate status")
    assert len(said(rejected, "reply")) == 1


def test_a_waiver_is_recorded_with_who_and_why(server, rejected):
    ids = tuple(finding.id for finding in blocks(server.ledger(rejected)))
    ask(server, rejected, f"/gate waive {', '.join(f'`{each}`' for each in ids)} - an import", "maintainer")
    assert events(server, rejected, Waived) == [Waived(ids, "maintainer", "an import")]
    assert result(rejected) == "success"
    other = open_pull(rejected.repository, title="stuff")
    server.settle()
    assert result(other) == "failure"


def test_only_another_person_with_write_permission_may_waive(server, rejected):
    rejected.repository.collaborators |= {rejected.author.login: "admin", "reader": "triage", "other[bot]": "write"}
    command = f"/gate waive {blocks(server.ledger(rejected))[0].id} trust me"
    comments = [ask(server, rejected, command, who) for who in (None, "reader", "Copilot", "other[bot]")]
    assert [each.reactions for each in comments] == [["confused"]] * 3 + [[]]
    assert "other than the author" in said(rejected, "refusal")[0]
    assert not events(server, rejected, Waived)


def test_an_author_under_a_new_login_is_still_the_author(server, repository_with):
    repository = repository_with()
    repository.collaborators[f"renamed-{repository.id}"] = "write"
    pull = open_pull(repository, title="stuff", author=f"first-{repository.id}")
    server.settle()
    pull.author = server.github.user(f"renamed-{repository.id}")
    ask(server, pull, f"/gate waive {blocks(server.ledger(pull))[0].id} trust me")
    assert "other than the author" in said(pull, "refusal")[0]


def test_a_mistake_gets_a_short_reason(server, rejected):
    known = blocks(server.ledger(rejected))[0].id
    mistakes = {
        "rechek": "/gate recheck",
        f"waive {known}": "Say why",
        "waive because": "by its id",
        f"waive {known} {'0' * 16} because": "nothing was waived",
        "unblock": "not blocked",
        "retitle": "Give the new title",
    }
    for typed, reason in mistakes.items():
        ask(server, rejected, f"/gate {typed}", "maintainer")
        assert reason in said(rejected, "refusal")[-1]
    assert not events(server, rejected, Waived)


def test_a_command_runs_once_and_never_from_code_a_quote_or_an_edit(server, rejected):
    comment = ask(server, rejected, "/gate recheck")
    comment.announce("created")
    comment.edit("/gate recheck\n\nThanks!")
    ask(server, rejected, "> /gate recheck\n\n```\n/gate recheck\n```").edit("/gate recheck")
    server.settle()
    assert len(events(server, rejected, Rechecked)) == 1


def test_a_comment_that_someone_rewrites_before_it_is_read_does_nothing(server, rejected):
    server.github.deliveries.hold()
    comment = rejected.comment("/gate status", author="maintainer")
    comment.edit(f"/gate waive {blocks(server.ledger(rejected))[0].id} fine", by=rejected.author.login)
    server.github.deliveries.release()
    server.settle()
    assert not events(server, rejected, Waived)
    assert "edited" in said(rejected, "refusal")[0]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_bot_that_keeps_asking_is_told_once_and_then_ignored(server, repository_with, order):
    pull = open_pull(repository_with(), author="helper[bot]")
    server.settle()
    deliveries = server.github.deliveries
    deliveries.hold()
    for _ in range(RATE + 3):
        pull.comment("/gate status")
    deliveries.held = list(order(deliveries.held))
    deliveries.release()
    server.settle()
    assert (len(said(pull, "reply")), len(said(pull, "refusal"))) == (RATE, 1)
    assert ask(server, pull, "/gate status", "maintainer").reactions == ["+1"]


@pytest.mark.needs("bwrap")
def test_a_forks_code_runs_only_after_ok_to_test_for_that_commit(server, repository_with):
    repository = repository_with(shop.START)
    repository.fork("outsider").push("work", {"work.txt": "work"}, GOOD_TITLE)
    pull = repository.open_pull("outsider:work", GOOD_TITLE, shop.BODY, author="outsider")
    ask(server, pull, "/gate ok-to-test")
    assert result(pull) == "action_required"
    assert not any('"suite"' in line and repository.full_name in line for line in server.log.splitlines())
    ask(server, pull, "/gate ok-to-test", "maintainer")
    assert result(pull) == "success"

    pull.rerun("prgate / qa", by="stranger")
    pull.rerun("prgate / qa", by="maintainer")
    pull.rerun(by="maintainer")
    server.settle()
    assert (events(server, pull, Rechecked), result(pull)) == ([Rechecked("maintainer")] * 2, "success")

    allowed = pull.head_sha
    pull.push({"work.txt": "other work"})
    ask(server, pull, f"/gate ok-to-test {allowed[:7]}", "maintainer")
    assert result(pull) == "action_required"
