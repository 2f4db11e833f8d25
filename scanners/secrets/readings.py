"""The ways to read bytes, so that no encoding keeps a secret from the rules."""

import binascii
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import re2

_WINDOW = 1 << 20
_OVERLAP = 1 << 15
"""Longer than any secret with its context; a 16,384-bit RSA key takes 13 kB."""

_BASE64 = re2.compile(rb"(?:[\w+/-]{60,}\r?\n[ \t]*)+[\w+/-]*={0,2}|[\w+/-]{20,}={0,2}")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")


@dataclass(frozen=True)
class Window:
    data: bytes
    first_line: int
    own: range
    """The offsets for which it answers. The rest is context, shared with its neighbours."""


def readings(data: bytes) -> Iterator[bytes]:
    """The content as UTF-8 without NUL bytes, likeliest reading first. Any mark may be a decoy, so none is final."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield data.decode("utf-16", errors="replace").replace("\0", "").encode()
    yield data.replace(b"\0", b"")
    if b"\0" in data:
        yield data.replace(b"\0", b" ")


def windows(data: bytes) -> Iterator[Window]:
    """Overlapping parts, which bound the memory and time that one call of a rule can take."""
    line, counted = 1, 0
    for offset in range(0, len(data), _WINDOW):
        start = max(0, offset - _OVERLAP)
        line += data.count(b"\n", counted, start)
        counted = start
        yield Window(data[start : offset + _WINDOW + _OVERLAP], line, range(offset - start, offset - start + _WINDOW))


def base64_texts(data: bytes) -> Iterator[tuple[int, int, str]]:
    """The start, end and decoded text of each run of base64 that holds text, on one line or wrapped."""
    for run in _BASE64.finditer(data):
        start, end = run.span()
        if text := base64_text(data[start:end]):
            yield start, end, text
        elif b"\n" in run[0]:
            yield from _unwrapped(run[0], start)


def base64_text(encoded: bytes) -> str | None:
    try:
        text = binascii.a2b_base64(encoded.translate(_URL_SAFE) + b"==").decode()
    except ValueError:
        return None
    return None if _CONTROL.search(text) else text


def _unwrapped(run: bytes, start: int) -> Iterator[tuple[int, int, str]]:
    """A wrapped run may have taken in the word that follows it, or be a list with one value on each line."""
    block = run.rpartition(b"\n")[0]
    if text := base64_text(block):
        yield start, start + len(block.rstrip()), text
        return
    for line in re.finditer(rb"\S+", run):
        if text := base64_text(line[0]):
            yield start + line.start(), start + line.end(), text
