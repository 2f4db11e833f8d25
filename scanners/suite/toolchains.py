"""Which of the host's files a suite may read: the system's programs and the toolchains, and nothing beside them."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from rules.verdict import digest

PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
"""prgate's own interpreter, without prgate's packages. It has this path in the sandbox too."""
SYSTEM_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
PRIVATE = tuple(map(Path, ("/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var")))
"""Where images and operators keep applications and their settings inside `/usr`."""

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64")
_ETC = (
    "alternatives", "ld.so.cache", "os-release", "mime.types", "protocols", "services", "fonts", "debian_version",
    "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem",
    "ca-certificates", "crypto-policies", "java*", "maven/m2.conf", "maven/logging", "python3*",
)  # fmt: skip
# A toolchain's folder may hold its owner's settings too, so only these parts of it are shown.
_PYTHON_PARTS = ("bin", "lib", "lib64", "include")
_PARTS = {
    "node": ("bin", "lib", "include"),
    "go": ("bin", "lib", "pkg", "src", "go.env", "VERSION"),
    "java": ("bin", "lib", "conf", "include", "jmods", "release"),
}


def system_files() -> list[Path]:
    found = [*(Path("/", name) for name in _SYSTEM), *(path for glob in _ETC for path in Path("/etc").glob(glob))]
    return [path for path in found if path.exists()]


def toolchain_files() -> list[Path]:
    """The parts of prgate's Python, and of the Node, Go and Java on its PATH, wherever they are installed."""
    found = [Path(PYTHON).parent.parent / part for part in _PYTHON_PARTS] + list(_installed())
    shared = (Path("/"), Path("/usr"), Path("/usr/local"), Path("~").expanduser())
    return [path for path in found if path.exists() and path.parent not in shared]


def _installed() -> Iterator[Path]:
    for program, parts in _PARTS.items():
        real = Path(shutil.which(program) or "/").resolve()
        # A version manager's shim is in no `bin` under its own name, and works only with its owner's home.
        if real.parts[-2:] == ("bin", program) and (real.parent.parent / "lib").is_dir():
            yield from (real.parent.parent / part for part in parts)


def versions(path: Iterable[str]) -> str:
    """A digest that changes when a toolchain on `path` is replaced."""
    search = os.pathsep.join(path)
    programs = [PYTHON, *filter(None, (shutil.which(name, path=search) for name in ("python3", *_PARTS)))]
    return digest(search, [(os.path.realpath(each), Path(each).stat().st_mtime) for each in programs])
