import pytest
import requests
from werkzeug import Response

from bot.demo.github.accounts import Token


@pytest.fixture
def received():
    """The headers and the body of each webhook that arrived."""
    return []


@pytest.fixture
def app(github, listen, received):
    url = listen(lambda request: received.append((request.headers, request.get_data())) or Response(status=202))
    return github.create_app(f"{url}/webhook", callback_urls=[f"{url}/callback"])


@pytest.fixture
def shop(github, app):
    return github.create_repository("acme/shop", private=True)


@pytest.fixture
def pull(shop):
    shop.push("refunds", {"refunds.py": "LIMIT = 500\n"})
    return shop.open_pull("refunds", "feat: add refunds")


@pytest.fixture
def call(github, app):
    """Calls the API, by default with a token of the App's installation."""
    default = github.issue_token(Token(app.bot, app, app.installation, app.installation.permissions))

    def send(method, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {token or default}"}
        return requests.request(method, github.api_url + path, json=body, headers=headers, allow_redirects=False)

    return send


@pytest.fixture
def events(github):
    """The events and actions that were delivered since it was last called."""

    def take():
        github.deliveries.wait()
        taken, github.deliveries.sent = github.deliveries.sent, []
        return [f"{it.event}.{it.action}" for it in taken]

    return take
