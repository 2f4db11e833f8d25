import json
import shutil
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
import requests
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from werkzeug import Response

VERIFIER = "v" * 43


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def manifest_for(home, **fields):
    addresses = {"url": home, "redirect_url": f"{home}/made", "setup_url": f"{home}/installed"}
    hook = {"hook_attributes": {"url": f"{home}/webhook"}, "callback_urls": [f"{home}/callback"]}
    access = {"default_permissions": {"pull_requests": "write"}, "default_events": ["pull_request"]}
    return json.dumps({"name": "prgate"} | addresses | hook | access | fields)


@pytest.fixture
def authorize(github, app, shop):
    def consent(login="dev", **asked):
        challenge = {"code_challenge": create_s256_code_challenge(VERIFIER), "code_challenge_method": "S256"}
        query = {"client_id": app.client_id} | challenge | asked
        return requests.post(f"{github.url}/login/oauth/authorize", {"login": login}, params=query)

    return consent


@pytest.fixture
def exchange(github, app):
    def post(**fields):
        given = {"client_id": app.client_id, "client_secret": app.client_secret, "code_verifier": VERIFIER} | fields
        answer = requests.post(f"{github.url}/login/oauth/access_token", given)
        assert answer.status_code == 200
        return dict(parse_qsl(answer.text))

    return post


@pytest.mark.needs("chromium")
def test_a_browser_makes_an_app_installs_it_and_signs_in(github, listen):
    from playwright.sync_api import sync_playwright

    github.create_repository("acme/shop").collaborators["lead"] = "admin"
    action = f"{github.url}/organizations/acme/settings/apps/new?state=s1"
    form = f'<form method=post action="{action}"><button name=manifest value="{{}}">Start</button></form>'
    home = listen(lambda _: Response(form.format(escape(manifest_for(home))), mimetype="text/html"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(home)
        page.get_by_role("button", name="Start").click()
        page.get_by_label("GitHub App name").fill("Acme gate")
        page.get_by_role("button", name="Create GitHub App for acme").click()
        page.wait_for_url(f"{home}/made?*state=s1")
        conversion = f"{github.api_url}/app-manifests/{query_of(page.url)['code']}/conversions"
        made = requests.post(conversion).json()
        assert (made["slug"], requests.post(conversion).status_code) == ("acme-gate", 404)
        page.goto(f"{made['html_url']}/installations/new")
        page.get_by_role("button", name="Install on acme").click()
        page.wait_for_url(f"{home}/installed?installation_id={github.apps[made['id']].installation.id}&*")
        page.goto(f"{github.url}/login/oauth/authorize?{urlencode({'client_id': made['client_id'], 'state': 's2'})}")
        page.get_by_role("button", name="Continue as lead").click()
        page.wait_for_url(f"{home}/callback?*state=s2")
        given = {"code": query_of(page.url)["code"]}
    basic, accept = (made["client_id"], made["client_secret"]), {"Accept": "application/json"}
    token = requests.post(f"{github.url}/login/oauth/access_token", given, auth=basic, headers=accept).json()
    assert github.tokens[token["access_token"]].account.login == "lead"


@pytest.mark.parametrize(
    "fields", [{"default_events": ["installation"]}, {"default_events": ["issues"]}, {"colour": 1}, {"name": "a" * 35}]
)
def test_a_manifest_that_github_would_refuse_makes_no_app(github, fields):
    form = {"manifest": manifest_for(github.url, **fields), "owner": "dev"}
    assert requests.post(f"{github.url}/settings/apps/new", form).status_code == 422
    assert github.apps == {}


def test_a_hook_on_loopback_is_refused_on_request(github):
    github.refuse_local_hooks = True
    assert (
        "public Internet"
        in requests.post(f"{github.url}/settings/apps/new", {"manifest": manifest_for(github.url)}).text
    )


def test_a_code_takes_its_verifier_and_the_apps_secret_and_works_once(authorize, exchange):
    assert exchange(code=query_of(authorize().url)["code"], code_verifier="wrong")["error"] == "bad_verification_code"
    code = query_of(authorize().url)["code"]
    assert exchange(code=code, client_secret="wrong")["error"] == "incorrect_client_credentials"
    assert "access_token" in exchange(code=code)
    assert exchange(code=code)["error"] == "bad_verification_code"


def test_sign_in_takes_a_registered_callback_and_for_a_private_app_a_member(github, app, shop, authorize):
    assert authorize(redirect_uri=f"{app.callback_urls[0]}/other").status_code == 400
    shop.owner.outside_collaborators.add("dev")
    assert authorize().status_code == 404
    app.public = True
    assert "code" in query_of(authorize().url)


def test_the_links_to_a_pull_request_and_to_a_file_lead_to_pages(shop, pull):
    pull.comment("<b>Hello</b>")
    assert escape("<b>Hello</b>") in requests.get(pull.html_url).text
    assert "LIMIT = 500" in requests.get(f"{shop.html_url}/blob/{pull.head_sha}/refunds.py").text
    assert requests.get(f"{shop.html_url}/pull/2").status_code == 404
