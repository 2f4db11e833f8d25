import time
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlmodel import select, update

from bot.store.tables import SignInRow
from tests.bot.web.pages import Site, hidden_field


def is_signed_in(client):
    return client.get("/pulls.json").status_code == 200


def rows(site):
    with site.database.read() as session:
        return session.exec(select(SignInRow)).all()


def test_sign_in_uses_pkce_and_returns_to_the_page_that_asked(site):
    client = site.browser()
    asked = parse_qs(urlsplit(client.get("/auth/sign-in").location).query)
    assert asked["code_challenge_method"] == ["S256"]
    assert not is_signed_in(client)
    assert client.get(site.consent(client, "dev", "/pulls?status=blocked")).location == "/pulls?status=blocked"
    assert is_signed_in(client)


@pytest.mark.parametrize(
    "back", ["//example.com", "https://example.com", "/\\example.com", "/\t/example.com", "/auth/callback?code=1", ""]
)
def test_it_returns_only_to_a_page_of_this_site(site, back):
    client = site.browser()
    assert client.get(site.consent(client, "dev", back)).location == "/"


def test_a_sign_in_begun_in_another_browser_is_refused(site):
    callback, other = site.consent(site.browser(), "dev"), site.browser()
    assert other.get(callback).status_code == 403
    other.get("/auth/sign-in")
    assert other.get(callback).status_code == 403
    assert not is_signed_in(other)


@pytest.mark.parametrize(("word", "cause"), [("error=", "cancelled"), ("code=0", "Bad verification code")])
def test_a_sign_in_that_github_refuses_says_why(site, word, cause):
    client = site.browser()
    page = client.get(site.consent(client, "dev").replace("code=", word))
    assert page.status_code == 403
    assert cause in page.text


def test_neither_the_cookie_nor_the_database_holds_the_token(site):
    cookie = site.browser("dev").get_cookie("prgate")
    token = list(site.github.tokens)[-1]
    assert token.startswith("ghu_")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    stored = repr([row.model_dump() for row in rows(site)])
    assert token not in cookie.value + stored
    assert cookie.value not in stored


def test_signing_out_ends_the_session_for_a_copy_of_the_cookie_too(site):
    client, copy = site.browser("dev"), site.browser()
    copy.set_cookie("prgate", client.get_cookie("prgate").value)
    assert client.post("/auth/sign-out").status_code == 403
    assert is_signed_in(copy)
    client.post("/auth/sign-out", data={"csrf": hidden_field(client.get("/"), "csrf")})
    assert not is_signed_in(copy)


def test_a_session_expires_and_its_row_goes_with_the_next_sign_in(site):
    client = site.browser("dev")
    with site.database.write() as session:
        session.exec(update(SignInRow).values(expires_at=time.time()))
    assert not is_signed_in(client)
    site.browser("other")
    assert [row.login for row in rows(site)] == ["other"]


def test_revoking_the_app_on_github_signs_the_person_out(site):
    path, client = site.pull(site.repository(leaver="read")), site.browser("leaver")
    site.github_app.revoke("leaver")
    assert client.get(path, follow_redirects=True).status_code == 404
    assert not is_signed_in(client)


def test_behind_https_the_cookie_is_secure_and_bound_to_the_host(github, tmp_path):
    client = Site(github, tmp_path / "data", "https://gate.test").browser("dev")
    assert client.get_cookie("__Host-prgate", "gate.test").secure
    assert is_signed_in(client)


def test_with_no_client_id_the_pages_say_how_to_turn_sign_in_on(github, tmp_path):
    client = Site(github, tmp_path / "data", client_id=None, client_secret=None).browser()
    assert all("PRGATE_CLIENT_ID" in client.get(path).text for path in ("/", "/auth/sign-in"))
