"""Runs commands directly, with the user's rights and variables. Only for the user's own code."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rules.verdict import digest
from scanners.suite import toolchains
from scanners.suite.checkout import Checkout
from scanners.suite.folders import work_folder
from scanners.suite.runner import TREE, Command, Demand, Ending, watch
from scanners.suite.settings import SandboxSettings

# Set inside a git hook, where they would turn a test's own git commands on the user's repository.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


@dataclass(frozen=True)
class Unconfined:
    checkout: Checkout | None = None
    """The user's work tree, whose installed dependencies the run borrows."""
    settings: SandboxSettings = SandboxSettings(seconds=3600, disk_mb=64 * 1024, output_mb=1024)  # noqa: RUF009 (frozen)

    @property
    def fingerprint(self) -> str:
        return digest("unconfined", toolchains.versions(os.get_exec_path()))

    def problem(self) -> str | None:
        missing = [program for program in ("sh", "tar") if not shutil.which(program)]
        return f"`{missing[0]}` is not on PATH. Install it to run the suite." if missing else None

    @contextmanager
    def workspace(self, folder: Path, key: str, demand: Demand, *, network: bool) -> Iterator["_Folder"]:
        with work_folder(folder, key, demand) as root:
            yield _Folder(root.resolve(), self)


@dataclass(frozen=True)
class _Folder:
    root: Path
    runner: Unconfined
    network_fault: None = None

    def add_dependencies(self) -> None:
        if self.runner.checkout:
            self.runner.checkout.lend(self.root / TREE)

    def run(self, command: Command, demand: Demand) -> Ending:
        environment = {name: value for name, value in os.environ.items() if name not in _GIT_PLACES}
        environment |= {"CI": "true", "GIT_CEILING_DIRECTORIES": str(self.root), **command.env}
        if self.runner.checkout:
            environment = self.runner.checkout.redirected(environment, self.root / TREE)
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as output:
            with os.fdopen(writing, "wb") as log:
                process = subprocess.Popen(
                    ["sh", "-c", f"cd {shlex.quote(str(self.root / command.directory))} || exit\n{command.script}"],
                    env=environment, start_new_session=True,
                    stdin=command.stdin or subprocess.DEVNULL, stdout=command.stdout or log, stderr=log,
                )  # fmt: skip
            try:
                return watch(_Direct(process), output.fileno(), command.seconds, self.runner.settings.output_mb, demand)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@dataclass(frozen=True)
class _Direct:
    process: subprocess.Popen[bytes]

    def wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(seconds)
        return None

    def exceeded(self) -> None:
        """The user's own machine has no limits but those on time and output."""
