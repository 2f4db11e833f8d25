"""What the operator decides about the sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rules.qa.run import Limit

MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class SandboxSettings:
    seconds: int = 1800
    """For the set-up, and for each run of the tests."""
    memory_mb: int = 4096
    processes: int = 2048
    """Threads count too."""
    disk_mb: int = 4096
    """The tree, its dependencies and all that the suite writes. They are held in memory, apart from `memory_mb`."""
    output_mb: int = 64
    read_only: tuple[Path, ...] = ()
    """Further toolchains, shown at the same paths."""
    hidden: tuple[Path, ...] = ()
    """Never shown, even inside a folder that is: the data folder and the App's key."""
    path: tuple[Path, ...] = ()
    """Folders put first on the suite's PATH."""
    allowed_hosts: tuple[str, ...] = ()
    """What the set-up may reach beside public addresses: names or addresses, with a port or without, and ranges."""
    upstream_proxy: str | None = field(default=None, repr=False)
    """`http://[user:password@]host:port`, where the server itself reaches the internet through a proxy."""
    ca_bundle: Path | None = None
    """The certificates that the set-up trusts, in place of the system's."""
    setup_env: Mapping[str, str] = field(default_factory=dict)
    """Variables for every set-up, such as a mirror's address. Every pull request can read them."""

    def describe(self, limit: Limit, seconds: int) -> str:
        return {
            "time": f"{seconds} seconds",
            "memory": f"{self.memory_mb} MB",
            "processes": f"{self.processes} processes and threads",
            "disk": f"{self.disk_mb} MB",
            "output": f"{self.output_mb} MB",
        }[limit]
