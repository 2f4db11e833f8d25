"""GitHub as a signed-in person sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from bot.github.connection import Connection, FixedToken
from bot.github.errors import GitHubError, RateLimitedError
from bot.github.hosts import API_VERSION
from bot.github.models import Account, Installation, Model, Permission
from bot.github.paths import repository_path

# 403 is an organization's single sign-on or address list; 451 a takedown.
_UNREADABLE = (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN, HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS)


class _Rights(Model):
    admin: bool = False
    push: bool = False


class _Seen(Model):
    id: int
    permissions: _Rights = _Rights()


class UserClient:
    """A revoked or expired token raises GitHubError with status 401."""

    def __init__(self, api_url: str, token: str, api_version: str = API_VERSION) -> None:
        self._connection = Connection(api_url, FixedToken(token), api_version)

    def user(self) -> Account:
        return self._connection.get(Account, "user")

    def installations(self) -> tuple[Installation, ...]:
        """Those of this App in which they can read something."""
        return tuple(self._connection.pages(Installation, "user/installations", key="installations"))

    def repository_ids(self, installation_id: int) -> frozenset[int]:
        """What they own, collaborate on or reach through an organization. Being public is not enough."""
        path = f"user/installations/{installation_id:d}/repositories"
        with _unless_unreadable():
            return frozenset(each.id for each in self._connection.pages(_Seen, path, key="repositories"))
        return frozenset()

    def permission(self, repository: int | str) -> Permission | None:
        """None if they cannot read it. Prefer the id to `owner/name`, which can pass to another repository."""
        path = f"repositories/{repository}" if isinstance(repository, int) else repository_path(repository)
        with _unless_unreadable():
            rights = self._connection.get(_Seen, path).permissions
            return "admin" if rights.admin else "write" if rights.push else "read"
        return None


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    """Suppresses GitHub's ways of saying that they may not read it, and no other failure."""
    try:
        yield
    except GitHubError as error:
        if error.status not in _UNREADABLE or isinstance(error, RateLimitedError):
            raise
