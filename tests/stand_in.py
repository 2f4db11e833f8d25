"""What tests of GitHub share. Registered as a plugin, for its fixtures."""

import functools
import time

import pytest
from werkzeug import Request

from bot.demo.github import StandIn
from bot.demo.github.apps import new_private_key
from bot.demo.github.server import Server

private_key = functools.cache(new_private_key)


@pytest.fixture
def github(tmp_path):
    with StandIn(tmp_path / "github", private_key=private_key()) as stand_in:
        yield stand_in


@pytest.fixture
def listen():
    """Serves a function from a Werkzeug request to a response on loopback, and gives its address."""
    servers = []

    def start(answer):
        servers.append(Server(Request.application(answer)))
        return f"http://127.0.0.1:{servers[-1].port}"

    yield start
    for server in servers:
        server.stop()


def client_of(app):
    """prgate's client, signed in as one of the stand-in's Apps."""
    from bot.github.app import GitHubApp  # slow to import, and most test runs never need it

    return GitHubApp(app.id, app.private_key, app.github.api_url)


def eventually(condition, timeout=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {timeout} s"
        time.sleep(0.01)
    return value
