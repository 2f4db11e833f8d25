"""The pages on a store that is seeded directly, beside the stand-in. The tests and the benchmark share it."""

import itertools
import re
import time
from urllib.parse import urlsplit

import requests

from app import create_app
from bot.settings import Settings
from bot.store.ledger import Ledger
from bot.store.tables import PullRow, RepositoryRow, Terms
from rules.events import Moved
from rules.sequence import Inputs
from rules.verdict import Gate, Verdict
from tests.reviews import HEAD

_serial = itertools.count(1)


class Site:
    def __init__(self, github, folder, public_url="http://localhost", **settings):
        self.github, self.url = github, public_url
        self.github_app = github.create_app(
            name=f"prgate-{next(_serial)}", callback_urls=[f"{public_url}/auth/callback"], public=True
        )
        folder.mkdir(exist_ok=True)
        (folder / "app.pem").write_text(self.github_app.private_key)
        known = {
            "app_id": self.github_app.id,
            "private_key_file": folder / "app.pem",
            "client_id": self.github_app.client_id,
            "client_secret": self.github_app.client_secret,
        }
        self.app = create_app(
            Settings(data_dir=folder, github_url=github.url, public_url=public_url, **known | settings)
        )
        self.app.config.update(
            SERVER_NAME=urlsplit(public_url).netloc, PREFERRED_URL_SCHEME=urlsplit(public_url).scheme
        )
        self.resources = self.app.extensions["prgate"]
        self.database = self.resources.database

    def repository(self, name=None, *, private=True, **roles):
        repository = self.github.create_repository(name or f"acme/shop-{next(_serial)}", {}, private=private)
        repository.collaborators.update(roles)
        installation = self.github_app.installation.id
        with self.database.write() as session:
            session.add(
                RepositoryRow(
                    id=repository.id, installation_id=installation, full_name=repository.full_name, private=private
                )
            )
        return repository

    def pull(self, repository, *history, corrections=3, terms=(), **fields):
        """Stores a pull request, and returns its page's path. In `history`, a format verdict starts a new push."""
        known = {"number": next(_serial), "title": "feat: keep coupons", "author": "dev", "created_at": time.time()}

        def terms_at(push):
            return Terms(Inputs(HEAD, dict.fromkeys(Gate, str(push)), corrections), seen="", **dict(terms))

        pull = PullRow(
            repository_id=repository.id, head=HEAD, branch="work", base_ref="main", terms=terms_at(0), **known | fields
        )
        with self.database.write() as session:
            session.add(pull)
            session.flush()
            ledger, push = Ledger(session, pull), 0
            ledger.append(Moved("opened", HEAD))
            for step in history:
                if not isinstance(step, Verdict):
                    ledger.append(step)
                    continue
                push += step.gate is Gate.FORMAT
                pull.terms = terms_at(push)
                pull.terms_since = time.time()
                ledger.record(step, str(push), patch=str(push))
        return f"/{repository.full_name}/pull/{pull.number}"

    def browser(self, login=None):
        """A client with its own cookies, signed in through the stand-in if `login` is given."""
        client = self.app.test_client()
        if login:
            assert client.get(self.consent(client, login)).status_code == 302
        return client

    def consent(self, client, login, back="/"):
        """Begins to sign in, and returns the address to which GitHub sends the browser back."""
        self.github.user(login)
        authorize = client.get("/auth/sign-in", query_string={"next": back}).location
        return requests.post(authorize, {"login": login}, allow_redirects=False).headers["location"]


def hidden_field(page, name):
    return re.search(f'name="{name}" value="([^"]*)"', page.text)[1]
