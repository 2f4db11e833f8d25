"""The files that a report's case may come from, going by how each runner names them."""

import re
from collections.abc import Iterable

from rules.qa.suite_policy import Suite
from scanners.matching.languages import OUTLINERS
from scanners.matching.source_file import extension
from scanners.matching.source_tree import SourceTree

_UNPARSED_FILE = re.compile(r"\.(?:rb|php|rs|cs|kt|swift|scala|exs?|dart|cc|cpp|c|sh|bats|feature|lua|vue|svelte)\Z")


def homes(tree: SourceTree, suite: Suite, classname: str, file: str | None) -> tuple[str, ...] | None:
    """None where the report names no file, and nothing where it names one that cannot be parsed."""
    if module := _module(tree, suite, classname):
        return module
    for given in filter(None, (classname, file)):
        parts = given.replace("\\", "/").split("/")
        if extension(given) in OUTLINERS and (paths := tree.named(parts[-1])):
            return _nearest(paths, parts, suite)
    if file and _UNPARSED_FILE.search(file):
        return ()
    return _go_package(tree, classname)


def _module(tree: SourceTree, suite: Suite, classname: str) -> tuple[str, ...]:
    """pytest writes `tests.test_refund.TestLimits`, and Surefire `com.shop.RefundTest$Limits`."""
    if "/" in classname or " " in classname:
        return ()
    parts = classname.partition("$")[0].split(".")
    for length in range(len(parts), 0, -1):
        for suffix in (".py", ".java"):
            wanted = [*parts[: length - 1], parts[length - 1] + suffix]
            is_whole = suffix == ".py" or length == len(parts) or parts[length][:1].isupper()
            # A package's own name may also be that of a file somewhere, as `tests` and `tests.py` are.
            if is_whole and (paths := tree.named(wanted[-1])):
                nearest = _nearest(paths, wanted, suite)
                if length == len(parts) or parts[length][:1].isupper() or _shared(nearest[0], wanted) > 1:
                    return nearest
    return ()


def _go_package(tree: SourceTree, classname: str) -> tuple[str, ...] | None:
    packages = tree.go_packages
    if classname in packages:
        return tuple(packages[classname])
    # go-junit-report 1 keeps only the last part of the import path.
    near = (name for name in packages if name and (name.endswith(f"/{classname}") or classname.endswith(f"/{name}")))
    return tuple(path for name in near for path in packages[name]) or None


def _nearest(paths: Iterable[str], parts: list[str], suite: Suite) -> tuple[str, ...]:
    """The paths that end most like `parts`. Several are left only where nothing tells them apart."""
    root = "" if suite.directory == "." else f"{suite.directory}/"
    entered = re.match(r"\s*cd\s+(?:\./)?([\w./-]+?)/?\s*(?:&&|;|\n)", suite.command)
    root += f"{entered[1]}/" if entered else ""

    def rank(path: str) -> tuple[int, bool, bool, bool]:
        return _shared(path, parts), suite.covers(path), path.startswith(root), path == root + "/".join(parts)

    ranks = {path: rank(path) for path in paths}
    best = max(ranks.values())
    return tuple(path for path, value in ranks.items() if value == best)


def _shared(path: str, parts: list[str]) -> int:
    pairs = list(zip(reversed(path.split("/")), reversed(parts), strict=False))
    return next((index for index, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
