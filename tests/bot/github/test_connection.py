import json
import logging
import os
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import unquote

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from bot.github import connection
from bot.github.errors import GitHubError, NotFoundError, RateLimitedError
from bot.github.paths import segment
from bot.github.repository import RepositoryClient


@pytest.mark.parametrize(
    ("fault", "status", "transient"),
    [
        ({"status": 502}, 502, True),
        ({"kind": "drop"}, None, True),
        ({"status": 422}, 422, False),
        ({"status": 403}, 403, False),
    ],
)
def test_a_failed_write_is_sent_once_and_says_whether_to_try_again(github, client, pull, fault, status, transient):
    github.fail("POST", "/comments", after=True, **fault)
    with pytest.raises(GitHubError) as raised:
        client.create_comment(pull.number, "Hello")
    assert (raised.value.status, raised.value.transient) == (status, transient)
    assert len(pull.comments) == 1


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(
    ("kind", "told", "wait"), [("primary", 900, 900), ("secondary", 30, 30), ("secondary", None, 60)]
)
def test_a_rate_limit_says_how_long_and_stops_further_requests(github, client, status, kind, told, wait):
    github.fail("GET", kind=kind, status=status, retry_after=told, times=1)
    with pytest.raises(RateLimitedError) as first:
        client.details()
    sent = len(github.requests)
    with pytest.raises(RateLimitedError) as second:
        client.labels()
    assert wait - 5 < second.value.retry_after <= first.value.retry_after <= wait
    assert first.value.transient
    assert len(github.requests) == sent


def test_a_rate_limit_holds_for_one_installation_and_then_ends(github, app, app_client, client):
    app.public = True
    github.create_repository("other/site")
    other = app_client.repository(app.install("other").id, "other/site")
    github.fail("GET", kind="secondary", retry_after=1, times=1)
    with pytest.raises(RateLimitedError):
        client.details()
    with pytest.raises(RateLimitedError) as raised:
        app_client.repository(app.installation.id, "acme/shop").details()
    assert other.details().full_name == "other/site"
    time.sleep(raised.value.retry_after)
    assert client.details().full_name == "acme/shop"


def test_a_rate_limit_that_names_no_time_is_waited_out_for_ever_longer_until_a_call_gets_through(
    github, client, monkeypatch
):
    waits = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(monotonic=lambda: sum(waits)))
    for refusals in (6, 1):
        github.fail("GET", kind="secondary", times=refusals)
        for _ in range(refusals):
            with pytest.raises(RateLimitedError) as raised:
                client.details()
            waits.append(raised.value.retry_after)
        client.details()
    assert waits == [60, 120, 240, 480, 960, 960, 60]


def test_threads_share_a_kept_connection(github, client):
    client.details()
    for _ in range(5):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(client.details).result()
    assert github.server.accepted == 1


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_opens_its_own_connection(github, client):
    client.details()
    if not (child := os.fork()):
        try:
            client.details()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert github.server.accepted == 2


def test_a_renamed_repository_is_followed_for_reads_and_writes(client, shop, pull):
    shop.rename("store")
    assert client.details().full_name == "acme/store"
    client.create_comment(pull.number, "Hello")
    assert [comment.body for comment in pull.comments] == ["Hello"]
    assert client.issue(pull.number).is_pull


def test_every_page_is_read(github, client, pull):
    for number in range(201):
        pull.comment(str(number))
    assert [comment.body for comment in client.comments(pull.number)] == [str(number) for number in range(201)]
    assert sum(request.path.endswith("/comments") for request in github.requests) == 3


@pytest.mark.parametrize(("status", "header", "form"), [(200, "Link", '<{}>; rel="next"'), (301, "Location", "{}")])
def test_the_token_follows_no_link_to_another_host(listen, status, header, form):
    visits = []
    elsewhere = listen(lambda request: visits.append(request) or Response("[]"))
    api = listen(lambda _: Response("[]", status, {header: form.format(f"{elsewhere}/labels")}))
    with pytest.raises(GitHubError, match="gets no token"):
        RepositoryClient.with_token(api, "token", "acme/shop").labels()
    assert visits == []


def test_a_loop_of_redirects_ends(listen):
    api = listen(lambda request: Response("", 301, {"Location": request.url}))
    with pytest.raises(GitHubError, match="keeps redirecting"):
        RepositoryClient.with_token(api, "token", "acme/shop").details()


@pytest.mark.parametrize(("status", "text"), [(200, "<html>"), (200, "{}"), (200, "[1]"), (502, "<html>"), (500, "[]")])
@pytest.mark.parametrize("call", ["details", "labels"])
def test_an_answer_that_is_not_githubs_is_an_error(listen, status, text, call):
    client = RepositoryClient.with_token(listen(lambda _: Response(text, status)), "token", "acme/shop")
    with pytest.raises(GitHubError) as raised:
        getattr(client, call)()
    assert raised.value.transient


def test_a_silent_server_times_out(listen, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT", httpx.Timeout(0.05))
    api = listen(lambda _: time.sleep(0.5) or Response("[]"))
    with pytest.raises(GitHubError, match=r"No answer .*Timeout"):
        RepositoryClient.with_token(api, "token", "acme/shop").labels()


def test_the_api_version_can_be_chosen(listen):
    api = listen(lambda request: Response(json.dumps([{"name": request.headers["X-GitHub-Api-Version"]}])))
    assert RepositoryClient.with_token(api, "token", "a/b").labels() == ("2022-11-28",)
    assert RepositoryClient.with_token(f"{api}/", "token", "a/b", "2026-03-10").labels() == ("2026-03-10",)


def test_a_refusal_names_the_missing_permission(app, client, pull):
    app.installation.permissions["pull_requests"] = "read"
    with pytest.raises(GitHubError, match="needs pull_requests=write"):
        client.create_comment(pull.number, "Hello")


@pytest.mark.parametrize("fault", [{"status": 401}, {"status": 500}, {"kind": "drop"}, {"kind": "primary"}])
def test_no_token_shows_in_an_error_a_log_or_a_repr(github, client, caplog, fault):
    caplog.set_level(logging.DEBUG)
    github.fail("GET", **fault)
    with pytest.raises(GitHubError) as raised:
        client.details()
    told = traceback.TracebackException.from_exception(raised.value).format()
    held = vars(client._connection._credential)
    assert github.tokens
    assert not any(token in f"{''.join(told)} {caplog.text} {held}" for token in github.tokens)
    assert raised.value.__context__ is None


def test_a_token_pasted_with_a_line_end_works_and_a_broken_one_is_not_quoted(github, shop):
    token = github.token()
    assert RepositoryClient.with_token(github.api_url, f" {token}\r\n", "acme/shop").details().id == shop.id
    with pytest.raises(GitHubError, match="holds characters") as raised:
        RepositoryClient.with_token(github.api_url, f"{token}\nmore", "acme/shop").details()
    assert token not in str(raised.value)


@given(st.text(min_size=1).filter(lambda text: text not in (".", "..")))
def test_any_text_stays_one_part_of_a_path(text):
    parts = httpx.URL(f"http://127.0.0.1/labels/{segment(text)}").raw_path.decode().split("/")
    assert list(map(unquote, parts)) == ["", "labels", text]


@pytest.mark.parametrize("text", ["", ".", ".."])
def test_no_text_names_the_parent_path(text):
    with pytest.raises(NotFoundError):
        segment(text)
