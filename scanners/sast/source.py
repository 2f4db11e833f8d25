"""A file as the code scanners read it."""

import codecs
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rules.secops.blind_spots import Gap
from rules.secops.kinds import Kind
from rules.secops.suppression import suppresses_code
from rules.secops.weakness import Confidence, Weakness
from scanners.blobs import File, Reading

MAX_BYTES = 3 * 2**20
"""A syntax tree takes up to two hundred times the memory of its text."""
MAX_MATCHES = 5000
TOO_MANY_MATCHES = Gap(f"code rules weigh up to {MAX_MATCHES:,} places in a file")
_TOO_LARGE = Gap(f"code rules read files of up to {MAX_BYTES // 2**20} MB")


def decoded(data: bytes) -> str:
    """With one kind of line end and no NUL, which makes a scanner skip a file that a runtime may still run."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return data.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    text: str
    _suppressed: dict[range, bool] = field(default_factory=dict)
    """Kept because a minified file has all its weaknesses on one long line."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def encoded(self) -> bytes:
        """What a program's offsets count in."""
        return self.text.encode()

    def weakness(
        self,
        kind: Kind,
        confidence: Confidence,
        scanner: str,
        lines: range,
        code: str,
        sources: Sequence[tuple[range, str]] = (),
    ) -> Weakness:
        """`sources` are the lines and the text of each assignment that the code's values came from."""
        spans = (lines, *(span for span, _ in sources))
        followed = "\n".join(text for _, text in sources)
        return Weakness(kind, confidence, scanner, spans, code, followed, any(map(self._is_suppressed, spans)))

    def _is_suppressed(self, span: range) -> bool:
        if span not in self._suppressed:
            above = self.lines[span.start - 2] if span.start > 1 else ""
            self._suppressed[span] = suppresses_code(self.lines[span.start - 1 : span.stop - 1], above)
        return self._suppressed[span]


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
