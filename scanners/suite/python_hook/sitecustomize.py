"""Points an editable install at the commit under test, instead of the user's work tree.

The suite's own Python loads this at start-up, whatever its version, after the `.pth` files have done their work.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path


def _redirected(entry: str) -> str:
    path, work_tree = Path(entry).resolve(), Path(os.environ["PRGATE_WORK_TREE"])
    installed = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    # The environment itself often lies in the work tree, and is no part of the commit.
    if work_tree not in (path, *path.parents) or any(
        work_tree in each.parents and each in path.parents for each in installed
    ):
        return entry
    copy = Path(os.environ["PRGATE_TESTED_TREE"])
    return entry if copy in (path, *path.parents) else str(copy / path.relative_to(work_tree))


def _redirect() -> None:
    sys.path[:] = [_redirected(entry) for entry in sys.path]
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools maps packages to folders, instead of extending the path
            mapping, namespaces = getattr(finder, "MAPPING", {}), getattr(finder, "NAMESPACES", {})
            mapping.update({package: _redirected(folder) for package, folder in mapping.items()})
            namespaces.update({package: list(map(_redirected, folders)) for package, folders in namespaces.items()})


def _run_the_shadowed_module() -> None:
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


_HERE = Path(__file__).resolve().parent
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != _HERE]
if "PRGATE_WORK_TREE" in os.environ:
    _redirect()
_run_the_shadowed_module()
