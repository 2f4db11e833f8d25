"""Reaches a repository as the App, if it is one that this server serves."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from bot.gates.policy import policy_at
from bot.github.errors import NotFoundError
from bot.github.models import Installation, RepositoryDetails
from bot.github.repository import RepositoryClient
from bot.jobs.kinds import Place
from bot.resources import Resources
from bot.store.repositories import remember
from bot.store.tables import RepositoryRow
from rules.policy.load import InvalidPolicyError, find_policy
from rules.policy.model import Policy, is_among
from scanners.git.mirror import FetchError, Mirror, Remote


class NotServedError(Exception):
    """The repository is outside the installations that this server serves, so its job is dropped."""


def is_served(resources: Resources, installation: Installation) -> bool:
    """Anyone can install a public App. Only its owner, and accounts that the operator lists, are served."""
    accounts = (resources.github.identity().owner.login, *resources.settings.accounts)
    return not installation.suspended and is_among(installation.account.login, accounts)


def place_of(row: RepositoryRow) -> Place:
    return Place(row.installation_id, row.id, row.full_name)


@dataclass(frozen=True)
class Hosted:
    """A repository on GitHub, and its local cache."""

    resources: Resources
    place: Place

    @classmethod
    def at(cls, resources: Resources, place: Place) -> "Hosted":
        """The store's word on name and installation is taken over the job's, which may be older."""
        with resources.database.read() as session:
            row = session.get(RepositoryRow, place.repository_id)
        return cls(resources, place_of(row)) if row and row.active else cls.found(resources, place)

    @classmethod
    def found(cls, resources: Resources, place: Place) -> "Hosted":
        """Asks GitHub where the repository is now."""
        if not is_served(resources, resources.github.installation(place.installation_id)):
            raise NotServedError("its account is not the App's owner, nor in PRGATE_ACCOUNTS, or it is suspended")
        listed = resources.github.repositories(place.installation_id)
        details = next((each for each in listed if each.id == place.repository_id), None)
        if details is None:
            raise NotServedError("its installation does not include it")
        with resources.database.write() as session:
            return cls(resources, place_of(remember(session, place.installation_id, details)))

    @property
    def client(self) -> RepositoryClient:
        return self.resources.github.repository(self.place.installation_id, self.place.name)

    def confirmed(self, details: RepositoryDetails) -> "Hosted":
        """Holds an answer against the place that was asked: a name can move, and be taken by another repository."""
        if details.id != self.place.repository_id:
            raise NotFoundError(404, f"{self.place.name} now names another repository")
        if details.full_name == self.place.name:
            return self
        return Hosted.found(self.resources, self.place)

    @property
    def mirror(self) -> Mirror:
        return Mirror(self.resources.settings.data_dir / "git" / f"{self.place.repository_id}.git")

    def fetch(self, *refs: str) -> tuple[str, ...]:
        with self._remote() as remote:
            return self.mirror.fetch(remote, *refs)

    def fetch_queue(self) -> Mapping[str, str]:
        with self._remote() as remote:
            return self.mirror.fetch_queue(remote)

    def ensure(self, *commits: str) -> None:
        """Another machine may have been the one to fetch them."""
        if not self.mirror.has(*commits):
            self.fetch(*commits)

    @contextmanager
    def _remote(self) -> Iterator[Remote]:
        github, ids = self.resources.github, (self.place.installation_id, self.place.repository_id)
        try:
            yield Remote(f"{self.resources.settings.github_url}/{self.place.name}.git", github.git_token(*ids))
        except FetchError:
            github.drop_git_token(*ids)
            raise

    def owner_policy(self) -> Policy:
        """The policy in the owner's `.github` repository, or the defaults."""
        name = f"{self.place.name.partition('/')[0]}/.github"
        client = self.resources.github.repository(self.place.installation_id, name)
        return find_policy(client.file, f"{name}: ") or Policy()

    def policy_at(self, commit: str) -> Policy | None:
        """None where it is invalid."""
        try:
            return policy_at(self.mirror.repository, commit, self.owner_policy)
        except InvalidPolicyError:
            return None
