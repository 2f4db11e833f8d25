"""The ways to read bytes, so that no encoding keeps a secret from the rules."""

import binascii
import codecs
import re
import string
from collections.abc import Iterator

_WINDOW = 1 << 20
_OVERLAP = 1 << 15
"""Longer than any secret with its context; a 16,384-bit RSA key takes 13 kB."""

# With the whole alphabet turned into "a", a run opens with a literal, which is far quicker to search for.
_ALPHABET = (string.ascii_letters + string.digits + "+/_-").encode()
_FLATTENED = bytes.maketrans(_ALPHABET, b"a" * len(_ALPHABET))
_BASE64 = re.compile(b"a" * 20 + rb"a*+(?>(?:(?<=a{60})\r?\n[ \t]*+a++)*)={0,2}")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_PRINTABLE = string.printable.encode()


def readings(data: bytes) -> Iterator[bytes]:
    """The content as UTF-8 without NUL bytes, likeliest reading first. Any mark may be a decoy, so none is final."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield data.decode("utf-16", errors="replace").replace("\0", "").encode()
    yield data.replace(b"\0", b"")
    if b"\0" in data:
        yield data.replace(b"\0", b" ")


def windows(data: bytes) -> Iterator[tuple[int, bytes, range]]:
    """Overlapping parts, which bound what one call of a rule can cost.

    Each comes with its offset and the offsets for which it answers; the rest is context, shared with its neighbours.
    """
    for offset in range(0, len(data), _WINDOW):
        start = max(0, offset - _OVERLAP)
        yield start, data[start : offset + _WINDOW + _OVERLAP], range(offset, offset + _WINDOW)


def base64_texts(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The start, end and decoded text of each run of base64 that holds text, on one line or wrapped."""
    for run in _BASE64.finditer(data.translate(_FLATTENED)):
        start, end = run.span()
        if text := base64_text(data[start:end]):
            yield start, end, text
        elif b"\n" in run[0]:
            yield from _unwrapped(data[start:end], start)


def base64_text(encoded: bytes) -> bytes:
    """Empty unless most of what it decodes to is ASCII, which is so for a third of random bytes."""
    try:
        text = binascii.a2b_base64(encoded.translate(_URL_SAFE) + b"==").replace(b"\0", b"")
    except binascii.Error:
        return b""
    return text if len(text.translate(None, _PRINTABLE)) * 4 < len(text) else b""


def _unwrapped(run: bytes, start: int) -> Iterator[tuple[int, int, bytes]]:
    """A wrapped run may have taken in the word that follows it, or be a list with one value on each line."""
    block = run.rpartition(b"\n")[0]
    if text := base64_text(block):
        yield start, start + len(block.rstrip()), text
        return
    for line in re.finditer(rb"\S+", run):
        if text := base64_text(line[0]):
            yield start + line.start(), start + line.end(), text
