"""What the App asks GitHub for, and the manifest that asks."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from bot.webhooks.events import EVENTS

CALLBACK_PATH = "/auth/callback"


@dataclass(frozen=True)
class Grant:
    permission: str
    level: str
    purpose: str

    def __str__(self) -> str:
        return f"{self.permission}: {self.level}"

    def is_in(self, permissions: dict[str, str]) -> bool:
        return permissions.get(self.permission) in (self.level, "write", "admin")


REQUIRED = (
    Grant("checks", "write", "post the checks"),
    Grant("contents", "read", "fetch the code and the policy"),
    Grant("pull_requests", "write", "comment on, label and retitle pull requests"),
    Grant("issues", "read", "read linked issues, and hear slash commands"),
    Grant("merge_queues", "read", "check merge groups"),
    Grant("metadata", "read", "look up who may run a command"),
)
OPTIONAL = (
    Grant("issues", "write", "comment on issues that break the format"),
    Grant("actions", "read", "read test reports from GitHub Actions, for `qa.source: actions`"),
)

_ALWAYS_SENT = ("installation", "installation_repositories")
_LOGIN = re.compile(r"[A-Za-z0-9][\w-]{0,38}", re.ASCII)


def events_for(permissions: dict[str, str]) -> list[str]:
    """The events to subscribe to. GitHub refuses a manifest that names one without its permission."""
    left_out = _ALWAYS_SENT if "actions" in permissions else (*_ALWAYS_SENT, "workflow_run")
    return [event for event in EVENTS if event not in left_out]


@dataclass(frozen=True)
class Choices:
    public_url: str | None
    organisation: str | None
    optional: tuple[Grant, ...] = ()

    @property
    def grants(self) -> list[Grant]:
        return [*(each for each in REQUIRED if not each.is_in(_levels(self.optional))), *self.optional]

    @property
    def form_path(self) -> str:
        """Where on GitHub the manifest is posted."""
        return f"/organizations/{self.organisation}/settings/apps/new" if self.organisation else "/settings/apps/new"

    def manifest(self, origin: str, *, for_other_accounts: bool) -> dict[str, Any]:
        """`origin` is the address at which the person's browser has this server now."""
        home, permissions = self.public_url or origin, _levels(tuple(self.grants))
        # GitHub wants an address even for a webhook that is off, and takes no local one.
        hook_url = f"{self.public_url or 'https://example.com'}/webhook"
        return {
            "name": f"prgate-{self.organisation}"[:34] if self.organisation else "prgate",
            "description": "Walks every pull request through format, QA and SecOps gates.",
            "url": home,
            "hook_attributes": {"url": hook_url, "active": self.public_url is not None},
            "redirect_url": f"{origin}/setup/created",
            "setup_url": f"{home}/setup/installed",
            "callback_urls": [each + CALLBACK_PATH for each in _spellings(home)],
            "public": for_other_accounts,
            "default_permissions": permissions,
            "default_events": events_for(permissions),
        }


def read_organisation(text: str, github_url: str) -> str | None:
    """A login as people type or paste it. Raises ValueError with what to tell them."""
    login = text.removeprefix(github_url).strip("/").removeprefix("orgs/").removeprefix("@")
    if text and not _LOGIN.fullmatch(login):
        raise ValueError("Give the organisation's name as it is in its GitHub address, such as `acme`.")
    return login or None


def read_public_url(text: str, github_url: str) -> str | None:
    """Raises ValueError with what to tell them."""
    if not text:
        return None
    found = re.fullmatch(r"(https?://)?((?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(?:/webhook)?/?", text.lower(), re.ASCII)
    if not found:
        raise ValueError("Give an address with no path, such as `https://prgate.example.com`.")
    url = (found[1] or "https://") + found[2]
    if _is_local(url) and not _is_local(github_url):
        raise ValueError("GitHub cannot reach this address. Leave it empty, and prgate will poll instead.")
    return url


def _spellings(origin: str) -> list[str]:
    """People type either name for their own machine, and GitHub sends a sign-in back only to one that it was given."""
    host, names = urlsplit(origin).hostname, ("127.0.0.1", "localhost")
    return [origin, *(origin.replace(host, name) for name in names if name != host)] if host in names else [origin]


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _levels(grants: tuple[Grant, ...]) -> dict[str, str]:
    return {each.permission: each.level for each in grants}
