"""Finds and reads the reports in a workspace, which the suite controls. No link is ever followed."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

from rules.globs import matches
from rules.qa.run import SuiteRun
from rules.qa.suite_policy import Suite
from scanners.suite.junit import InvalidReportError, Reports
from scanners.suite.runner import TREE
from scanners.suite.tree import printable

_CLOCK_SLACK_SECONDS = 2


def reports_among(paths: Iterable[str], suite: Suite) -> list[str]:
    """Those that `junit` names. A glob for a whole folder takes only its XML files."""
    globs = _globs(suite)
    endings = (".xml", *(PurePosixPath(glob).suffix or PurePosixPath(glob).name for glob in globs))
    return sorted(path for path in paths if path.endswith(endings) and matches(printable(path), globs))


def find_reports(root: Path, suite: Suite) -> list[str]:
    """Their paths from the repository's root."""
    found = {path for glob in _globs(suite) for path in _files(root, glob)}
    return reports_among(found, suite)


def read_reports(root: Path, suite: Suite, started: float) -> SuiteRun:
    """The report's part of a run's facts. `started` is when the command began."""
    reports, paths = Reports(), find_reports(root, suite)
    if not paths:
        return SuiteRun(report="missing", report_detail=", ".join(_globs(suite)))
    for path in paths:
        file = root / TREE / path
        try:
            found = file.lstat()
            if not stat.S_ISREG(found.st_mode):
                raise InvalidReportError("is a link or a device, not a file")
            if found.st_mtime < started - _CLOCK_SLACK_SECONDS:
                return SuiteRun(report="stale", report_detail=printable(path))
            with file.open("rb") as content:
                reports.add(content.read(min(found.st_size, reports.bytes_left) + 1))
        except (InvalidReportError, PermissionError) as error:
            problem = "cannot be read" if isinstance(error, PermissionError) else error
            return SuiteRun(report="invalid", report_detail=f"{printable(path)} {problem}")
    return SuiteRun(cases=tuple(reports.cases))


def _globs(suite: Suite) -> list[str]:
    return [str(PurePosixPath(suite.directory, glob)) for glob in suite.junit]


def _files(root: Path, glob: str) -> Iterator[str]:
    """All that is at or below the part of `glob` that has no wildcard."""
    fixed = list(takewhile(lambda part: set(part).isdisjoint("*?[{"), PurePosixPath(glob).parts))
    tree = root / TREE
    *above, start = (tree.joinpath(*fixed[:depth]) for depth in range(len(fixed) + 1))
    if not all(map(_is_real_folder, above)) or not os.path.lexists(start):
        return
    if not _is_real_folder(start):
        yield "/".join(fixed)
        return
    pending = [str(start)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    yield entry.path.removeprefix(f"{tree}/")


def _is_real_folder(path: Path) -> bool:
    with suppress(OSError):
        return stat.S_ISDIR(path.lstat().st_mode)
    return False
