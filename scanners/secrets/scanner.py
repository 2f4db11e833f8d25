"""The built-in secret scanner: provider rules and contextual rules, over every reading of a file."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate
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

_BASE64_LAYERS = 2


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
            for secret in self._secrets(reading, place):
                if secret.value not in seen:
                    found.setdefault((secret.line, secret.value), secret)
        return tuple(sorted(found.values(), key=lambda secret: secret.line))

    def mask(self, text: str, known: Iterable[Secret] = ()) -> str:
        return self.masker(known)(text)

    def masker(self, known: Iterable[Secret] = ()) -> Mask:
        return Mask(known, partial(self.scan, ""))

    def _secrets(self, reading: bytes, place: Place) -> Iterator[Secret]:
        for window in windows(reading):
            line, counted = window.first_line, 0
            for hit in self._hits(window.data, place, _BASE64_LAYERS):
                if hit.start in window.own:
                    line += window.data.count(b"\n", counted, hit.start)
                    counted = hit.start
                    written = window.data[hit.start : hit.end].decode(errors="replace")
                    encoded = None if written.strip() == hit.value else written
                    yield Secret(hit.kind, hit.title, hit.value, line, hit.scanner, hit.confident, encoded)

    def _hits(self, data: bytes, place: Place, layers: int) -> list[Hit]:
        """In order of position. Where rules overlap, the one that knows most about the secret names it."""
        ranked = (
            private_keys(data),
            self._providers.hits(data, place),
            self._encoded_hits(data, place, layers) if layers else (),
            written_credentials(data, place),
            assigned_secrets(data, place),
        )
        kept: list[Hit] = []
        taken = bytearray(len(data))
        for hits in map(list, ranked):
            fresh = {(hit.start, hit.value): hit for hit in reversed(hits) if taken.find(1, hit.start, hit.end) < 0}
            kept.extend(fresh.values())
            for start, end in {(hit.start, hit.end) for hit in fresh.values()}:
                taken[start:end] = b"\1" * (end - start)
        return sorted(kept, key=lambda hit: hit.start)

    def _encoded_hits(self, data: bytes, place: Place, layers: int) -> Iterator[Hit]:
        """Scans all the decoded texts in one go, and gives each hit the position of its base64."""
        runs = list(base64_texts(data))
        if not runs:
            return
        texts = [f"{text}\n\n".encode() for _, _, text in runs]
        ends = list(accumulate(map(len, texts)))
        for hit in self._hits(b"".join(texts), replace(place, is_code=False), layers - 1):
            start, end, _ = runs[bisect_right(ends, hit.start)]
            yield replace(hit, start=start, end=end)
