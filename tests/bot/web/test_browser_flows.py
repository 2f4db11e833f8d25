import base64
import hashlib
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
import responses

from bot.github.browser_flows import OAuthFlow, convert_manifest, strangers_can_read
from bot.github.errors import GitHubError

WEB = "https://github.test"
API = f"{WEB}/api/v3"
TOKEN_URL = f"{WEB}/login/oauth/access_token"
CONVERSION_URL = f"{API}/app-manifests/the-code/conversions"
FLOW = OAuthFlow(WEB, "client", "hush", "https://gate.test/auth/callback")
VERIFIER = "v" * 64
FAILURES = [{"status": 502}, {"body": "<html>"}, {"json": {}}, {"json": []}, {"body": requests.Timeout("the-code")}]


@pytest.fixture
def web():
    with responses.RequestsMock() as mock:
        yield mock


def test_the_browser_carries_the_challenge_but_neither_the_verifier_nor_the_secret():
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    assert parse_qs(urlsplit(FLOW.authorize_url("the-state", VERIFIER)).query) == {
        "response_type": ["code"],
        "client_id": ["client"],
        "redirect_uri": [FLOW.callback_url],
        "state": ["the-state"],
        "code_challenge": [challenge],
        "code_challenge_method": ["S256"],
    }


@pytest.mark.parametrize("seconds", [28800, None])
def test_the_code_is_traded_with_the_verifier(web, seconds):
    web.post(
        TOKEN_URL, json={"access_token": "t", "token_type": "bearer"} | ({"expires_in": seconds} if seconds else {})
    )
    token = FLOW.exchange("the-code", VERIFIER)
    assert (token.access_token.get_secret_value(), token.expires_in) == ("t", seconds)
    sent = web.calls[0].request
    assert sent.headers["Accept"] == "application/json"
    assert parse_qs(sent.body)["code_verifier"] == [VERIFIER]
    assert parse_qs(sent.body)["client_secret"] == ["hush"]


def test_a_refusal_that_comes_with_status_200_is_an_error(web):
    web.post(TOKEN_URL, json={"error": "bad_verification_code", "error_description": "The code has expired."})
    with pytest.raises(GitHubError, match="The code has expired") as raised:
        FLOW.exchange("the-code", VERIFIER)
    assert not raised.value.transient


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize(
    ("url", "call"),
    [
        (TOKEN_URL, lambda: FLOW.exchange("the-code", VERIFIER)),
        (CONVERSION_URL, lambda: convert_manifest(API, "the-code")),
    ],
)
def test_an_unusable_answer_is_an_error_that_does_not_quote_the_code(web, url, call, failure):
    web.post(url, **failure)
    with pytest.raises(GitHubError) as raised:
        call()
    assert raised.value.transient
    assert "the-code" not in str(raised.value)


def test_a_manifest_becomes_keys_with_or_without_a_webhook_secret(web):
    keys = {"pem": "key-text", "client_id": "c", "client_secret": "hush", "webhook_secret": None}
    web.post(CONVERSION_URL, status=201, json={"id": 7, "html_url": f"{WEB}/apps/prgate", **keys})
    app = convert_manifest(API, "the-code")
    assert (app.id, app.pem.get_secret_value(), app.webhook_secret) == (7, "key-text", None)
    assert "key-text" not in repr(app)


@pytest.mark.parametrize("answer", [{"status": 401}, {"json": {"id": 8, "full_name": "a/b"}}, *FAILURES])
def test_only_the_repository_itself_shows_that_strangers_can_read_it(web, answer):
    web.get(f"{API}/repositories/7", **answer)
    assert not strangers_can_read(API, 7)


def test_githubs_own_host_is_not_asked_as_a_stranger(web):
    assert strangers_can_read("https://api.github.test", 7)
    assert not web.calls
