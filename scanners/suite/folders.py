"""What runs leave on disk: a work folder for each attempt, kept set-ups, and kept local results."""

import fcntl
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scanners.suite.runner import POLL_SECONDS, Demand
from scanners.suite.settings import MEGABYTE

KEPT_SECONDS = 7 * 24 * 3600
"""After this a set-up runs again, so that dependencies without a pinned version do not fall behind for good."""


@contextmanager
def work_folder(folder: Path, name: str, demand: Demand) -> Iterator[Path]:
    """An empty folder, held by a lock that the kernel lets go of if this process dies."""
    path = folder / "work" / name
    while (lock := _claim(path)) is None:
        demand.check()
        time.sleep(POLL_SECONDS)
    try:
        _empty(path)
        yield path
    finally:
        _release(path, lock)


def kept_path(folder: Path, name: str) -> Path:
    (folder / "kept").mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / "kept" / name


def read_kept(path: Path) -> int | None:
    """A descriptor, which outlasts a `prune`, for a kept file that has not expired."""
    with suppress(FileNotFoundError):
        written = path.stat().st_mtime
        if time.time() - written < KEPT_SECONDS:
            os.utime(path, (time.time(), written))
            return os.open(path, os.O_RDONLY)
    return None


def prune(folder: Path, *, cache_mb: int = 10 * 1024) -> None:
    """Removes dead attempts' folders, what has expired, and the least recently used of the rest above `cache_mb`."""
    for path in folder.glob("work/*"):
        if (lock := _claim(path)) is not None:
            _release(path, lock)
    kept = []
    for path in folder.glob("kept/*"):
        with suppress(FileNotFoundError):
            kept.append((path, path.stat()))
    room = cache_mb * MEGABYTE
    for path, found in sorted(kept, key=lambda each: each[1].st_atime, reverse=True):
        if found.st_size > room or time.time() - found.st_mtime >= KEPT_SECONDS:
            path.unlink(missing_ok=True)
        else:
            room -= found.st_size


def _claim(path: Path) -> int | None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        path.mkdir(mode=0o700, exist_ok=True)
        lock = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, FileExistsError):
        return None
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(lock), path.stat()):  # or its last holder removed it meanwhile
            return lock
    os.close(lock)
    return None


def _release(path: Path, lock: int) -> None:
    with suppress(OSError):
        _empty(path)
        path.rmdir()
    os.close(lock)


def _empty(path: Path) -> None:
    for parent, folders, _ in os.walk(path):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink():  # Go, for one, leaves folders that their owner may not change
                folder.chmod(stat.S_IRWXU)
    for entry in path.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
