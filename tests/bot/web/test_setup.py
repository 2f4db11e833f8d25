import html
import json
import re
import stat
from contextlib import suppress

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from app import create_app
from bot.credentials import credentials_file
from bot.settings import Settings
from bot.web.setup import setup_link
from bot.web.setup_fields import read_organisation, read_public_url
from tests.bot.web.pages import hidden_field

GITHUB = "https://github.com"


class Newcomer:
    """Someone with an empty data folder, who has opened the link."""

    def __init__(self, github, folder):
        self.app = create_app(Settings(data_dir=folder, github_url=github.url))
        self.resources = self.app.extensions["prgate"]
        self.link = setup_link(self.resources, "http://localhost")
        self.client = self.app.test_client()
        self.form = self.client.get(self.link, follow_redirects=True)

    def answer(self, **fields):
        return self.client.post("/setup", data={"csrf": hidden_field(self.form, "csrf"), **fields})

    def create(self, **fields):
        """Returns the manifest, and the address to which GitHub sends the browser back."""
        page = self.answer(**fields)
        action, manifest = (
            re.search('action="(http[^"]+)"', page.text)[1],
            html.unescape(hidden_field(page, "manifest")),
        )
        created = requests.post(action, {"manifest": manifest, "owner": ""}, allow_redirects=False)
        return json.loads(manifest), created.headers["location"]


@pytest.fixture
def newcomer(github, tmp_path):
    return Newcomer(github, tmp_path / "data")


def test_set_up_asks_for_the_fewest_permissions_stores_the_keys_privately_and_closes(github, newcomer):
    manifest, back = newcomer.create(public_url=" Gate.Test/ ", organisation="@acme")
    assert manifest["default_permissions"] == {
        "checks": "write", "pull_requests": "write",
        "contents": "read", "issues": "read", "merge_queues": "read", "metadata": "read",
    }  # fmt: skip
    assert manifest["hook_attributes"] == {"url": "https://gate.test/webhook", "active": True}
    assert not manifest["public"]
    page = newcomer.client.get(back)
    (app,) = github.apps.values()
    assert f"/apps/{app.slug}/installations/new" in page.text
    keys = newcomer.resources.credentials
    assert (keys.app_id, keys.webhook_secret, app.owner.login) == (app.id, app.webhook_secret, "acme")
    assert newcomer.resources.public_url == "https://gate.test"
    assert stat.S_IMODE(credentials_file(newcomer.resources.settings).stat().st_mode) == 0o600
    for address in (newcomer.link, back):
        assert newcomer.client.get(address, follow_redirects=True).status_code == 410
    assert setup_link(newcomer.resources, "http://localhost") is None
    for _ in range(3):
        assert newcomer.client.get("/setup/installed").status_code == 200
    assert newcomer.resources.queue.backlog() in (1, 2)  # two where the visits straddle a period's end


def test_a_laptop_gets_no_webhook_and_is_told_to_poll(github, newcomer):
    github.refuse_local_hooks = True
    manifest, back = newcomer.create(issues="on", actions="on")
    assert manifest["hook_attributes"]["active"] is False
    assert manifest["callback_urls"] == ["http://localhost/auth/callback", "http://127.0.0.1/auth/callback"]
    assert manifest["default_permissions"].items() >= {("issues", "write"), ("actions", "read")}
    assert "workflow_run" in manifest["default_events"]
    assert "prgate serve --poll" in newcomer.client.get(back).text
    assert newcomer.resources.public_url is None


def test_the_link_works_in_one_browser_and_until_the_next_start(newcomer):
    other = newcomer.app.test_client()
    for address in (newcomer.link, "/setup", "/setup?token=guess", "/setup/created?code=1&state=1"):
        assert other.get(address, follow_redirects=True).status_code == 403
    other.set_cookie("prgate-setup", newcomer.link.partition("=")[2])
    assert other.post("/setup").status_code == 403
    assert newcomer.client.get(newcomer.link, follow_redirects=True).status_code == 200
    assert setup_link(newcomer.resources, "http://localhost") != newcomer.link
    assert newcomer.client.get("/setup").status_code == 403


def test_a_wrong_answer_or_return_stores_nothing_and_can_be_tried_again(github, newcomer):
    page = newcomer.answer(public_url="https://gate.test/prgate", organisation="acme")
    assert page.status_code == 422
    assert "no path" in page.text and 'value="acme"' in page.text
    assert newcomer.answer(csrf="").status_code == 403
    _, back = newcomer.create()
    assert newcomer.client.get(back.replace("state=", "state=0")).status_code == 403
    github.fail(times=1)
    assert "Reload to try again" in newcomer.client.get(back).text
    assert newcomer.resources.credentials is None
    assert newcomer.client.get(back).status_code == 200


@pytest.mark.parametrize("text", ["gate.test", "HTTPS://Gate.test/", "https://gate.test/webhook"])
def test_a_public_url_is_read_as_people_type_it(text):
    assert read_public_url(text, GITHUB) == "https://gate.test"


@pytest.mark.parametrize("text", ["localhost:8080", "http://127.0.0.1", "http://[::1]:80", "ftp://a", "a b", "u:p@a"])
def test_an_address_that_github_cannot_use_is_refused(text):
    with pytest.raises(ValueError, match="address"):
        read_public_url(text, GITHUB)


@pytest.mark.parametrize("text", ["acme", "@acme", f"{GITHUB}/acme/", f"{GITHUB}/orgs/acme"])
def test_an_organisation_is_read_as_people_paste_it(text):
    assert read_organisation(text, GITHUB) == "acme"


@given(st.text("a1-./?#@ \\é"))
def test_an_organisation_cannot_change_where_the_manifest_is_sent(text):
    with suppress(ValueError):
        assert set(read_organisation(text, GITHUB) or "") <= set("a1-")
