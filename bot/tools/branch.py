"""The caller's branch, as GitHub has it."""

import shlex
from functools import cached_property

from bot.github.errors import GitHubError
from bot.github.models import Pull, RepositoryDetails
from bot.github.repository import RepositoryClient
from bot.tools.answer import CannotRunError, obstacle
from bot.tools.checkout import Checkout
from bot.tools.pushes import other_name
from bot.tools.remote import client_for, remote_of, target_of
from rules.verdict import Finding
from scanners.git.repository import GitError


class Branch:
    def __init__(self, checkout: Checkout) -> None:
        if checkout.branch is None:
            raise CannotRunError("HEAD is detached. Switch to a branch, as with `git switch -c NAME`, and push it.")
        self._repository = checkout.repository
        self._local_name, self.head = checkout.branch, checkout.head
        self.source = remote_of(checkout, checkout.push_remote)
        self.target = target_of(checkout)
        self._other_name = other_name(checkout)

    @cached_property
    def name(self) -> str:
        """On GitHub. A push to another branch, as to a staging one, does not part it from its own pull request."""
        return self._other_name if self._other_name and not self._pulls_from(self._local_name) else self._local_name

    @cached_property
    def client(self) -> RepositoryClient:
        """Of the repository that takes the pull request."""
        return client_for(self.target)

    @cached_property
    def _source_client(self) -> RepositoryClient:
        return client_for(self.source) if self.is_fork else self.client

    @cached_property
    def _source_details(self) -> RepositoryDetails:
        """A remote's address goes on working after a transfer or a rename, but `owner:branch` takes the new owner."""
        return self._source_client.details()

    @property
    def is_fork(self) -> bool:
        return self.source.full_name.casefold() != self.target.full_name.casefold()

    def open_pulls(self) -> tuple[Pull, ...]:
        return self._pulls_from(self.name)

    def create_pull(self, title: str, body: str, base: str, draft: bool) -> Pull:
        source = self._source_details
        head = f"{source.owner.login}:{self.name}" if self.is_fork else self.name
        fork = source.full_name if self.is_fork else None
        return self.client.create_pull(title=title, body=body, head=head, head_repo=fork, base=base, draft=draft)

    def unpushed(self) -> Finding | None:
        """What keeps GitHub's branch from being this one.

        GitHub is asked, since git's own record misses other people's pushes, and every push from a one-branch clone.
        """
        remote = self.source.name
        pushed, doubt = self._repository.resolve(f"refs/remotes/{remote}/{self.name}"), ""
        try:
            pushed = self._source_client.branch_head(self.name) or pushed
        except (CannotRunError, GitHubError) as error:
            if pushed == self.head:
                raise
            doubt = f" That is as far as git knows; GitHub could not be asked. {error}"
        if pushed == self.head:
            return None
        refspec = self.name if self.name == self._local_name else f"{self._local_name}:{self.name}"
        push, pull = shlex.join((remote, refspec)), shlex.join((remote, self.name))
        if pushed is None or self._holds(pushed):
            seen = f"has commits that are not pushed to `{remote}`" if pushed else f"is not pushed to `{remote}`"
            return obstacle("unpushed", f"The branch `{self.name}` {seen}.{doubt}", f"Run `git push -u {push}`.")
        return obstacle(
            "unpushed",
            f"On `{remote}`, the branch `{self.name}` is at {pushed[:7]}, which HEAD does not hold.{doubt}",
            f"Bring the two together, as with `git pull --no-rebase {pull}`, and push.",
        )

    def _pulls_from(self, name: str) -> tuple[Pull, ...]:
        source = self._source_details
        pulls = self.client.open_pulls(f"{source.owner.login}:{name}")
        # An organization can own both a repository and its fork.
        return tuple(pull for pull in pulls if pull.head.repo and pull.head.repo.id == source.id)

    def _holds(self, commit: str) -> bool:
        try:
            self._repository.run("merge-base", "--is-ancestor", commit, self.head)
        except GitError:  # it is no ancestor, or has not been fetched
            return False
        return True
