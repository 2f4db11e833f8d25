"""Merges the JUnit reports in a workflow's artifacts."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator

from rules.qa.run import SuiteRun
from scanners.suite.junit import MAX_REPORT_MB, InvalidReportError, OtherXmlError, Reports
from scanners.suite.settings import MEGABYTE

_UNREADABLE_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def read_artifacts(archives: Iterable[tuple[str, bytes]], committed: Collection[str]) -> SuiteRun:
    """The report's part of a run's facts, from names and zip files. `committed` holds the ids of the tree's blobs."""
    reports = Reports()
    for name, archive in archives:
        found, place = False, f"the artifact {name}"
        try:
            for path, content in _xml_files(archive):
                place = f"{path} in the artifact {name}"
                try:
                    reports.add(content)
                except OtherXmlError:  # such as coverage, which is often uploaded alongside
                    continue
                if _blob_id(content) in committed:
                    return SuiteRun(report="committed", report_detail=place)
                found = True
        except InvalidReportError as error:
            return SuiteRun(report="invalid", report_detail=f"{place} {error}")
        if not found:
            return SuiteRun(report="missing", report_detail=f"the artifact {name} holds none")
    # In a build matrix, a test that one job skips has still run if another job ran it.
    ran = {case.identity for case in reports.cases if case.result != "skipped"}
    return SuiteRun(cases=tuple(case for case in reports.cases if case.result != "skipped" or case.identity not in ran))


def _xml_files(archive: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            members = [member for member in files.infolist() if member.filename.lower().endswith(".xml")]
            if sum(member.file_size for member in members) > MAX_REPORT_MB * MEGABYTE:
                raise InvalidReportError(f"holds over {MAX_REPORT_MB} MB of XML")
            for member in members:
                with files.open(member) as file:
                    yield member.filename, file.read(member.file_size + 1)
    except _UNREADABLE_ZIP as error:
        raise InvalidReportError(f"cannot be unzipped ({error})") from None


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
