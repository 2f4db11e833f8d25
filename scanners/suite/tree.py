"""Exports a commit's files exactly as they are stored."""

import os
import tarfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rules.globs import matches
from scanners.git.repository import Repository, text
from scanners.suite.runner import TREE

# This file outranks every `.gitattributes` in the tree.
_ATTRIBUTES = "* -export-ignore -export-subst -filter -text -eol -crlf -ident !working-tree-encoding\n"
_CONFIG = "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {}\n"
_HEAD = "ref: refs/heads/main\n"
_COMMIT = "tree {}\nauthor prgate <> 946684800 +0000\ncommitter prgate <> 946684800 +0000\n\nThe tree under test\n"


@dataclass(frozen=True)
class Tree:
    """A tree, read through an empty repository that borrows the objects, so that no hook or setting comes along."""

    scratch: Repository
    oid: str
    listing: dict[str, bytes]
    """Each path's line of `git ls-tree -l`."""

    @classmethod
    def of(cls, repository: Repository, commit: str, folder: Path) -> "Tree":
        asked = ("--show-object-format", "--git-path", "objects", f"{commit}^{{tree}}")
        object_format, objects, oid = os.fsdecode(repository.run("rev-parse", *asked)).splitlines()
        scratch = Repository(folder / "git")
        files = {
            "HEAD": _HEAD,
            "config": _CONFIG.format(object_format),
            "refs/.keep": "",
            "info/attributes": _ATTRIBUTES,
            "objects/info/alternates": f"{(repository.path / objects).resolve()}\n",
        }
        _write(scratch.path, files)
        lines = filter(None, repository.run("ls-tree", "-r", "-l", "-z", "--full-tree", oid).split(b"\0"))
        return cls(scratch, oid, {os.fsdecode(line.split(b"\t", 1)[1]): line for line in lines})

    @property
    def size(self) -> int:
        sizes = (line.split(maxsplit=4)[3] for line in self.listing.values())
        return sum(int(size) for size in sizes if size.isdigit())

    def only(self, globs: Iterable[str]) -> "Tree":
        listing = {path: line for path, line in self.listing.items() if matches(printable(path), globs)}
        entries = (b" ".join(line.split()[:3]) + b"\t" + os.fsencode(path) + b"\0" for path, line in listing.items())
        self._git("update-index", "-z", "--index-info", stdin=b"".join(entries))
        return Tree(self.scratch, self._git("write-tree").decode().strip(), listing)

    def archives(self) -> tuple[Path, Path]:
        """Tar files that unpack into a workspace, as a checkout of a repository with this one commit."""
        path = self.scratch.path.absolute() / f"{self.oid}.tar"
        if not path.exists():
            with ThreadPoolExecutor(1) as pool:
                export = ("-c", "tar.umask=022", "archive", "--format=tar", f"--prefix={TREE}/", "-o", str(path))
                files = pool.submit(self._git, *export, self.oid)
                with tarfile.open(path.with_suffix(".git.tar"), "w") as archive:
                    archive.add(self._history(), f"{TREE}/.git")
                files.result()
        return path, path.with_suffix(".git.tar")

    def _history(self) -> Path:
        """Scripts ask git for the root, the files or a version. A result is kept by tree, so they get no more."""
        folder = self.scratch.path.absolute() / f"{self.oid}.git"
        commit = self._git("hash-object", "-w", "-t", "commit", "--stdin", stdin=_COMMIT.format(self.oid).encode())
        config = (self.scratch.path / "config").read_text().replace("bare = true", "bare = false")
        _write(folder, {"HEAD": _HEAD, "config": config, "refs/heads/main": commit.decode(), "objects/pack/.keep": ""})
        self._git(
            "pack-objects",
            "-q",
            "--revs",
            "--window=0",
            "--compression=1",
            str(folder / "objects/pack/pack"),
            stdin=commit,
        )
        self._git("read-tree", f"--index-output={folder / 'index'}", self.oid)
        return folder

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # Inside a git hook these variables point at the user's repository and index.
        home = self.scratch.path.absolute()
        own = {"GIT_DIR": home, "GIT_INDEX_FILE": home / "index", "GIT_OBJECT_DIRECTORY": home / "objects"}
        return self.scratch.run(*arguments, stdin=stdin, environment={key: str(path) for key, path in own.items()})


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(content))


def printable(path: str) -> str:
    """A name from the file system as the rest of prgate writes it, even where it is not UTF-8."""
    return text(os.fsencode(path))
