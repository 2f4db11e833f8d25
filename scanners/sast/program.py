"""Runs a scanner's program over copies of files, in a folder where nothing else of the change can steer it."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from scanners.blobs import ScanError

T = TypeVar("T")
TIMEOUT_SECONDS = 600
# The rest of the environment holds the server's credentials, and settings such as RUFF_OUTPUT_FILE.
_INHERITED = ("PATH", "HOME", "TMPDIR", "SSL_CERT_FILE", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")


def bundled(name: str) -> str:
    """A program that is installed with prgate. Its environment is seldom on the PATH."""
    return shutil.which(name, path=sysconfig.get_path("scripts")) or name


@contextmanager
def folder_of(contents: Mapping[str, str | bytes]) -> Iterator[Path]:
    """A private folder that holds each content under its name, for as long as the block lasts."""
    try:
        with tempfile.TemporaryDirectory(prefix="prgate-scan-") as name:
            for parent in {Path(name, path).parent for path in contents}:
                parent.mkdir(parents=True, exist_ok=True)
            for path, content in contents.items():
                Path(name, path).write_bytes(content.encode() if isinstance(content, str) else content)
            yield Path(name)
    except OSError as error:
        raise ScanError(f"The files could not be laid out for scanning: {error}", retry=True) from error


@dataclass(frozen=True)
class Output:
    name: str
    status: int
    stdout: str
    stderr: str

    def report(self, shape: TypeAdapter[T], *, despite_status: bool = False) -> T:
        if self.status and not despite_status:
            reason = self.stderr.strip().partition("\n")[0]
            raise ScanError(f"{self.name} failed with status {self.status}. {reason}".strip(), retry=True)
        try:
            return shape.validate_json(self.stdout)
        except ValidationError:
            # A validation error quotes its input, which may hold secrets.
            raise ScanError(f"{self.name} left no report that can be read.", retry=True) from None


def run(command: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None) -> Output:
    name = Path(command[0]).name
    environment = {key: os.environ[key] for key in _INHERITED if key in os.environ} | dict(variables or {})
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise ScanError(f"{name} did not finish in {TIMEOUT_SECONDS} seconds.", retry=True) from error
    except OSError as error:
        raise ScanError(f"{name} could not run: {error.strerror}. Install it again.") from error
    return Output(name, done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
