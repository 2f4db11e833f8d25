"""The bubblewrap command line: what the sandbox holds, and what it is cut off from."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from scanners.suite import toolchains
from scanners.suite.runner import RunnerError
from scanners.suite.settings import MEGABYTE, SandboxSettings

ROOT = "/sandbox"
WRITABLE = (ROOT, "/tmp", "/dev/shm")
HOME = f"{ROOT}/home"
CA_BUNDLE = "/etc/prgate/ca.pem"
OWN_FILES = {
    "/etc/passwd": f"suite:x:1000:1000::{HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
    "/etc/group": "suite:x:1000:\nnogroup:x:65534:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}
_OWN_PROGRAMS = "/etc/prgate/bin"
_NOBODY = "65534"


def search_path(settings: SandboxSettings) -> list[str]:
    found = [path for path in toolchains.toolchain_files() if path.name == "bin"]
    folders = [*settings.path, *found, *toolchains.SYSTEM_PATH, _OWN_PROGRAMS, f"{HOME}/.local/bin"]
    return list(dict.fromkeys(map(str, folders)))


def command_line(settings: SandboxSettings, hidden: Iterable[Path], own_files: Mapping[str, int]) -> list[str]:
    """All but the program to run. `own_files` maps each of `OWN_FILES` to a descriptor that holds its text."""
    bwrap = _program("bwrap", "bubblewrap")
    shown = _outermost([*toolchains.system_files(), *toolchains.toolchain_files(), *settings.read_only])
    binds = [word for path in shown for word in _shown(path)]
    size = str(settings.disk_mb * MEGABYTE)
    bundle = str(settings.ca_bundle.absolute()) if settings.ca_bundle else None
    line = [
        bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000",
        "--hostname", "sandbox", "--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL",
        "--proc", "/proc", "--dev", "/dev",
        *(word for folder in WRITABLE for word in ("--size", size, "--tmpfs", folder)),
        "--dir", HOME, *binds,
        *_covers(shown, [*toolchains.PRIVATE, *settings.hidden, *hidden], settings.read_only),
        *(word for path, descriptor in own_files.items() for word in ("--file", str(descriptor), path)),
        "--symlink", toolchains.PYTHON, f"{_OWN_PROGRAMS}/python",
        "--symlink", toolchains.PYTHON, f"{_OWN_PROGRAMS}/python3",
        *(["--ro-bind", bundle, CA_BUNDLE] if bundle else []),
        "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", ROOT, "--",
    ]  # fmt: skip
    if os.geteuid() != 0:
        return line
    # As root, the suite could read root's own files among those shown. Another user cannot reach a toolchain under
    # /root, so an outer sandbox first lays the same folders out under open parents.
    setpriv = _program("setpriv", "util-linux")
    needed = [path for path in (bwrap, setpriv, bundle) if path and not any(map(Path(path).is_relative_to, shown))]
    return [
        bwrap, "--die-with-parent", "--dev", "/dev", "--bind", "/proc", "/proc", "--dir", "/tmp", *binds,
        *(word for path in needed for word in _shown(Path(path))),
        "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--chdir", "/", "--",
        setpriv, "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups", "--inh-caps=-all", "--", *line,
    ]  # fmt: skip


def _program(name: str, package: str) -> str:
    if found := shutil.which(name):
        return os.path.realpath(found)
    raise RunnerError(f"`{name}` is not installed. Install the {package} package (Linux only).")


def _outermost(paths: Iterable[Path]) -> list[Path]:
    unique = {path.absolute() for path in paths}
    return sorted(path for path in unique if unique.isdisjoint(path.parents))


def _shown(path: Path) -> list[str]:
    # Made first, since bubblewrap would give the folders above a bind no access for other users.
    return ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]


def _covers(shown: list[Path], hidden: Iterable[Path], wanted: Iterable[Path]) -> list[str]:
    """Puts something empty over each hidden path, under every name that the shown folders give it."""
    words: list[str] = []
    asked_for = {parent for path in wanted for parent in (path, *path.parents)}.intersection(toolchains.PRIVATE)
    for real in _outermost(path.resolve() for path in hidden if path.exists() and path not in asked_for):
        for folder in shown:
            if real.is_relative_to(folder.resolve()):
                name = str(folder / real.relative_to(folder.resolve()))
                words += ["--tmpfs", name, "--remount-ro", name] if real.is_dir() else ["--ro-bind", os.devnull, name]
    return words
