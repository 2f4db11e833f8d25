"""The stand-in itself: its accounts, Apps and repositories, and the server that shows them."""

import random
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Self

from bot.demo.github.accounts import DEFAULT_USER, Account, Token, grants
from bot.demo.github.apps import DEFAULT_PERMISSIONS, EVENT_PERMISSIONS, App, new_private_key, slug_of
from bot.demo.github.deliveries import Deliveries
from bot.demo.github.faults import Fault, FaultKind, Request
from bot.demo.github.git import Files
from bot.demo.github.records import atomic, invalid
from bot.demo.github.repository import HostedRepository
from bot.demo.github.routes import API_PREFIX, create_site
from bot.demo.github.server import Server


class StandIn:
    """Listens from the moment that it is made. Bare repositories go in `folder`."""

    def __init__(self, folder: Path, *, port: int = 0, private_key: str | None = None) -> None:
        self.folder = folder.resolve()
        self.accounts: dict[str, Account] = {}
        self.apps: dict[int, App] = {}
        self.repositories: dict[int, HostedRepository] = {}
        self.names: dict[str, HostedRepository] = {}
        """By present and former full names, in lower case."""
        self.tokens: dict[str, Token] = {}
        self.token_seconds: float = 3600
        """How long an installation's new tokens last."""
        self.browser_user = DEFAULT_USER
        """Who owns an App that is made from a manifest with no organization."""
        self.refuse_local_hooks = False
        """GitHub refuses a manifest whose webhook is on loopback. Here all are, so that is left to ask for."""
        self.keep_answers = False
        self.requests: list[Request] = []
        """Every call to the API."""
        self.git_requests: list[Request] = []
        self.faults: list[Fault] = []
        self._private_key = private_key
        self.server = Server(create_site(self), port)
        self.deliveries = Deliveries()
        self.url = f"http://127.0.0.1:{self.server.port}"
        self.api_url = self.url + API_PREFIX
        self.user(DEFAULT_USER)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.deliveries.stop()
        self.server.stop()

    def user(self, login: str) -> Account:
        """The account of that name, made if there is none. `name[bot]` is a bot."""
        return self._account(login, "Bot" if login.endswith("[bot]") else "User")

    def organization(self, login: str) -> Account:
        return self._account(login, "Organization")

    def find_account(self, login: str) -> Account | None:
        """A collaborator exists from being listed as one."""
        self._register_collaborators()
        return self.accounts.get(login.lower())

    def people(self) -> list[Account]:
        self._register_collaborators()
        return [account for account in self.accounts.values() if account.type == "User"]

    def token(self, login: str = DEFAULT_USER) -> str:
        """A personal access token."""
        return self.issue_token(Token(self.user(login)))

    @atomic
    def issue_token(self, token: Token) -> str:
        self.tokens[token.value] = token
        return token.value

    def live_token(self, value: str) -> Token | None:
        token = self.tokens.get(value)
        return token if token and token.expires > time.time() else None

    @atomic
    def expire_tokens(self, which: Callable[[Token], bool] = lambda token: token.installation is not None) -> None:
        """Ahead of the time that their holders were told. By default, all of the installations' tokens."""
        self.tokens = {value: token for value, token in self.tokens.items() if not which(token)}

    @atomic
    def create_app(
        self,
        webhook_url: str | None = None,
        *,
        name: str = "prgate",
        owner: str = "acme",
        permissions: Mapping[str, str] = DEFAULT_PERMISSIONS,
        events: Iterable[str] | None = None,
        callback_urls: Iterable[str] = (),
        setup_url: str | None = None,
        public: bool = False,
        install: bool = True,
    ) -> App:
        """By default it is installed on all of its owner's repositories, and hears of all that it may but pushes."""
        granted = {"metadata": "read", **permissions}
        allowed = [event for event, permission in EVENT_PERMISSIONS.items() if grants(granted, permission)]
        heard = [event for event in allowed if event != "push"] if events is None else list(events)
        if unsupported := [event for event in heard if event not in allowed]:
            raise invalid(f"Default events are not supported by permissions: {', '.join(unsupported)}")
        if not 0 < len(name) <= 34 or any(app.slug == slug_of(name) for app in self.apps.values()):
            raise invalid("Name is already taken, blank, or longer than 34 characters")
        key = self._private_key or new_private_key()
        account = self.organization(owner)
        app = App(self, name, account, key, webhook_url, granted, heard, list(callback_urls), setup_url, public)
        self.apps[app.id] = app
        if install:
            app.install(owner)
        return app

    @atomic
    def create_repository(
        self, full_name: str, files: Files | None = None, *, private: bool = False, default_branch: str = "main"
    ) -> HostedRepository:
        """With one commit, or with none if `files` is empty. An owner that is not yet a user becomes an
        organization, whose repository the default user may write to."""
        if (taken := self.names.get(full_name.lower())) and taken.full_name.lower() == full_name.lower():
            raise invalid("name already exists on this account")
        login, name = full_name.split("/")
        owner = self.organization(login)
        repository = HostedRepository(self, owner, name, private=private, default_branch=default_branch)
        self.repositories[repository.id] = self.names[full_name.lower()] = repository
        if owner.type == "Organization":
            repository.collaborators[DEFAULT_USER] = "write"
        for app in self.apps.values():
            if installation := app.installation_for(repository):
                installation.add_repository(repository)
        if files is None or files:
            repository.push(default_branch, files or {"README.md": f"# {name}\n"}, "chore: start")
        return repository

    @atomic
    def fail(
        self,
        method: str | Collection[str] | None = None,
        path: str = "",
        *,
        when: Callable[[Request], bool] | None = None,
        kind: FaultKind = "error",
        status: int | None = None,
        after: bool = False,
        times: int | None = None,
        probability: float = 1,
        seed: int = 0,
        retry_after: int | None = None,
        git: bool = False,
    ) -> Fault:
        """Fails the API's requests, or with `git` those of git, in whose path the pattern `path` is found.

        `kind` is an error (502 unless `status` says), a dropped connection, or a primary or secondary rate limit
        (403 unless `status` says). With `after`, the request takes effect first.
        """
        chance = random.Random(seed)
        self.faults.append(Fault(method, path, when, kind, status, after, times, probability, chance, retry_after, git))
        return self.faults[-1]

    @atomic
    def _account(self, login: str, kind: str) -> Account:
        if login.lower() not in self.accounts:
            self.accounts[login.lower()] = Account(login, kind, f"{self.url}/{login}")
        return self.accounts[login.lower()]

    @atomic
    def _register_collaborators(self) -> None:
        for repository in self.repositories.values():
            for login in list(repository.collaborators):
                self.user(login)
