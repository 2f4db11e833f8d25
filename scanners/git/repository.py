"""Reads a git repository's objects. Only plumbing is used, so no attribute, ignore file or setting steers a read."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from rules.change import Blob, ChangedFile, Commit

TIMEOUT_SECONDS = 900
_ENVIRONMENT = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_COMMIT_FIELDS = ("%H", "%P", "%T", "%an", "%ae", "%ce", "%B")


class GitError(Exception):
    pass


def text(data: bytes) -> str:
    """Git's names and messages are bytes; those that are not UTF-8 stay distinct and printable."""
    return data.decode(errors="backslashreplace")


@dataclass(frozen=True)
class Repository:
    """A bare repository, or any folder inside a work tree."""

    path: Path

    def run(self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None) -> bytes:
        try:
            done = subprocess.run(
                self._command(*arguments),
                input=stdin,
                capture_output=True,
                env={**os.environ, **_ENVIRONMENT, **(environment or {})},
                timeout=TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(f"git {arguments[0]} could not run: {error}") from error
        if done.returncode:
            raise GitError(f"git {arguments[0]} failed: {text(done.stderr or done.stdout).strip()}")
        return done.stdout

    def line(self, *arguments: str) -> str:
        return text(self.run(*arguments)).strip()

    def stream(self, *arguments: str) -> Iterator[bytes]:
        """The lines of an output that may be too large to hold."""
        with self._start(*arguments) as process:
            assert process.stdout
            yield from process.stdout
        if process.returncode:
            raise GitError(f"git {arguments[0]} failed with status {process.returncode}")

    def resolve(self, revision: str, kind: str = "commit") -> str | None:
        """The id of the commit or tree that `revision` names, if it names one."""
        if "\n" in revision:
            return None
        answer = self.run("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(f"{revision}^{{{kind}}}\n"))
        return None if b" " in answer else text(answer).strip()

    def tree(self, revision: str, *paths: str) -> tuple[Blob, ...]:
        """Every entry of a commit or tree, or those at and below the literal `paths`."""
        listing = self.run("--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", revision, "--", *paths)
        entries = (text(entry).split("\t", 1) for entry in listing.split(b"\0") if entry)
        return tuple(Blob(path, oid=meta.split()[2], mode=meta.split()[0]) for meta, path in entries)

    def read(self, revision: str, path: str) -> bytes | None:
        """One file's content. A link inside the repository is followed; one that leaves it is no file."""
        request = os.fsencode(f"{revision}:{path}\n")
        header, _, content = self.run("cat-file", "--batch", "--follow-symlinks", stdin=request).partition(b"\n")
        if header.split()[1:2] == [b"blob"] and not header.endswith(b" missing"):
            return content[:-1]
        # git also answers "missing" for a damaged object, which must not pass for an absent file.
        if header.endswith(b" missing") and any(
            b.path == path and b.mode[:2] == "10" for b in self.tree(revision, path)
        ):
            raise GitError(f"git cannot read {path} at {revision}")
        return None

    def differs(self, old: str, new: str, path: str) -> bool:
        """Whether `read` would give another answer for `path` in one commit than in the other."""
        requests = os.fsencode(f"{old}:{path}\n{new}:{path}\n")
        answers = self.run("cat-file", "--batch-check=file %(objectname)", "--follow-symlinks", stdin=requests)
        files = [answer for answer in answers.splitlines() if answer.startswith(b"file ")]
        return len(files) == 1 or len(set(files)) > 1

    def blobs(self, oids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each blob's id and content, one at a time, from one process."""
        wanted = dict.fromkeys(oids)
        if not wanted:
            return
        with (
            _holding("".join(f"{oid}\n" for oid in wanted)) as requests,
            self._start("cat-file", "--batch", "--buffer", stdin=requests) as process,
        ):
            assert process.stdout
            for oid in wanted:
                header = process.stdout.readline().split()
                if header[1:2] != [b"blob"]:
                    raise GitError(f"git cannot read the blob {oid}")
                content = process.stdout.read(int(header[2]))
                if process.stdout.read(1) != b"\n":
                    raise GitError(f"git read only part of the blob {oid}")
                yield oid, content

    def diff(self, old: str, new: str) -> tuple[ChangedFile, ...]:
        """The files that differ between two commits or trees, with renames found."""
        parts = iter(self.run("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-M", "-l5000", old, new).split(b"\0"))
        files = []
        for meta in filter(None, parts):
            old_mode, new_mode, old_oid, new_oid, status = text(meta[1:]).split()
            old_path = text(next(parts))
            new_path = text(next(parts)) if status[0] == "R" else old_path
            before = None if status == "A" else Blob(old_path, old_oid, old_mode)
            files.append(ChangedFile(before, None if status == "D" else Blob(new_path, new_oid, new_mode)))
        return tuple(files)

    def commits(self, *revisions: str, limit: int | None = None, first_parent: bool = False) -> tuple[Commit, ...]:
        """The commits that `git rev-list` selects, oldest first."""
        options = [*([f"--max-count={limit}"] if limit is not None else []), *(["--first-parent"] * first_parent)]
        layout = "--format=" + "".join(f"%x00{field}" for field in _COMMIT_FIELDS) + "%x00"
        listing = self.run(
            "rev-list", "--reverse", "--topo-order", "--encoding=UTF-8", layout, *options,
            "--end-of-options", *revisions, "--",
        )  # fmt: skip
        values = iter(text(listing).split("\0"))
        return tuple(
            Commit(sha, tuple(parents.split()), tree, name, email, committer, message.rstrip("\n"))
            for _, sha, parents, tree, name, email, committer, message in zip(*[values] * 8, strict=False)
        )

    def _command(self, *arguments: str) -> list[str]:
        return ["git", "-C", str(self.path), *arguments]

    def _start(self, *arguments: str, stdin: IO[bytes] | int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        command, environment = self._command(*arguments), {**os.environ, **_ENVIRONMENT}
        return subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )


@contextmanager
def _holding(requests: str) -> Iterator[IO[bytes]]:
    """A file, not a pipe, so that git reads ahead of its reader without either waiting for the other."""
    import tempfile  # slow to import, and `prgate lint` reads no blob

    with tempfile.TemporaryFile() as file:
        file.write(requests.encode())
        file.seek(0)
        yield file
