"""The built-in secret scanner: provider rules and contextual rules, over every reading of a file."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rules.secops.secret import Secret
from scanners.secrets.assignments import assigned_secrets
from scanners.secrets.credentials import private_keys, written_credentials
from scanners.secrets.error import SecretScanError
from scanners.secrets.hit import Hit
from scanners.secrets.mask import Mask
from scanners.secrets.places import Place
from scanners.secrets.providers import ProviderRules
from scanners.secrets.readings import base64_texts, readings, windows

__all__ = ["Mask", "SecretScanError", "SecretScanner"]

MOST_SECRETS = 50_000
"""In one file. It bounds the memory that a scan takes."""
_BASE64_LAYERS = 2
_BASE64_MARGIN = 256


class SecretScanner:
    """Safe to share between threads. It honours no allow comment and no ignore file: the gate weighs those."""

    def __init__(self, cache_folder: Path) -> None:
        self._providers = ProviderRules(cache_folder)

    def warm(self) -> None:
        """Loads the provider rules ahead of the first scan, which is the one to report a failure."""
        with suppress(SecretScanError):
            self._providers.start()

    def scan(self, path: str, data: bytes) -> tuple[Secret, ...]:
        """One entry for each secret and line. `path` tells the file's type, and is "" for prose."""
        place = Place.of(path)
        found: dict[tuple[int, str], Secret] = {}
        for reading in readings(data):
            # Readings may count lines differently, so a later one adds only what is new.
            seen = {value for _, value in found}
            for secret in _placed(self._hits(reading, place, _BASE64_LAYERS), reading):
                if secret.value not in seen:
                    found.setdefault((secret.line, secret.value), secret)
        return tuple(sorted(found.values(), key=lambda secret: secret.line))

    def mask(self, text: str, known: Iterable[Secret] = ()) -> str:
        return self.masker(known)(text)

    def masker(self, known: Iterable[Secret] = ()) -> Mask:
        return Mask(known, partial(self.scan, ""))

    def _hits(self, data: bytes, place: Place, layers: int) -> list[Hit]:
        hits = list(self._encoded_hits(data, place, layers)) if layers else []
        inside_base64 = {hit.start for hit in hits}
        for offset, window, own in windows(data):
            for hit in self._plain_hits(window, place):
                start = hit.start + offset
                # The name of some base64 says less than the token inside it, while a JWT says more than its parts.
                if start in own and not (start in inside_base64 and hit.scanner == "prgate"):
                    hits.append(replace(hit, start=start, end=hit.end + offset))
            if len(hits) > MOST_SECRETS:
                raise SecretScanError(f"One text holds over {MOST_SECRETS:,} secrets, which is too many to list.")
        return hits

    def _plain_hits(self, data: bytes, place: Place) -> Iterator[Hit]:
        """Where rules overlap, the one that knows most about the secret names it."""
        taken = bytearray(len(data))
        for hits in (
            private_keys(data),
            self._providers.hits(data, place),
            written_credentials(data, place),
            assigned_secrets(data, place),
        ):
            for hit in hits:
                if taken.find(1, hit.start, hit.end) < 0:
                    taken[hit.start : hit.end] = b"\1" * (hit.end - hit.start)
                    yield hit

    def _encoded_hits(self, data: bytes, place: Place, layers: int) -> Iterator[Hit]:
        """Scans all the decoded texts in one go, and gives each hit the part of the base64 that spells it."""
        decoded, starts, ends, offsets = bytearray(), array("q"), array("q"), array("q", [0])
        for start, end, text in base64_texts(data):
            decoded += text + b"\n"
            starts.append(start)
            ends.append(end)
            offsets.append(len(decoded))
        for hit in self._hits(bytes(decoded), replace(place, is_code=False), layers - 1) if decoded else ():
            run = bisect_right(offsets, hit.start) - 1
            stretch = (ends[run] - starts[run]) / (offsets[run + 1] - offsets[run])
            start, end = (starts[run] + int((edge - offsets[run]) * stretch) for edge in (hit.start, hit.end))
            yield replace(hit, start=max(starts[run], start - _BASE64_MARGIN), end=min(ends[run], end + _BASE64_MARGIN))


def _placed(hits: list[Hit], data: bytes) -> Iterator[Secret]:
    line, counted = 1, 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        line += data.count(b"\n", counted, hit.start)
        counted = hit.start
        written = data[hit.start : hit.end].decode(errors="replace").strip()
        encoded = None if written == hit.value else written
        yield Secret(hit.kind, hit.title, hit.value, line, hit.scanner, hit.confident, encoded)
