"""A cached bare clone of one repository on GitHub."""

import base64
import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from scanners.git.repository import GitError, Repository, text

_REMOTE_FAULT = re.compile(
    "unable to access|Authentication failed|could not read Username|couldn't find remote ref|not our ref"
    "|repository '.*' not found|RPC failed|remote end hung up|unexpected disconnect|No space left"
)
# Stops git from taking a repository above a damaged cache for the cache.
_HERE = {"GIT_DIR": "."}
_QUEUE_REFS = "refs/heads/gh-readonly-queue/"
_UNUSED_SECONDS = 30 * 86400
_IN_USE_SECONDS = 3 * 3600


class FetchError(GitError):
    """The fault lies with the remote, the network or the disk, not with the cache."""


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(repr=False)

    def environment(self) -> dict[str, str]:
        """The token travels in variables, so it is in no argument and no file."""
        login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        settings = {
            f"http.{self.url}.extraHeader": f"Authorization: Basic {login}",
            "credential.helper": "",
            "http.followRedirects": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": "120",
        }
        variables = {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_ASKPASS": ""}
        for index, (key, value) in enumerate(settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return variables


@dataclass(frozen=True)
class Mirror:
    path: Path

    @property
    def repository(self) -> Repository:
        return Repository(self.path)

    def fetch(self, remote: Remote, *refs: str) -> tuple[str, ...]:
        """Fetches whole ref names or commit ids, and returns the commit that each stands at."""
        # Flat names, since a branch `a` and a later branch `a/b` cannot both be files.
        local = {ref: f"refs/fetched/{hashlib.sha256(ref.encode()).hexdigest()[:32]}" for ref in refs}
        with self._locked():
            self._fetch(remote, [f"+{ref}:{name}" for ref, name in local.items()])
            return tuple(self.repository.line("rev-parse", *(local[ref] for ref in refs)).split())

    def fetch_queue(self, remote: Remote) -> Mapping[str, str]:
        """The merge queue's branches, and the commit that each stands at."""
        with self._locked():
            self._fetch(remote, ["--prune", f"+{_QUEUE_REFS}*:{_QUEUE_REFS}*"])
            listing = self.repository.line("for-each-ref", "--format=%(refname) %(objectname)", _QUEUE_REFS)
        return dict(line.split() for line in listing.splitlines())

    def has(self, *commits: str) -> bool:
        """Whether they are here whole. A fetch that was killed can leave a commit without its tree."""
        with self._locked(), suppress(GitError):
            self.repository.run("rev-list", "--quiet", "--objects", *commits, "--not", "--all", environment=_HERE)
            return True
        return False

    def is_ancestor(self, commit: str, tip: str) -> bool:
        with suppress(GitError):  # git also fails for a commit that it lacks, which is then no ancestor
            self.repository.run("merge-base", "--is-ancestor", commit, tip)
            return True
        return False

    def mend(self) -> None:
        """Removes the cache if it is damaged, so that the next fetch rebuilds it."""
        with self._locked():
            try:
                self.repository.run("fsck", "--no-dangling", "--no-progress", environment=_HERE)
            except GitError:
                shutil.rmtree(self.path, ignore_errors=True)

    def _fetch(self, remote: Remote, arguments: list[str]) -> None:
        try:
            self._fetch_once(remote, arguments)
        except FetchError:
            raise
        except GitError:
            shutil.rmtree(self.path, ignore_errors=True)
            self._fetch_once(remote, arguments)

    def _fetch_once(self, remote: Remote, arguments: list[str]) -> None:
        environment = remote.environment() | _HERE
        if not self.path.exists():
            self.path.mkdir()
            self.repository.run("init", "--quiet", "--bare", "--template=", environment=environment)
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        try:
            self.repository.run("fetch", *options, remote.url, *arguments, environment=environment)
        except GitError as error:
            raise (FetchError if _REMOTE_FAULT.search(str(error)) else GitError)(str(error)) from None

    @property
    def _lock_file(self) -> Path:
        return self.path.with_suffix(".lock")

    @contextmanager
    def _locked(self, *, counts_as_use: bool = True) -> Iterator[None]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock_file.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if counts_as_use:
                os.utime(lock.fileno())
            yield

    def _tidy(self) -> int:
        """Drops the refs of old work, since each one slows a fetch, and returns the size in bytes."""
        layout = "--format=delete %(refname)"
        refs = text(self.repository.run("for-each-ref", "--sort=-committerdate", layout, environment=_HERE))
        stale = "".join(refs.splitlines(keepends=True)[200:])
        self.repository.run("update-ref", "--stdin", stdin=stale.encode())
        self.repository.run("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
        return sum(file.stat().st_size for file in self.path.rglob("*") if file.is_file())


def prune_mirrors(folder: Path, most_bytes: float) -> None:
    """Keeps the most recently used caches that fit, and any that a job may still be reading."""
    total = 0
    for lock in sorted(folder.glob("*.lock"), key=lambda file: -file.stat().st_mtime):
        mirror = Mirror(lock.with_suffix(".git"))
        with mirror._locked(counts_as_use=False):
            idle = time.time() - lock.stat().st_mtime
            with suppress(GitError):  # a damaged cache is rebuilt by its next fetch
                total += mirror._tidy()
            if idle > _UNUSED_SECONDS or (total > most_bytes and idle > _IN_USE_SECONDS):
                shutil.rmtree(mirror.path, ignore_errors=True)
