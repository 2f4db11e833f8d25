"""What the sandbox and a direct run have in common: a workspace, and commands that are watched while they run in it."""

import os
import selectors
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Protocol

from rules.qa.run import Limit
from scanners.suite.settings import MEGABYTE, SandboxSettings

TREE = "work"
"""The folder of a workspace that holds the commit's files."""
POLL_SECONDS = 0.05
_KEPT_OUTPUT_BYTES = 64 * 1024
_DRAIN_SECONDS = 1


class RunnerError(Exception):
    """A fault that is not the author's."""


class AbandonedError(Exception):
    """Nothing needs the run any more."""


class Demand:
    """Whether the run is still needed. The question may cost a query, so it is put once a second."""

    def __init__(self, still_needed: Callable[[], bool]) -> None:
        self._still_needed = still_needed
        self._next = time.monotonic()

    def check(self) -> None:
        if time.monotonic() >= self._next:
            if not self._still_needed():
                raise AbandonedError
            self._next = time.monotonic() + 1


@dataclass(frozen=True)
class Command:
    script: str
    seconds: int
    directory: str = "."
    """From the workspace's root."""
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: BinaryIO | None = None
    stdout: BinaryIO | None = None
    """By default it joins the error output in the log."""


@dataclass(frozen=True)
class Ending:
    exit_code: int | None
    output: bytes = b""
    stopped: Limit | None = None


class Workspace(Protocol):
    """A folder that lasts for one attempt. No process outlives the command that started it."""

    @property
    def root(self) -> Path:
        """Where this process can read it. The suite controls all that is inside, links included."""

    @property
    def network_fault(self) -> str | None:
        """Why an address that the set-up may reach did not answer."""

    def run(self, command: Command, demand: Demand) -> Ending:
        """After a command that was stopped, the workspace takes no other."""

    def add_dependencies(self) -> None:
        """Called once the tree is in place, for a runner that has some of its own to offer."""


class Runner(Protocol):
    @property
    def settings(self) -> SandboxSettings: ...

    @property
    def fingerprint(self) -> str:
        """Changes when a kept set-up would no longer fit, as after a toolchain's upgrade."""

    def problem(self) -> str | None:
        """Why nothing can run here, and the cure."""

    def workspace(self, folder: Path, key: str, demand: Demand, *, network: bool) -> AbstractContextManager[Workspace]:
        """An empty workspace. Those of one `key` have one path, since installed programs remember theirs."""


class Process(Protocol):
    def wait(self, seconds: float) -> int | None:
        """The exit code, once it has ended."""

    def exceeded(self) -> Limit | None: ...


def watch(process: Process, output: int, seconds: int, output_mb: int, demand: Demand) -> Ending:
    """Collects the end of the pipe `output` until the process ends or passes a limit. The caller ends the process."""
    tail, written, exit_code = b"", 0, None
    next_poll = time.monotonic() + POLL_SECONDS
    deadline = next_poll + seconds
    with selectors.DefaultSelector() as pipe:
        pipe.register(output, selectors.EVENT_READ)
        while True:
            chunk = os.read(output, MEGABYTE) if pipe.select(POLL_SECONDS) else None
            if chunk:
                tail, written = (tail + chunk)[-_KEPT_OUTPUT_BYTES:], written + len(chunk)
            if written > output_mb * MEGABYTE:
                return Ending(None, tail, "output")
            now = time.monotonic()
            if exit_code is not None:
                if not chunk or now > deadline:
                    return Ending(exit_code, tail, process.exceeded() if exit_code else None)
            elif (exit_code := process.wait(POLL_SECONDS if chunk == b"" else 0)) is not None:
                deadline = now + _DRAIN_SECONDS
            elif now >= next_poll:
                demand.check()
                if limit := ("time" if now > deadline else process.exceeded()):
                    return Ending(None, tail, limit)
                next_poll = time.monotonic() + POLL_SECONDS
