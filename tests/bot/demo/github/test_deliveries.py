import hashlib
import hmac
import json

import pytest


@pytest.fixture
def issue(shop, events):
    opened = shop.open_issue("Refunds")
    events()
    return opened


def bodies(received):
    return [payload["comment"]["body"] for _, body in received if "comment" in (payload := json.loads(body))]


def test_a_delivery_is_signed_over_its_bytes(github, app, pull, received):
    pull.comment("Привет")
    github.deliveries.wait()
    headers, body = received[-1]
    signature = hmac.new(app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    assert (headers["X-Hub-Signature-256"], headers["X-GitHub-Event"]) == (f"sha256={signature}", "issue_comment")
    assert json.loads(body)["installation"]["id"] == app.installation.id
    assert "pull_request" in json.loads(body)["issue"]


def test_a_pull_requests_life_is_told(shop, pull, events):
    shop.set_branch("release", "main")
    assert events()[-1] == "pull_request.opened"
    pull.convert_to_draft()
    pull.ready()
    pull.edit(title=pull.title)
    pull.edit(base="release")
    pull.add_label("bug")
    pull.close()
    missed = pull.push({"a": "1"})
    pull.reopen()
    actions = [event.removeprefix("pull_request.") for event in events() if event != "check_suite.requested"]
    assert actions == ["converted_to_draft", "ready_for_review", "edited", "labeled", "closed", "reopened"]
    assert pull.head_sha == missed


def test_the_app_hears_of_its_own_writes_and_of_reruns(call, pull, events):
    events()
    call("POST", "/repos/acme/shop/issues/1/comments", {"body": "a"})
    call("POST", "/repos/acme/shop/check-runs", {"name": "prgate", "head_sha": pull.head_sha})
    pull.rerun("prgate")
    pull.rerun()
    assert events() == [
        "issue_comment.created",
        "check_run.created",
        "check_run.rerequested",
        "check_suite.rerequested",
    ]


def test_nothing_is_told_without_a_subscription_or_while_suspended(app, issue, events):
    app.events.remove("issue_comment")
    issue.comment("a")
    app.installation.suspend()
    issue.close()
    assert events() == ["installation.suspend"]


def test_held_deliveries_go_out_as_they_were_rearranged(github, issue, received):
    github.deliveries.hold()
    for body in "abc":
        issue.comment(body)
    github.deliveries.wait()
    assert bodies(received) == []
    first, _, third = github.deliveries.held
    github.deliveries.held = [third, first, third]
    github.deliveries.release()
    github.deliveries.wait()
    assert bodies(received) == ["c", "a", "c"]
    assert received[-1][0]["X-GitHub-Delivery"] == received[-3][0]["X-GitHub-Delivery"]


def test_a_disturbance_drops_doubles_and_reorders(github, issue, received):
    github.deliveries.disturb(drop=0.2, duplicate=0.2, reorder=0.3, seed=1)
    for number in range(40):
        issue.comment(str(number))
    github.deliveries.wait()
    arrived = list(map(int, bodies(received)))
    assert len(set(arrived)) < min(len(arrived), 40)
    assert arrived != sorted(arrived)
    assert sum(it.status_code == 0 for it in github.deliveries.sent) == 40 - len(set(arrived))
