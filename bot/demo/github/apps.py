"""GitHub Apps and their installations."""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.demo.github.accounts import Account, Token, grants
from bot.demo.github.records import Json, RefusedError, atomic, new_id, now

if TYPE_CHECKING:
    from bot.demo.github.repository import HostedRepository
    from bot.demo.github.stand_in import StandIn

USER_TOKEN_SECONDS = 8 * 3600
DEFAULT_PERMISSIONS = {
    "actions": "read",
    "checks": "write",
    "contents": "read",
    "issues": "write",
    "merge_queues": "read",
    "pull_requests": "write",
}
EVENT_PERMISSIONS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "issues": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "push": "contents",
    "repository": "metadata",
    "workflow_run": "actions",
}


def new_private_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pkcs1 = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, pkcs1, serialization.NoEncryption()).decode()


def slug_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


@dataclass(eq=False, repr=False)
class App:
    github: StandIn
    name: str
    owner: Account
    private_key: str
    webhook_url: str | None
    permissions: dict[str, str]
    events: list[str]
    callback_urls: list[str]
    setup_url: str | None
    public: bool
    id: int = field(default_factory=new_id)
    webhook_secret: str | None = field(default_factory=lambda: secrets.token_hex(20))
    client_id: str = field(default_factory=lambda: f"Iv23{secrets.token_hex(8)}")
    client_secret: str = field(default_factory=lambda: secrets.token_hex(20))
    installations: dict[int, Installation] = field(default_factory=dict)

    @property
    def slug(self) -> str:
        return slug_of(self.name)

    @property
    def bot(self) -> Account:
        return self.github.user(f"{self.slug}[bot]")

    @property
    def installation(self) -> Installation:
        """The one on the App's owner."""
        return next(it for it in self.installations.values() if it.account is self.owner)

    @cached_property
    def public_key(self) -> rsa.RSAPublicKey:
        key = serialization.load_pem_private_key(self.private_key.encode(), None, unsafe_skip_rsa_key_validation=True)
        assert isinstance(key, rsa.RSAPrivateKey)
        return key.public_key()

    @atomic
    def install(self, account: str, repositories: Iterable[HostedRepository] | None = None) -> Installation:
        """On all of the account's repositories, future ones too, unless some are given."""
        target = self.github.organization(account)
        if not self.public and target is not self.owner:
            raise RefusedError(404, "A private App can be installed only on its owner")
        if any(it.account is target for it in self.installations.values()):
            raise RefusedError(422, f"The App is already installed on {account}")
        selected = None if repositories is None else list(repositories)
        installation = Installation(self, target, dict(self.permissions), selected)
        self.installations[installation.id] = installation
        installation.announce("created")
        return installation

    def installation_for(self, repository: HostedRepository) -> Installation | None:
        return next((it for it in self.installations.values() if it.covers(repository) and not it.suspended_at), None)

    def hears(self, installation: Installation, event: str) -> bool:
        if event in ("check_run", "check_suite") and grants(installation.permissions, "checks", "write"):
            return True
        return event in self.events and grants(installation.permissions, EVENT_PERMISSIONS[event])

    def admits(self, user: Account) -> bool:
        """A private App signs in only its owner, or the members of the organization that owns it."""
        owned = (it for it in self.github.repositories.values() if it.owner is self.owner)
        collaborates = any(it.allows(user.login, "read") for it in owned)
        member = self.owner.type == "Organization" and user.login not in self.owner.outside_collaborators
        return self.public or user is self.owner or (member and collaborates)

    def user_token(self, login: str) -> str:
        """What signing in would give."""
        expires = time.time() + USER_TOKEN_SECONDS
        return self.github.issue_token(Token(self.github.user(login), self, None, self.permissions, expires=expires))

    @atomic
    def revoke(self, login: str) -> None:
        """The user withdraws their authorization."""
        user = self.github.user(login)
        self.github.expire_tokens(lambda token: token.app is self and token.account is user)
        self.github.deliveries.send(self, "github_app_authorization", {"action": "revoked", "sender": user.json()})

    def json(self) -> Json:
        return {
            "id": self.id,
            "slug": self.slug,
            "name": self.name,
            "client_id": self.client_id,
            "owner": self.owner.json(),
            "html_url": f"{self.github.url}/apps/{self.slug}",
            "permissions": self.permissions,
            "events": self.events,
        }


@dataclass(eq=False, repr=False)
class Installation:
    app: App
    account: Account
    permissions: dict[str, str]
    selected: list[HostedRepository] | None
    id: int = field(default_factory=new_id)
    suspended_at: str | None = None

    @property
    def selection(self) -> str:
        return "all" if self.selected is None else "selected"

    @property
    def repositories(self) -> list[HostedRepository]:
        return [it for it in self.app.github.repositories.values() if self.covers(it)]

    def covers(self, repository: HostedRepository) -> bool:
        return repository.owner is self.account and (self.selected is None or repository in self.selected)

    @atomic
    def suspend(self) -> None:
        self.suspended_at = now()
        self.announce("suspend")

    @atomic
    def unsuspend(self) -> None:
        self.suspended_at = None
        self.announce("unsuspend")

    @atomic
    def remove(self) -> None:
        del self.app.installations[self.id]
        self.app.github.expire_tokens(lambda token: token.installation is self)
        self.announce("deleted")

    @atomic
    def add_repository(self, repository: HostedRepository) -> None:
        if self.selected is not None:
            self.selected.append(repository)
        self._announce_repositories("added", repository)

    @atomic
    def remove_repository(self, repository: HostedRepository) -> None:
        self.selected = [it for it in self.repositories if it is not repository]
        self._announce_repositories("removed", repository)

    def announce(self, action: str) -> None:
        self._send("installation", action=action, repositories=[it.brief() for it in self.repositories])

    def json(self) -> Json:
        return {
            "id": self.id,
            "app_id": self.app.id,
            "app_slug": self.app.slug,
            "account": self.account.json(),
            "target_id": self.account.id,
            "target_type": self.account.type,
            "repository_selection": self.selection,
            "permissions": self.permissions,
            "events": self.app.events,
            "suspended_at": self.suspended_at,
        }

    def _announce_repositories(self, action: str, repository: HostedRepository) -> None:
        lists = {"repositories_added": [], "repositories_removed": [], f"repositories_{action}": [repository.brief()]}
        self._send("installation_repositories", action=action, repository_selection=self.selection, **lists)

    def _send(self, event: str, **fields: object) -> None:
        payload = {**fields, "installation": self.json(), "sender": self.account.json()}
        self.app.github.deliveries.send(self.app, event, payload)
