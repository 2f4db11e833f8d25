"""Runs a scanner over git blobs, and remembers what it found in each."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from rules.change import Blob
from rules.secops.blind_spots import Gap
from scanners.git.repository import Repository

T_co = TypeVar("T_co", covariant=True)
BATCH_FILES = 1000
BATCH_BYTES = 16 * 2**20
CACHE_BYTES = 32 * 2**20
"""Holds every scanner's readings of a change of 5,000 files, and keeps an idle server under 300 MB."""
_ENTRY_BYTES = 600


class ScanError(Exception):
    """A scanner gave no answer that can be trusted."""

    def __init__(self, message: str, *, retry: bool = False) -> None:
        super().__init__(message)
        self.retry = retry


class SettingsError(ScanError):
    """A scanner's settings or rules are wrong."""


@dataclass(frozen=True)
class File:
    path: str
    data: bytes


@dataclass(frozen=True)
class Reading(Generic[T_co]):
    """What a scanner made of one file."""

    found: tuple[T_co, ...] = ()
    gap: Gap | None = None
    text_length: int = 0
    """How much of the file's text `found` keeps alive."""
    passed_over: bool = False
    """Its content showed that it is not this scanner's to read."""


class BlobScanner(Protocol[T_co]):
    @property
    def name(self) -> str: ...

    def view(self, blob: Blob) -> Hashable | None:
        """All that the reading depends on besides the content, or None for a file that this scanner does not read."""

    def read(self, files: Sequence[File]) -> Sequence[Reading[T_co]]:
        """A reading of each file, in order. Raises `ScanError`."""


class BlobCache:
    """Thread-safe, bounded, and only ever in memory, since readings hold secrets."""

    def __init__(self, capacity: int = CACHE_BYTES) -> None:
        self._room = capacity
        self._readings: OrderedDict[Hashable, Reading[Any]] = OrderedDict()
        self._lock = threading.Lock()

    def scan(
        self, scanner: BlobScanner[T_co], repository: Repository, blobs: Iterable[Blob | None]
    ) -> dict[Blob, Reading[T_co]]:
        """The reading of each blob that is the scanner's to read."""
        keys = {
            blob: (scanner.name, view, blob.oid)
            for blob in blobs
            if blob and not blob.is_submodule and (view := scanner.view(blob)) is not None
        }
        readings = {key: reading for key in keys.values() if (reading := self._recall(key))}
        unread = {key: blob for blob, key in keys.items() if key not in readings}
        for batch in _batches(repository, unread.values()):
            for blob, reading in zip(batch, scanner.read(list(batch.values())), strict=True):
                readings[keys[blob]] = reading
                self._keep(keys[blob], reading)
        return {blob: readings[key] for blob, key in keys.items() if not readings[key].passed_over}

    def _recall(self, key: Hashable) -> Reading[Any] | None:
        with self._lock:
            if key in self._readings:
                self._readings.move_to_end(key)
            return self._readings.get(key)

    def _keep(self, key: Hashable, reading: Reading[Any]) -> None:
        with self._lock:
            if key not in self._readings:
                self._readings[key] = reading
                self._room -= _weight(reading)
            while self._room < 0:
                self._room += _weight(self._readings.popitem(last=False)[1])


def _weight(reading: Reading[Any]) -> int:
    return _ENTRY_BYTES * (1 + len(reading.found)) + reading.text_length


def _batches(repository: Repository, blobs: Iterable[Blob]) -> Iterator[dict[Blob, File]]:
    by_oid: dict[str, list[Blob]] = {}
    for blob in blobs:
        by_oid.setdefault(blob.oid, []).append(blob)
    batch: dict[Blob, File] = {}
    size = 0
    for oid, data in repository.blobs(by_oid):
        for blob in by_oid[oid]:
            batch[blob] = File(blob.path, data)
            size += len(data)
            if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
                yield batch
                batch, size = {}, 0
    if batch:
        yield batch


def found_in(readings: Mapping[Blob, Reading[T_co]]) -> dict[Blob, tuple[T_co, ...]]:
    return {blob: reading.found for blob, reading in readings.items() if reading.found}


def gaps_in(readings: Mapping[Blob, Reading[T_co]]) -> list[tuple[Blob, Gap]]:
    return [(blob, reading.gap) for blob, reading in readings.items() if reading.gap]
