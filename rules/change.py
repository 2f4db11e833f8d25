"""The facts of a change that more than one gate reads."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    tree: str
    author_name: str
    author_email: str
    committer_email: str
    message: str


@dataclass(frozen=True)
class Blob:
    """An entry of a git tree."""

    path: str
    oid: str
    mode: str = "100644"

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        """Its `oid` names a commit of another repository, so there is nothing to read."""
        return self.mode == "160000"


@dataclass(frozen=True)
class ChangedFile:
    """`old` is None for an added file and `new` for a deleted one; their paths differ for a rename."""

    old: Blob | None
    new: Blob | None

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(blob.path for blob in (self.new, self.old) if blob))

    @property
    def path(self) -> str:
        return self.paths[0]


@dataclass(frozen=True)
class Description:
    """What the author wrote about a change. With no title, as in a local check, neither title nor body is judged."""

    title: str | None = None
    body: str = ""
    author: str | None = None
    number: int | None = None
    repository: str | None = None
    """`owner/name`."""
    squash_uses_title: bool = False
    """Whether the repository gives a squash merge the pull request's title even when it has a single commit."""


@dataclass(frozen=True)
class LinkedIssue:
    number: int
    body: str
