"""What the command line's gate takes from its machine, where the server has settings."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

_FALSE = ("0", "f", "false", "n", "no", "off")
"""The words that the server's settings read as false."""


def semgrep_rules() -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, os.environ.get("PRGATE_SEMGREP_RULES", "").split(","))))


def external_scanners() -> bool:
    return os.environ.get("PRGATE_EXTERNAL_SCANNERS", "").strip().lower() not in _FALSE


def finding_key(folder: Path) -> bytes:
    path = folder / "finding-key"
    if not path.exists():
        # A link appears whole or not at all, so commands that start together agree on one key.
        with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as draft, suppress(FileExistsError):
            draft.write(secrets.token_bytes(32))
            path.hardlink_to(draft.name)
    return path.read_bytes()
