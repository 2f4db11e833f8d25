"""GitHub as the App sees it."""

import functools
from itertools import islice

from bot.github.connection import Connection
from bot.github.errors import InstallationGoneError, NotFoundError
from bot.github.hosts import API_VERSION
from bot.github.models import AppIdentity, Delivery, Installation, RepositoryDetails
from bot.github.paths import segment
from bot.github.repository import RepositoryClient
from bot.github.tokens import AppJwt, InstallationToken


class GitHubApp:
    """Make one for a process and share it among threads: it holds the tokens and the state of the rate limits."""

    def __init__(self, app_id: int | str, private_key: str, api_url: str, api_version: str = API_VERSION) -> None:
        self._api_url = api_url
        self._api_version = api_version
        self._app = Connection(api_url, AppJwt(app_id, private_key), api_version)
        self._installations: dict[int, Connection] = {}
        self._git_tokens: dict[tuple[int, int], InstallationToken] = {}

    def identity(self) -> AppIdentity:
        return self._identity

    def installations(self) -> tuple[Installation, ...]:
        return tuple(self._app.pages(Installation, "app/installations"))

    def installation(self, installation_id: int) -> Installation:
        try:
            return self._app.get(Installation, f"app/installations/{segment(installation_id)}")
        except NotFoundError as error:
            raise InstallationGoneError(error.status, f"The installation is removed. {error}") from None

    def deliveries(self, limit: int = 100) -> tuple[Delivery, ...]:
        """The most recent first."""
        return tuple(islice(self._app.pages(Delivery, "app/hook/deliveries"), limit))

    def repositories(self, installation_id: int) -> tuple[RepositoryDetails, ...]:
        connection = self._connection(installation_id)
        return tuple(connection.pages(RepositoryDetails, "installation/repositories", key="repositories"))

    def repository(self, installation_id: int, full_name: str) -> RepositoryClient:
        return RepositoryClient(self._connection(installation_id), full_name)

    def git_token(self, installation_id: int, repository_id: int) -> str:
        """A password for the user `x-access-token` that can read this repository's contents and nothing else."""
        return self._git_token(installation_id, repository_id).token()

    def drop_git_token(self, installation_id: int, repository_id: int) -> None:
        """For when git was refused: the next `git_token` is a new one."""
        self._git_token(installation_id, repository_id).discard()

    @functools.cached_property
    def _identity(self) -> AppIdentity:
        return self._app.get(AppIdentity, "app")

    def _connection(self, installation_id: int) -> Connection:
        if known := self._installations.get(installation_id):
            return known
        connection = Connection(self._api_url, InstallationToken(self._app, installation_id), self._api_version)
        return self._installations.setdefault(installation_id, connection)  # atomic: racing threads get the same one

    def _git_token(self, installation_id: int, repository_id: int) -> InstallationToken:
        narrowing = {"repository_ids": [repository_id], "permissions": {"contents": "read"}}
        token = InstallationToken(self._app, installation_id, narrowing)
        return self._git_tokens.setdefault((installation_id, repository_id), token)
