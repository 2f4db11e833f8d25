"""A file as the code scanners read it."""

import codecs
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rules.secops.blind_spots import Gap
from rules.secops.kinds import Kind
from rules.secops.suppression import suppresses_code
from rules.secops.weakness import Confidence, Weakness
from scanners.blobs import File, Reading

MAX_BYTES = 4 * 2**20
"""A syntax tree takes up to a hundred times the memory of its text."""
_TOO_LARGE = Gap(f"code rules read files of up to {MAX_BYTES // 2**20} MB")


def decoded(data: bytes) -> str:
    """With one kind of line end and no NUL, which makes a scanner skip a file that a runtime may still run."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return data.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def encoded(self) -> bytes:
        """What a program's offsets count in."""
        return self.text.encode()

    @cached_property
    def _suppressed(self) -> dict[tuple[int, int], bool]:
        """Kept because a minified file has all its weaknesses on one long line."""
        return {}

    def weakness(
        self, kind: Kind, confidence: Confidence, scanner: str, lines: tuple[int, int], code: str, sources: str = ""
    ) -> Weakness:
        """`lines` are the first and the last, counted from 1."""
        first, last = lines
        if lines not in self._suppressed:
            above = self.lines[first - 2] if first > 1 else ""
            self._suppressed[lines] = suppresses_code(self.lines[first - 1 : last], above)
        return Weakness(kind, confidence, scanner, first, last, code, sources, self._suppressed[lines])


def reading(weaknesses: Iterable[Weakness], gap: Gap | None = None) -> Reading[Weakness]:
    found = tuple(weaknesses)
    return Reading(found, gap, sum(len(each.code) + len(each.sources) for each in found))


def read_sources(
    files: Sequence[File], read: Callable[[list[Source]], Iterable[Reading[Weakness]]]
) -> list[Reading[Weakness]]:
    """Has `read` read the files that are within the limit, and answers for the rest."""
    sources = [Source(file.path, decoded(file.data)) for file in files if len(file.data) <= MAX_BYTES]
    readings = iter(read(sources) if sources else ())
    return [next(readings) if len(file.data) <= MAX_BYTES else Reading(gap=_TOO_LARGE) for file in files]
