"""The bare repository behind a hosted one."""

import json
import os
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from bot.demo.github.records import RefusedError
from scanners.git.repository import GitError

Files = Mapping[str, str | bytes | None]
"""A path's new content, or None to delete it."""

_SETTINGS = """
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
[receive]
hideRefs = refs/pull
autoGc = false
[http]
receivePack = true
[core]
fsync = none
[maintenance]
auto = false
[user]
name = GitHub
email = noreply@github.com
"""


class BareRepository:
    def __init__(self, path: Path, default_branch: str) -> None:
        self.path = path
        self._commits: set[str] = set()
        path.mkdir(parents=True)
        self.run("init", "--quiet", "--bare", "--template=", f"--initial-branch={default_branch}")
        with (path / "config").open("a") as config:
            config.write(_SETTINGS)

    def run(self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None) -> bytes:
        # None of the user's settings or GIT_ variables: they could sign commits, or point git at another repository.
        own = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", str(self.path), *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env={**own, **(environment or {})})
        if done.returncode:
            raise GitError(f"git {arguments[0]} failed: {(done.stderr or done.stdout).decode(errors='replace')}")
        return done.stdout

    def line(self, *arguments: str) -> str:
        return self.run(*arguments).decode().strip()

    def branches(self) -> dict[str, str]:
        listing = self.line("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(line.split(" ") for line in listing.splitlines())

    def touched(self, before: str, after: str) -> dict[str, list[str]]:
        """The paths that differ, as a push's payload lists them for a commit."""
        fields = self.run("diff-tree", "-r", "-z", "--name-status", before, after).decode(errors="replace").split("\0")
        changes = list(zip(fields[::2], fields[1::2], strict=False))
        kinds = {"added": "A", "removed": "D", "modified": "MT"}
        return {kind: [path for status, path in changes if status in letters] for kind, letters in kinds.items()}

    def holds(self, tip: str, commit: str) -> bool:
        return not self.line("rev-list", "--max-count=1", commit, f"^{tip}")

    def has_commit(self, sha: str) -> bool:
        if sha not in self._commits and self._object(sha, "--batch-check").split()[:2] == [sha.encode(), b"commit"]:
            self._commits.add(sha)
        return sha in self._commits

    def read(self, revision: str, path: str) -> tuple[str, bytes] | None:
        """The kind of object at a path, and its content."""
        header, _, content = self._object(f"{revision}:{path}", "--batch").partition(b"\n")
        return None if header.endswith(b" missing") else (header.split()[1].decode(), content[:-1])

    def commit(self, branch: str, parent: str | None, files: Files, message: str, author: str) -> str:
        """Makes the commit and moves the branch to it, in one process."""
        signature = f"{author} <{author}@users.noreply.github.com> {int(time.time())} +0000"
        script = [f"commit refs/heads/{branch}\nmark :1\ncommitter {signature}\n".encode(), _data(message)]
        if parent:
            script.append(f"from {parent}\n".encode())
        for path, content in files.items():
            quoted = json.dumps(path, ensure_ascii=False)
            if content is None:
                script.append(f"D {quoted}\n".encode())
            else:
                mode = "755" if _bytes(content).startswith(b"#!") else "644"
                script += [f"M {mode} inline {quoted}\n".encode(), _data(content)]
        sha = self.run("fast-import", "--quiet", "--force", stdin=b"".join([*script, b"\nget-mark :1\n"])).decode()[:-1]
        self._commits.add(sha)
        return sha

    def merge(self, base: str, head: str, message: str, *, squash: bool) -> str:
        try:
            tree = self.line("merge-tree", "--write-tree", base, head)
        except GitError as error:
            raise RefusedError(405, "Pull Request is not mergeable", str(error)) from error
        return self.line("commit-tree", tree, "-m", message, "-p", base, *([] if squash else ["-p", head]))

    def point(self, ref: str, sha: str, source: "BareRepository") -> None:
        if source is self:
            self.run("update-ref", ref, sha)
        else:
            self.run("fetch", "--quiet", "--no-tags", str(source.path), f"+{sha}:{ref}")

    def _object(self, name: str, mode: str) -> bytes:
        return b" missing" if "\n" in name else self.run("cat-file", mode, stdin=f"{name}\n".encode())


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _data(content: str | bytes) -> bytes:
    return b"data %d\n%s\n" % (len(_bytes(content)), _bytes(content))
