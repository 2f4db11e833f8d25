"""The command line's secret scanner. This module imports little, so that a command can start it before all else."""

import threading
from functools import cache
from pathlib import Path

from scanners.secrets.scanner import SecretScanner


@cache
def started_scanner(cache_folder: Path) -> SecretScanner:
    """Its provider rules take half a second to load, in which the command goes on importing and reading git."""
    scanner = SecretScanner(cache_folder)
    threading.Thread(target=scanner.warm, name="secops-warm").start()
    return scanner
