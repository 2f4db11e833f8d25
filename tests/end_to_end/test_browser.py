"""The pages in real Chromium, served by a real `prgate serve` that was set up from an empty data folder."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.demo import shop
from bot.demo.deployment import wait_for
from tests.pulls import open_pull, result

pytestmark = pytest.mark.needs("chromium", "bwrap")
expect.set_options(timeout=60_000)

MARKUP = "<img src=x onerror=document.body.remove()>"
MARKED_TEST = f"""
def failing():
    print({MARKUP!r}, "was printed")
    assert False

globals()[{"test_br_1_" + MARKUP!r}] = failing
"""
BEFORE_SET_UP = ("APP_ID", "PRIVATE_KEY_FILE", "WEBHOOK_SECRET", "CLIENT_ID", "CLIENT_SECRET", "PUBLIC_URL")


@pytest.fixture
def new_page():
    """Opens a browser with no cookies. A script's error, a policy violation or a load from elsewhere fails the test."""
    faults = []

    def watch(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:")):
            faults.append(request.url)

    def make(**options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", watch)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield make
    assert faults == []


def start_empty(deploy, *options):
    """The deployment, with no App on either side, and the link that it printed."""
    deployment = deploy(**{f"PRGATE_{name}": "" for name in BEFORE_SET_UP}, PRGATE_POLL_SECONDS="1")
    deployment.github.apps.clear()
    deployment.serve(*options)
    return deployment, wait_for(lambda: re.search(r"http://\S+/setup\?token=\S+", deployment.log))[0]


def set_up(page, link, public_url):
    page.goto(link)
    page.get_by_label("Public URL").fill(public_url)
    page.get_by_label("Organisation").fill("acme")
    for button in ("Continue", "Create the App on GitHub", "Create GitHub App for acme"):
        page.get_by_role("button", name=button).click()
    page.get_by_role("link", name="Install the App").click()
    page.get_by_role("button", name="Install on acme").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ready for a pull request")


def sign_in(page, login):
    page.get_by_role("link", name="Sign in with GitHub").click()
    page.get_by_role("button", name=f"Continue as {login}").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_from_an_empty_data_folder_to_a_green_check(deploy, new_page):
    deployment, link = start_empty(deploy)
    page = new_page()
    set_up(page, link, deployment.url)
    assert page.goto(link).status == 410

    repository = deployment.github.create_repository("acme/shop", shop.START, private=True)
    repository.collaborators["maintainer"] = "write"
    deployment.github.create_repository("acme/other", private=True).collaborators["colleague"] = "write"
    files = {"test_marked.py": MARKED_TEST, ".github/prgate.yml": shop.POLICY + "corrections: 5\n"}
    pull = open_pull(repository, files, f"feat: show {MARKUP}", shop.BODY)
    wait_for(lambda: result(pull, "prgate / qa") == "failure", 120)
    address = pull.checks()["prgate"].details_url

    assert page.goto(address).status == 404
    sign_in(page, "maintainer")
    markup_stays_text(page)
    others_cannot_see_it(new_page(), deployment.url, address)
    pages_fit_a_phone(new_page(viewport={"width": 360, "height": 700}, color_scheme="dark"), deployment.url, address)

    pull.push({"test_marked.py": "def test_marked():\n    assert 1 + 1 == 2\n"}, "test: mend it")
    expect(page.locator("#headline")).to_contain_text("All three gates approve, with")
    expect(page.locator(".timeline .confirmed")).to_contain_text("The format gate confirmed its approval")
    an_update_keeps_what_is_open_and_typed(page, pull, deployment)
    page.keyboard.press("Enter")
    expect(page.locator(".timeline blockquote")).to_have_text("Agreed with the team")
    while page.locator("#signoffs").count():
        page.get_by_text("Waive…").first.click()
        page.keyboard.press("Tab")
        page.keyboard.type("Agreed too")
        with page.expect_navigation():
            page.keyboard.press("Enter")
    wait_for(lambda: result(pull) == "success")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in with GitHub")).to_be_visible()
    assert page.goto(address).status == 404
    assert "Traceback" not in deployment.log


def markup_stays_text(page):
    expect(page.get_by_role("heading", level=1)).to_have_text(f"feat: show {MARKUP}")
    expect(page.locator("#gate-qa .message").first).to_contain_text(f"test_br_1_{MARKUP}")
    page.get_by_text("The suite's log").click()
    expect(page.locator("#log-text")).to_contain_text(f"{MARKUP} was printed", use_inner_text=True)
    assert page.locator("main img").count() == 0


def others_cannot_see_it(page, url, address):
    page.goto(url)
    sign_in(page, "colleague")
    for path in (address, f"{url}/acme/shop/pulls", f"{url}/acme/shop/overview"):
        assert [page.goto(path + suffix).status for suffix in ("", ".json")] == [404, 404]
    for path in ("/pulls", "/pulls.json", "/overview", "/overview.json"):
        text = page.goto(url + path).text()
        assert "acme/other" in text
        assert "acme/shop" not in text and "feat: show" not in text


def pages_fit_a_phone(page, url, address):
    page.goto(url)
    sign_in(page, "maintainer")
    for path in (url, f"{url}/overview", address):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def an_update_keeps_what_is_open_and_typed(page, pull, deployment):
    deployment.settle()
    page.locator("#gate-format-opener").click()
    page.get_by_text("Waive…").first.click()
    page.keyboard.press("Tab")
    page.keyboard.type("Agreed with")
    pull.convert_to_draft()
    expect(page.locator(".timeline")).to_contain_text("It was turned into a draft.")
    expect(page.locator("#gate-format")).to_have_attribute("open", "")
    page.keyboard.type(" the team")
    expect(page.locator("input:focus")).to_have_value("Agreed with the team")
    pull.ready()
    expect(page.locator(".timeline")).to_contain_text("It was marked ready for review.")


def test_a_laptop_with_no_public_url_is_set_up_and_polls(deploy, new_page):
    deployment, link = start_empty(deploy, "--poll")
    repository = deployment.github.create_repository("acme/notes", private=True)
    pull = open_pull(repository)
    page = new_page()
    set_up(page, link, "")
    expect(page.locator("main")).to_contain_text("prgate serve --poll")
    wait_for(lambda: result(pull) not in (None, "queued", "in_progress"), 120)
    page.get_by_role("link", name="See the pull requests").click()
    page.get_by_role("button", name="Continue as dev").click()
    page.get_by_role("link", name=pull.title).click()
    expect(page.locator(".timeline")).to_contain_text("The format gate approved")
    assert [app.webhook_url for app in deployment.github.apps.values()] == [None]
