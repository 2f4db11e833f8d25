"""Runs one code scanner over a change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rules import globs
from rules.change import Blob, ChangedFile
from rules.secops.blind_spots import Gap
from rules.secops.code import Placed, introduced, is_judged_harder, without_layout
from rules.secops.weakness import Weakness
from scanners.blobs import BlobCache, BlobScanner, found_in, gaps_in
from scanners.git.change import Change
from scanners.sast.source import MAX_BYTES, decoded

_MOST_TEXT_SEARCHES = 200


@dataclass(frozen=True)
class CodeScan:
    scanner: str
    read: frozenset[Blob]
    introduced: list[Placed]
    gaps: list[tuple[Blob, Gap]]


def scan_code(scanner: BlobScanner[Weakness], cache: BlobCache, change: Change, exclude: tuple[str, ...]) -> CodeScan:
    def included(blob: Blob | None) -> Blob | None:
        return blob if blob and not globs.matches(blob.path, exclude) else None

    files = [file for file in change.files if not _reads_the_same(scanner, file) or not included(file.old)]
    readings = cache.scan(scanner, change.repository, (included(file.new) for file in files))
    found = found_in(readings)
    if found:
        olds = [file for file in files if file.old and included(file.old) and scanner.view(file.old) is not None]
        found |= found_in(cache.scan(scanner, change.repository, _possible_origins(change, olds, found)))
    return CodeScan(scanner.name, frozenset(readings), introduced(files, found), gaps_in(readings))


def _reads_the_same(scanner: BlobScanner[Weakness], file: ChangedFile) -> bool:
    """A file that was only moved, and is judged no harder where it went, holds nothing new."""
    old, new = file.old, file.new
    return bool(
        old
        and new
        and (old.oid, scanner.view(old)) == (new.oid, scanner.view(new))
        and not is_judged_harder(old.path, new.path)
    )


def _possible_origins(
    change: Change, files: Sequence[ChangedFile], found: Mapping[Blob, Sequence[Weakness]]
) -> list[Blob]:
    """The old versions that hold the text of a new weakness. Mostly none does, which saves the scanner's second run."""
    olds = [file.old for file in files if file.old]
    weaknesses = [each for in_file in found.values() for each in in_file]
    snippets = {without_layout(each.code) for each in weaknesses}
    # A suppression lasts through a small edit, so its origin may hold other text.
    if len(snippets) > _MOST_TEXT_SEARCHES or any(each.suppressed for each in weaknesses):
        return olds
    holders = {
        oid
        for oid, data in change.repository.blobs(blob.oid for blob in olds)
        if len(data) <= MAX_BYTES and any(map(without_layout(decoded(data)).__contains__, snippets))
    }
    return [blob for blob in olds if blob.oid in holders]
