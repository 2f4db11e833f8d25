"""The caller's work tree."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from bot.tools.answer import CannotRunError
from scanners.git.repository import GitError, Repository, text


@dataclass(frozen=True)
class Checkout:
    repository: Repository

    @classmethod
    def around(cls, folder: Path) -> Self:
        try:
            return cls(Repository(Path(Repository(folder).line("rev-parse", "--show-toplevel"))))
        except GitError as error:
            raise CannotRunError(f"Run this inside a git work tree ({error}).") from None

    @property
    def root(self) -> Path:
        return self.repository.path

    @cached_property
    def head(self) -> str:
        if (head := self.repository.resolve("HEAD")) is None:
            raise CannotRunError("This branch has no commit yet. Commit your work, and push it.")
        return head

    @cached_property
    def branch(self) -> str | None:
        """None on a detached HEAD."""
        return self.repository.line("branch", "--show-current") or None

    @cached_property
    def settings(self) -> dict[str, str]:
        """git's settings. It lowers the case of each key, less a remote's or a branch's name."""
        entries = (entry.partition("\n") for entry in text(self.repository.run("config", "--list", "-z")).split("\0"))
        return {key: value for key, _, value in entries}

    @cached_property
    def remotes(self) -> list[str]:
        return self.repository.line("remote").splitlines()

    @property
    def push_remote(self) -> str:
        if not self.remotes:
            raise CannotRunError("This repository has no remote. Add GitHub's with `git remote add origin URL`.")
        setting, branch = self.settings.get, f"branch.{self.branch}"
        # A branch that was cut from `upstream/main` tracks that, and is not pushed there.
        tracked = setting(f"{branch}.remote") if setting(f"{branch}.merge") == f"refs/heads/{self.branch}" else None
        choices = (setting(f"{branch}.pushremote"), setting("remote.pushdefault"), tracked, "origin")
        return next((remote for remote in choices if remote and remote in self.remotes), self.remotes[0])

    @property
    def tracked(self) -> str | None:
        """The branch that this one tracks, if that is on the remote that it is pushed to."""
        remote, merge = (self.settings.get(f"branch.{self.branch}.{key}", "") for key in ("remote", "merge"))
        is_there = remote == self.push_remote and merge.startswith("refs/heads/")
        return merge.removeprefix("refs/heads/") if is_there else None

    @property
    def target_remote(self) -> str:
        """Where pull requests and issues go: the choice of `gh repo set-default`, else a fork's `upstream`."""
        chosen = [remote for remote in self.remotes if self.settings.get(f"remote.{remote}.gh-resolved") == "base"]
        return next((remote for remote in (*chosen, "upstream") if remote in self.remotes), None) or self.push_remote

    def addresses(self, remote: str) -> tuple[str, str]:
        """The remote's URL after and before `insteadOf` has rewritten it."""
        return self.repository.line("remote", "get-url", "--", remote), self.settings.get(f"remote.{remote}.url", "")
