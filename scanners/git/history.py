"""What each commit of a change did, and what the next commit would do."""

from collections.abc import Iterator, Sequence

from rules.change import Blob, ChangedFile, Commit
from rules.secops.edit import Edit
from scanners.git.repository import GitError, Repository, text

_ABSENT = "000000"


def edits(repository: Repository, commits: Sequence[Commit]) -> tuple[Edit, ...]:
    """Each commit's edits, in turn. A merge's are the files that it took from none of its parents."""
    listing = repository.run(
        "diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--no-abbrev", "-M", "-l1000",
        "-c", "--combined-all-paths",
        stdin="".join(f"{commit.sha}\n" for commit in commits).encode(),
    )  # fmt: skip
    fields = (text(field) for field in listing.split(b"\0") if field)
    found, read, commit = [], set(), ""
    for field in fields:
        if field.startswith(":"):
            found.append(_edit(commit, field, fields))
        else:
            read.add(commit := field.strip())
    if len(read) != len(commits):
        raise GitError(f"git read {len(read)} of the change's {len(commits)} commits")
    return tuple(found)


def _edit(commit: str, record: str, paths: Iterator[str]) -> Edit:
    """A record holds a colon for each parent, the modes and ids in the parents and in the commit, and a status."""
    sides = record.count(":") + 1
    *values, status = record.lstrip(":").split()
    names = [next(paths) for _ in range(sides)] if sides > 2 or status[0] == "R" else [next(paths)] * 2
    *before, after = (
        None if mode == _ABSENT else Blob(name, oid, mode)
        for name, mode, oid in zip(names, values[:sides], values[sides:], strict=True)
    )
    return Edit(commit, tuple(filter(None, before)), after)


def staged(repository: Repository) -> tuple[str, tuple[ChangedFile, ...]]:
    """HEAD's tree, or the empty one before the first commit, and the files in which the index differs from it."""
    head = repository.resolve("HEAD", "tree") or repository.line("mktree")
    return head, repository.diff(head, repository.line("write-tree"))
