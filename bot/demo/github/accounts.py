"""Users, organizations and bots, and the tokens that act for them."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.demo.github.records import Json, new_id

if TYPE_CHECKING:
    from bot.demo.github.apps import App, Installation
    from bot.demo.github.repository import HostedRepository

DEFAULT_USER = "dev"
ROLES = ("none", "read", "triage", "write", "maintain", "admin")
_LEVELS = (None, "read", "write")


def grants(permissions: dict[str, str], name: str, level: str = "read") -> bool:
    return level in _LEVELS and _LEVELS.index(permissions.get(name)) >= _LEVELS.index(level)


@dataclass(eq=False)
class Account:
    login: str
    type: str
    html_url: str
    id: int = field(default_factory=new_id)
    outside_collaborators: set[str] = field(default_factory=set)
    """Of an organization. Every other collaborator on its repositories counts as a member."""

    def json(self) -> Json:
        return {"login": self.login, "id": self.id, "type": self.type, "html_url": self.html_url, "site_admin": False}


@dataclass(eq=False)
class Token:
    """An installation's token, a user's token for an App, or, with no App, a personal one."""

    account: Account
    app: App | None = None
    installation: Installation | None = None
    permissions: dict[str, str] = field(default_factory=dict)
    repository_ids: frozenset[int] | None = None
    expires: float = math.inf
    value: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.installation:
            parts = (secrets.token_urlsafe(size) for size in (30, 280, 64))
            self.value = f"ghs_{self.installation.app.id}_{'.'.join(parts)}"
        else:
            self.value = ("ghu_" if self.app else "ghp_") + secrets.token_hex(18)

    def reaches(self, repository: HostedRepository) -> bool:
        """Whether it has more there than the public has."""
        if self.installation:
            chosen = self.repository_ids is None or repository.id in self.repository_ids
            return chosen and self.installation.covers(repository)
        installed = not self.app or self.app.installation_for(repository) is not None
        return installed and repository.allows(self.account.login, "read")

    def may(self, repository: HostedRepository, permission: str, level: str) -> bool:
        return self.reaches(repository) and (not self.app or grants(self.permissions, permission, level))
