import re
from unittest.mock import patch

import pytest

from rules.verdict import Gate, Severity, Verdict, Waiting
from tests.bot.web.pages import hidden_field
from tests.reviews import FORMAT, HEAD, QA, finding, rejection

ROTATE, OTHER = finding("Rotate the key.", Severity.SIGNOFF), finding("A test was deleted.", Severity.SIGNOFF)
SIGNOFF_OPEN = (FORMAT, QA, Verdict(Gate.SECOPS, (ROTATE,)))
WAIVER = {"subject": ROTATE.id, "reason": "It is rotated."}


def opened(site, repository, *history, **fields):
    """A press asks GitHub who the author is, so the pull request is there too."""
    for branch in ("main", "work"):
        repository.push(branch, {branch: ""})
    return site.pull(repository, *history, number=repository.open_pull("work", "feat: work").number, **fields)


def form_of(client, path):
    page = client.get(path)
    return {"csrf": hidden_field(page, "csrf"), "revision": client.get(f"{path}.json").json["revision"]}


def press(client, path, command, **fields):
    return client.post(f"{path}/{command}", data=form_of(client, path) | fields)


def offered(client, path):
    return set(re.findall(f'action="{path}/([a-z-]+)"', client.get(path).text))


def last_entry(client, path):
    return client.get(f"{path}.json").json["timeline"][-1]


@pytest.mark.parametrize(
    ("login", "role", "buttons"),
    [
        ("reviewer", "write", {"waive", "recheck"}),
        ("dev", "admin", {"waive", "recheck"}),
        ("dev", "write", {"recheck"}),
        ("reviewer", "triage", set()),
    ],
)
def test_a_waiver_is_offered_to_and_taken_from_only_those_who_may_give_it(site, login, role, buttons):
    path, client = opened(site, site.repository(**{login: role}), *SIGNOFF_OPEN), site.browser(login)
    assert offered(client, path) == buttons
    assert press(client, path, "waive", **WAIVER).status_code == (303 if "waive" in buttons else 403)
    assert client.get(f"{path}.json").json["green"] is ("waive" in buttons)


def test_a_waiver_is_recorded_once_with_who_and_why_and_sets_off_the_jobs(site):
    path, client = opened(site, site.repository(reviewer="write"), *SIGNOFF_OPEN), site.browser("reviewer")
    form, queued = form_of(client, path) | WAIVER, site.resources.queue.backlog()
    assert [client.post(f"{path}/waive", data=form).status_code for _ in range(2)] == [303, 303]
    (waiver,) = (entry for entry in client.get(f"{path}.json").json["timeline"] if entry["kind"] == "waived")
    assert (waiver["by"], waiver["quote"], waiver["findings"][0]["id"]) == ("reviewer", "It is rotated.", ROTATE.id)
    assert site.resources.queue.backlog() > queued


def test_a_reason_that_starts_with_another_id_does_not_waive_that_too(site):
    path = opened(site, site.repository(reviewer="write"), FORMAT, QA, Verdict(Gate.SECOPS, (ROTATE, OTHER)))
    client = site.browser("reviewer")
    press(client, path, "waive", subject=ROTATE.id, reason=f"{OTHER.id} is the real one")
    assert [each["id"] for each in client.get(f"{path}.json").json["open_signoffs"]] == [OTHER.id]


def test_a_form_from_elsewhere_or_from_nobody_does_nothing(site):
    path = opened(site, site.repository(private=False, reviewer="write"), *SIGNOFF_OPEN)
    client, anothers = site.browser("reviewer"), form_of(site.browser("stranger"), path)
    for form in ({}, {"csrf": "é"}, anothers):
        assert client.post(f"{path}/waive", data=form | WAIVER).status_code == 403
    assert site.browser().post(f"{path}/waive", data=form_of(client, path) | WAIVER).status_code == 401
    assert client.get(f"{path}/waive", query_string=form_of(client, path) | WAIVER).status_code == 405
    assert not client.get(f"{path}.json").json["green"]


def test_the_permission_is_asked_of_github_at_the_press(site, a_minute_passes):
    repository = site.repository(reviewer="write")
    path, client = opened(site, repository, *SIGNOFF_OPEN), site.browser("reviewer")
    form = form_of(client, path) | WAIVER
    repository.collaborators["reviewer"] = "read"
    page = client.post(f"{path}/waive", data=form)
    assert page.status_code == 403
    assert "needs a person with write permission" in page.text


@pytest.mark.parametrize("stored_login", ["old-login", "new-login"])
def test_an_author_who_changes_their_login_is_still_the_author(site, stored_login):
    repository = site.repository(**{"old-login": "write", "new-login": "write"})
    path, client = opened(site, repository, *SIGNOFF_OPEN, author=stored_login), site.browser("old-login")
    author = repository.pulls[0].author = site.github.user("old-login")
    with patch.object(author, "login", "new-login"):
        assert "someone other than the author" in press(client, path, "waive", **WAIVER).text


@pytest.mark.parametrize(
    ("command", "fields", "status"),
    [
        ("waive", {"subject": ROTATE.id, "reason": "  "}, 403),
        ("waive", {"subject": "0" * 16, "reason": "why"}, 403),
        ("waive", {"subject": ROTATE.id, "reason": "x" * 100_000}, 413),
        ("waive", {"reason": f"{ROTATE.id} why"}, 400),
        ("ok-to-test", {}, 400),
        ("unblock", {}, 403),
        ("retitle", {"reason": "feat: other"}, 404),
    ],
)
def test_a_bad_form_changes_nothing(site, command, fields, status):
    path, client = opened(site, site.repository(reviewer="write"), *SIGNOFF_OPEN), site.browser("reviewer")
    assert press(client, path, command, **fields).status_code == status
    assert last_entry(client, path)["kind"] == "judged"


def test_a_blocked_pull_request_is_unblocked(site):
    path = opened(site, site.repository(reviewer="write"), FORMAT, rejection(), corrections=0)
    client = site.browser("reviewer")
    assert offered(client, path) == {"unblock", "waive"}
    press(client, path, "unblock", reason="One more try.")
    assert client.get(f"{path}.json").json["status"] == "awaiting_qa"


def test_ok_to_test_is_for_the_commit_that_the_page_showed(site):
    path = opened(site, site.repository(reviewer="write"), FORMAT, waiting=Waiting("A fork.", needs_person=True))
    client = site.browser("reviewer")
    assert f'name="subject" value="{HEAD}"' in client.get(path).text
    assert "The head is now" in press(client, path, "ok-to-test", subject="a" * 40).text
    assert last_entry(client, path)["kind"] == "judged"
    press(client, path, "ok-to-test", subject=HEAD)
    assert last_entry(client, path)["kind"] == "fork_allowed"


def test_a_workflow_that_awaits_approval_on_github_has_no_button_that_would_do_nothing(site):
    waiting = Waiting("The workflow waits for approval.", needs_person=True)
    path = site.pull(site.repository(reviewer="write"), waiting=waiting, terms={"uses_actions": True})
    assert offered(site.browser("reviewer"), path) == {"recheck"}


def test_rechecks_are_rationed(site):
    path, client = opened(site, site.repository(), FORMAT), site.browser("dev")
    assert [press(client, path, "recheck").status_code for _ in range(6)] == [303] * 5 + [403]


def test_a_closed_pull_request_has_no_buttons(site):
    path = opened(site, site.repository(reviewer="write"), *SIGNOFF_OPEN, state="merged")
    client = site.browser("reviewer")
    assert offered(client, path) == set()
    assert press(client, path, "waive", **WAIVER).status_code == 403
