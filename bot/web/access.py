"""Who may see which repository. GitHub decides, its answer is kept for a minute at most, and no answer means no."""

import functools
import time

from bot.github.browser_flows import strangers_can_read
from bot.github.errors import InstallationGoneError, NotFoundError
from bot.github.models import Permission
from bot.github.user import UserClient
from bot.jobs.kinds import Place
from bot.jobs.repositories import place_of
from bot.resources import Resources
from bot.store.listing import active_repositories
from bot.store.sign_ins import Viewer
from bot.store.tables import RepositoryRow

KEPT_SECONDS = 60


def _period() -> int:
    """Part of each cache key, so that an answer lapses when the period ends."""
    return int(time.monotonic() // KEPT_SECONDS)


class Access:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._kept_permission = functools.lru_cache(8192)(lambda viewer, each, _: self.permission_now(viewer, each))
        self._kept_listed = functools.lru_cache(128)(lambda viewer, served, _: self._listed_now(viewer, served))
        self._kept_public = functools.lru_cache(1024)(lambda place, _: self._is_public_now(place))

    def find(self, viewer: Viewer | None, name: str) -> tuple[Place, Permission] | None:
        """The repository and what they may do in it. None alike for one that is hidden and one that is unknown."""
        rows = self._active(name)
        if viewer is None:
            public = (place_of(row) for row in rows if not row.private)
            return next(((place, "read") for place in public if self._kept_public(place, _period())), None)
        if not rows:  # asked all the same, or an outage would tell the unknown from the hidden
            self._kept_permission(viewer, name, _period())
        answers = ((place_of(row), self._kept_permission(viewer, row.id, _period())) for row in rows)
        return next(((place, permission) for place, permission in answers if permission), None)

    def listed(self, viewer: Viewer) -> tuple[Place, ...]:
        """The repositories that GitHub lists as theirs, which leaves out public ones that they have no part in."""
        # What is served is part of the key, so that a repository shows as soon as the App is installed on it.
        return self._kept_listed(viewer, tuple(map(place_of, self._active())), _period())

    def permission_now(self, viewer: Viewer, repository: int | str) -> Permission | None:
        return self.client(viewer.token).permission(repository)

    def client(self, token: str) -> UserClient:
        settings = self._resources.settings
        return UserClient(settings.api_url, token, settings.github_api_version)

    def _listed_now(self, viewer: Viewer, served: tuple[Place, ...]) -> tuple[Place, ...]:
        client = self.client(viewer.token)
        installations = {each.id for each in client.installations()} & {place.installation_id for place in served}
        theirs = {repository for each in installations for repository in client.repository_ids(each)}
        return tuple(place for place in served if place.repository_id in theirs)

    def _is_public_now(self, place: Place) -> bool:
        try:
            details = self._resources.github.repository(place.installation_id, place.name).details()
        except (NotFoundError, InstallationGoneError):
            return False
        is_public = details.id == place.repository_id and not details.private
        return is_public and strangers_can_read(self._resources.settings.api_url, details.id)

    def _active(self, name: str | None = None) -> list[RepositoryRow]:
        with self._resources.database.read() as session:
            return active_repositories(session, name)
