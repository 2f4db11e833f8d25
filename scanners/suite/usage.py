"""Measures a sandbox from outside, without cgroups.

A limit on address space would break Node, Go and the JVM, which reserve far more than they use. So the memory in use
is added up over the sandbox's own `/proc`, many times a second.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rules.qa.run import Limit
from scanners.suite.settings import MEGABYTE, SandboxSettings

_BYTES_PER_FILE = 1024
"""What the kernel holds for a file even when it is empty."""


def seen_through(descriptor: int) -> Path:
    return Path(f"/proc/self/fd/{descriptor}")


@dataclass(frozen=True)
class Usage:
    """Descriptors that were opened inside the sandbox."""

    proc: int
    shared_segments: int
    folders: Sequence[int]

    def exceeded(self, settings: SandboxSettings) -> Limit | None:
        if self._disk() >= settings.disk_mb * MEGABYTE:
            return "disk"
        processes = [_live_thread(path) for path in seen_through(self.proc).iterdir() if path.name.isdigit()]
        statuses = [status for _, status in processes]
        if sum(status.get("Threads", 0) for status in statuses) >= settings.processes:
            return "processes"
        room = settings.memory_mb * MEGABYTE - self._segments() - _memory_files([path for path, _ in processes])
        # Resident sizes are cheap to read, but count a page once for each process that shares it.
        if sum(map(_resident, statuses)) > room and sum(_share(*process) for process in processes) > room:
            return "memory"
        return None

    def _disk(self) -> int:
        return sum(
            (each.f_blocks - each.f_bfree) * each.f_frsize + (each.f_files - each.f_ffree) * _BYTES_PER_FILE
            for each in map(os.fstatvfs, self.folders)
        )

    def _segments(self) -> int:
        """System V memory, which needs no process to hold it."""
        header, *rows = (line.split() for line in os.pread(self.shared_segments, MEGABYTE, 0).splitlines())
        return sum(int(row[header.index(b"rss")]) for row in rows if len(row) == len(header))


def _numbers(path: Path) -> dict[str, int]:
    """The `Name: number` lines of a file in `/proc`; none where the process has just ended."""
    try:
        rows = [line.split() for line in path.read_text(errors="replace").split("\n")]
    except OSError:
        return {}
    return {row[0].rstrip(":"): int(row[1]) for row in rows if len(row) > 1 and row[1].isdecimal()}


def _live_thread(process: Path) -> tuple[Path, dict[str, int]]:
    """Once its first thread has ended, a process shows its memory only under the others."""
    status = _numbers(process / "status")
    if "RssAnon" not in status:
        with suppress(OSError):
            for thread in (process / "task").iterdir():
                if "RssAnon" in (found := _numbers(thread / "status")):
                    return thread, found
    return process, status


def _resident(status: dict[str, int]) -> int:
    return 1024 * sum(status.get(name, 0) for name in ("RssAnon", "RssShmem", "VmSwap", "VmPTE"))


def _share(process: Path, status: dict[str, int]) -> int:
    shares = _numbers(process / "smaps_rollup")
    if "Pss_Anon" not in shares:
        return _resident(status)
    return 1024 * (shares["Pss_Anon"] + shares["Pss_Shmem"] + shares["SwapPss"] + status.get("VmPTE", 0))


def _memory_files(processes: Sequence[Path]) -> int:
    """Files made by `memfd_create`, which are in no folder and in no resident size."""
    sizes = {}
    for process in processes:
        with suppress(OSError), os.scandir(process / "fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    if os.readlink(descriptor).startswith("/memfd:"):  # noqa: PTH115 (thousands a second)
                        found = descriptor.stat()
                        sizes[found.st_ino] = found.st_blocks * 512
    return sum(sizes.values())
