"""The user's work tree, as a local run uses it: for the dependencies that are installed there, and nothing else."""

import os
from dataclasses import dataclass
from pathlib import Path

from rules.verdict import digest
from scanners.git.repository import Repository

_PYTHON_HOOK = Path(__file__).with_name("python_hook")
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


@dataclass(frozen=True)
class Checkout:
    root: Path
    dependencies: tuple[Path, ...] = ()
    """The virtual environments and `node_modules` that git does not track, from `root`."""

    @classmethod
    def of(cls, repository: Repository) -> "Checkout | None":
        """None for a bare repository."""
        if repository.line("rev-parse", "--is-inside-work-tree") != "true":
            return None
        root = Path(os.fsdecode(repository.run("rev-parse", "--show-toplevel").removesuffix(b"\n"))).resolve()
        untracked = Repository(root).run("ls-files", "-z", "--others", "--directory").split(b"\0")
        paths = [Path(os.fsdecode(name)) for name in untracked if name]
        return cls(root, tuple(path for path in paths if _holds_dependencies(root / path)))

    @property
    def fingerprint(self) -> str:
        """Changes when a package is installed or removed."""
        folders = [self.root / path for path in self.dependencies]
        folders += [packages for folder in folders for packages in folder.glob("lib/*/site-packages")]
        return digest([(str(folder), folder.stat().st_mtime_ns) for folder in folders])

    @property
    def holds_built_copy(self) -> bool:
        """Whether an environment has the project itself from `pip install .`, which is the code of some other day."""
        records = (
            record.read_text(errors="replace")
            for path in self.dependencies
            for record in (self.root / path).glob("lib/*/site-packages/*.dist-info/direct_url.json")
        )
        return any(self.root.as_uri() in record and '"editable"' not in record for record in records)

    def lend(self, tree: Path) -> None:
        for path in self.dependencies:
            source, target = self.root / path, tree / path
            if target.parent.is_dir() and not os.path.lexists(target):
                if path.name == "node_modules":
                    self._mirror(source, target, tree)
                else:
                    target.symlink_to(source)

    def redirected(self, environment: dict[str, str], tree: Path) -> dict[str, str]:
        """The variables under which Python imports the project from `tree`, and leaves what is borrowed as it is."""
        search = os.pathsep.join(filter(None, (str(_PYTHON_HOOK), environment.get("PYTHONPATH"))))
        places = {"PYTHONPATH": search, "PRGATE_WORK_TREE": str(self.root), "PRGATE_TESTED_TREE": str(tree)}
        untouched = {"PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"} if self.dependencies else {}
        return environment | places | untouched

    def _mirror(self, source: Path, target: Path, tree: Path) -> None:
        """A folder of links, so that caches are written beside them and a workspace's packages are the commit's."""
        target.mkdir()
        for entry in source.iterdir():
            if entry.name == ".bin" or entry.name.startswith("@"):
                self._mirror(entry, target / entry.name, tree)
            elif entry.name not in _CACHES:
                real = Path(os.path.realpath(entry))
                is_own = real.is_relative_to(self.root) and "node_modules" not in real.relative_to(self.root).parts
                (target / entry.name).symlink_to(tree / real.relative_to(self.root) if is_own else real)


def _holds_dependencies(path: Path) -> bool:
    return os.path.isdir(path) if path.name == "node_modules" else os.path.isfile(path / "pyvenv.cfg")  # noqa: PTH112, PTH113 (these pass over a folder that may not be read)
