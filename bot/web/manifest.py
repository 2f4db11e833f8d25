"""The manifest from which GitHub creates the App."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from bot.github.grants import REQUIRED, Grant
from bot.webhooks.events import EVENTS

CALLBACK_PATH = "/auth/callback"
_ALWAYS_SENT = ("installation", "installation_repositories")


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


def _spellings(origin: str) -> list[str]:
    """People type either name for their own machine, and GitHub sends a sign-in back only to one that it was given."""
    host, names = urlsplit(origin).hostname, ("127.0.0.1", "localhost")
    return [origin, *(origin.replace(host, name) for name in names if name != host)] if host in names else [origin]


def _levels(grants: tuple[Grant, ...]) -> dict[str, str]:
    return {each.permission: each.level for each in grants}
