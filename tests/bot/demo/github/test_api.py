import time

import jwt
import pytest
import requests

from bot.demo.github import WRITES

SHOP = "/repos/acme/shop"
NOTE = {"path": "a", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m"}


def signed(app, lasts=540, **claims):
    now = int(time.time())
    return jwt.encode({"iss": str(app.id), "iat": now - 60, "exp": now + lasts} | claims, app.private_key, "RS256")


def output(**fields):
    return {"output": {"title": "t", "summary": "s"} | fields}


def test_only_a_sound_jwt_is_the_app(app, call):
    assert call("GET", "/app", token=signed(app, iss=app.client_id)).status_code == 200
    unsigned = jwt.encode({"iss": str(app.id), "iat": 1, "exp": time.time() + 60}, None, "none")
    for token in (signed(app, 700), signed(app, -1), signed(app, iss="1"), unsigned, None):
        assert call("GET", "/app", token=token).status_code == 401
    assert call("GET", "/installation/repositories", token=signed(app)).status_code == 401


def test_a_token_is_long_expires_and_cannot_be_widened(github, app, shop, call):
    def mint(body=None):
        return call("POST", f"/app/installations/{app.installation.id}/access_tokens", body, signed(app))

    assert mint({"permissions": {"contents": "write"}}).status_code == 422
    assert mint({"repository_ids": [github.create_repository("other/site").id]}).status_code == 422
    assert call("GET", SHOP, token=mint({"repositories": ["shop"]}).json()["token"]).ok
    github.token_seconds = 0
    token = mint().json()["token"]
    assert len(token) > 500
    assert call("GET", SHOP, token=token).status_code == 401


def test_check_runs_are_held_to_githubs_limits(call, pull):
    def status(fields):
        return call("POST", f"{SHOP}/check-runs", {"name": "prgate", "head_sha": pull.head_sha} | fields).status_code

    refused = [
        {"head_sha": "0" * 40},
        {"head_sha": "main"},
        {"status": "completed"},
        {"conclusion": "stale"},
        {"conclusion": None},
        {"output": {"title": "t"}},
        output(summary="я" * 32_768),
        output(text="я" * 32_768),
        output(annotations=[NOTE] * 51),
        output(annotations=[NOTE | {"start_line": 0}]),
        output(annotations=[NOTE | {"end_line": 2, "start_column": 1}]),
        output(annotations=[NOTE | {"title": "t" * 256}]),
    ]
    assert list(map(status, refused)) == [422] * len(refused)
    assert pull.checks() == {}
    assert status(output(summary="s" * 65_535, annotations=[NOTE] * 50)) == 201


def test_a_completed_run_stays_so_and_only_a_newer_one_replaces_it(call, pull):
    new = {"name": "prgate", "head_sha": pull.head_sha}
    run = call("POST", f"{SHOP}/check-runs", new | {"status": "queued", "conclusion": "neutral"}).json()
    assert call("PATCH", f"{SHOP}/check-runs/{run['id']}", {"status": "in_progress"}).json()["status"] == "completed"
    assert pull.checks()["prgate"].passes
    call("POST", f"{SHOP}/check-runs", new)
    assert not pull.checks()["prgate"].passes
    assert call("GET", f"{SHOP}/commits/refunds/check-runs").json()["total_count"] == 1


def test_check_runs_are_written_only_by_their_own_app(github, shop, call, pull):
    new = {"name": "prgate", "head_sha": pull.head_sha}
    assert call("POST", f"{SHOP}/check-runs", new, github.token()).status_code == 403
    foreign = shop.checks.create(github.create_app(name="other"), new)
    assert call("PATCH", f"{SHOP}/check-runs/{foreign.id}", {"conclusion": "success"}).status_code == 403


def test_a_comments_length_is_counted_in_characters(call, pull):
    bodies = ["я" * 65_536, "a" * 65_537, " "]
    assert [call("POST", f"{SHOP}/issues/1/comments", {"body": it}).status_code for it in bodies] == [201, 422, 422]


def test_writing_on_a_pull_request_takes_more_than_the_permission_for_issues(app, shop, call, pull):
    shop.open_issue("Refunds")
    app.installation.permissions["pull_requests"] = "read"
    assert [call("POST", f"{SHOP}/issues/{it}/comments", {"body": "a"}).status_code for it in (1, 2)] == [403, 201]


def test_a_stranger_sees_and_does_only_what_the_public_may(github, shop, call, pull):
    token = github.token("guest")
    assert call("GET", SHOP, token=token).status_code == requests.get(github.api_url + SHOP).status_code == 404
    shop.private = False
    assert call("GET", f"{SHOP}/collaborators/guest/permission").json()["permission"] == "read"
    assert call("POST", f"{SHOP}/issues", {"title": "a", "labels": ["bug"]}, token).json()["labels"] == []
    assert call("PATCH", f"{SHOP}/pulls/1", {"title": "a"}, token).status_code == 403
    assert call("POST", f"{SHOP}/issues/1/labels", {"labels": ["bug"]}, token).status_code == 403


def test_an_archived_repository_takes_no_write(shop, call, pull):
    shop.archived = True
    assert call("POST", f"{SHOP}/issues/1/comments", {"body": "a"}).status_code == 403


def test_lists_come_thirty_at_a_time_and_link_by_the_repositorys_id(github, shop, call):
    for number in range(31):
        shop.create_label(str(number))
    first = call("GET", f"{SHOP}/labels")
    assert (len(first.json()), first.links["next"]["url"]) == (
        30,
        f"{github.api_url}/repositories/{shop.id}/labels?page=2",
    )
    assert not call("GET", f"/repositories/{shop.id}/labels?page=2").links


def test_a_former_name_redirects_until_it_is_taken(github, shop, call):
    shop.rename("store")
    assert (call("GET", SHOP).status_code, call("POST", f"{SHOP}/issues", {"title": "a"}).status_code) == (301, 307)
    newcomer = github.create_repository("acme/shop")
    assert call("GET", SHOP).json()["id"] == newcomer.id


def test_a_stale_head_is_served_until_it_ends(call, pull):
    old = pull.head_sha
    pull.serve_stale_head()
    new = pull.push({"a": "1"})
    assert call("GET", f"{SHOP}/pulls/1").json()["head"]["sha"] == old
    pull.serve_stale_head(0)
    assert call("GET", f"{SHOP}/pulls/1").json()["head"]["sha"] == new


@pytest.mark.parametrize("after", [False, True])
def test_a_dropped_call_takes_effect_only_if_told_and_is_recorded(github, call, pull, after):
    fault = github.fail(WRITES, "/comments$", kind="drop", after=after, times=1)
    assert call("GET", f"{SHOP}/issues/1/comments").ok
    with pytest.raises(requests.ConnectionError):
        call("POST", f"{SHOP}/issues/1/comments", {"body": "a"})
    call("POST", f"{SHOP}/issues/1/comments", {"body": "b"})
    assert (fault.count, len(pull.comments)) == (1, 1 + after)
    assert [(it.body, it.status) for it in github.requests] == [
        (None, 200),
        ({"body": "a"}, None),
        ({"body": "b"}, 201),
    ]


def test_a_seed_fails_the_same_calls(github, shop, call):
    def statuses():
        with github.fail(probability=0.3, seed=7):
            return [call("GET", SHOP).status_code for _ in range(15)]

    first = statuses()
    assert set(first) == {200, 502}
    assert statuses() == first
