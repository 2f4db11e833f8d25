"""A change: what a head commit adds to a base branch."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from rules.change import ChangedFile, Commit
from rules.secops.edit import Edit
from scanners.git import history
from scanners.git.repository import GitError, Repository


class UnrelatedHistoryError(GitError):
    pass


@dataclass(frozen=True)
class Change:
    repository: Repository
    base: str
    """The base branch's tip. Everything trusted is read from here."""
    merge_base: str
    head: str

    @classmethod
    def between(cls, repository: Repository, base: str, head: str) -> "Change":
        """`base` and `head` are commit ids."""
        try:
            return cls(repository, base, repository.line("merge-base", base, head), head)
        except GitError as error:
            if not str(error).endswith("failed: "):  # git is silent when there is no common commit
                raise
            raise UnrelatedHistoryError(
                f"{head[:7]} shares no history with {base[:7]}. In a shallow clone, run `git fetch --unshallow`."
            ) from None

    @cached_property
    def files(self) -> tuple[ChangedFile, ...]:
        return self.repository.diff(self.merge_base, self.head)

    @cached_property
    def commits(self) -> tuple[Commit, ...]:
        """The commits that the base lacks, oldest first."""
        return self.repository.commits(self.head, f"^{self.base}")

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        """What each commit did to each file, oldest first."""
        if [commit.parents for commit in self.commits] not in ([], [(self.merge_base,)]):
            return history.edits(self.repository, self.commits)
        return tuple(
            Edit(commit.sha, (file.old,) if file.old else (), file.new)
            for commit in self.commits
            for file in self.files
        )

    @cached_property
    def patch_id(self) -> str:
        """Names the lines added and removed, wherever they stand, so it is the same after a rebase."""
        patch = hashlib.sha256()
        for line in self.repository.stream("diff-tree", "-r", "-p", "-U0", "--text", self.merge_base, self.head):
            if not line.startswith((b"@@", b"index ")):
                patch.update(line)
        return patch.hexdigest()
