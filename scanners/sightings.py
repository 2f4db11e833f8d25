"""The secret scanners, as scanners of blobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import islice

from rules.change import Blob
from rules.secops.blind_spots import Gap
from rules.secops.leaks import Sighting
from rules.secops.secret import Secret
from rules.secops.suppression import suppresses_secret
from rules.verdict import Severity
from scanners.blobs import File, Reading, SettingsError
from scanners.secrets.gitleaks import scan_with_gitleaks
from scanners.secrets.readings import readings
from scanners.secrets.scanner import SecretScanError, SecretScanner

_LONGEST_LINE = 4096
"""A longer line is minified or data: a comment or an allowlist's pattern somewhere in it says nothing of a secret."""
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True)
class BuiltInSecrets:
    scanner: SecretScanner
    name = "prgate's secret rules"

    def view(self, blob: Blob) -> str:
        return blob.path

    def read(self, files: Sequence[File]) -> list[Reading[Sighting]]:
        return [_reading(file, self.scanner.scan(file.path, file.data)) for file in files]


@dataclass(frozen=True)
class Gitleaks:
    settings: bytes | None
    name = "gitleaks"

    def view(self, blob: Blob) -> tuple[bytes | None, str]:
        return self.settings, blob.path

    def read(self, files: Sequence[File]) -> list[Reading[Sighting]]:
        numbered = {Blob(file.path, str(number)): file for number, file in enumerate(files)}
        try:
            found = scan_with_gitleaks(((blob, file.data) for blob, file in numbered.items()), self.settings)
        except SecretScanError:
            self._check_settings()
            raise
        return [_reading(file, found[blob]) for blob, file in numbered.items()]

    def _check_settings(self) -> None:
        """What fails with no file to scan is the settings' fault, and no retry will mend it."""
        try:
            scan_with_gitleaks((), self.settings)
        except SecretScanError as error:
            raise SettingsError(str(error), retry=isinstance(error.__cause__, OSError)) from error


def _reading(file: File, secrets: Sequence[Secret]) -> Reading[Sighting]:
    gap = Gap("its content is in Git LFS", Severity.NOTE) if file.data.startswith(_LFS_POINTER) else None
    lines = _lines(file.data, {secret.line for secret in secrets}) if secrets else {}
    found = tuple(Sighting(each, lines[each.line], suppresses_secret(lines[each.line])) for each in secrets)
    return Reading(found, gap, sum(map(len, lines.values())) + sum(len(each.value) for each in secrets))


def _lines(data: bytes, numbers: set[int]) -> dict[int, str]:
    """Line by line, since a list of all the lines of a large file is many times its size."""
    wanted = dict.fromkeys(numbers, "")
    for number, line in enumerate(islice(BytesIO(next(readings(data))), max(numbers)), 1):
        if number in wanted and len(line) <= _LONGEST_LINE:
            wanted[number] = line.decode(errors="replace").rstrip("\r\n")
    return wanted
