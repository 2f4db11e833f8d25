"""Takes secrets out of text, in the shapes that programs print them."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote, quote_plus

from rules.secops.secret import Secret
from scanners.secrets.readings import base64_texts

MASKED = "[masked]"

_FRAGMENT = 12
"""A part of a secret is masked wherever it stands if it is this long, and beside an ellipsis if it is shorter."""
_SHORTEST = 4
_GRAM = 6
_ELLIPSIS = re.compile(rb"\.\.\.+|\xe2\x80\xa6")
_ARMOUR = re.compile(r"-----[A-Z\d ]+-----")

_Span = tuple[int, int]


class Mask:
    """Call it with a text to get that text without the known secrets, and without any that `find` sees in it."""

    def __init__(self, known: Iterable[Secret], find: Callable[[bytes], Iterable[Secret]]) -> None:
        self._known = _Spellings(known)
        self._find = find

    def __call__(self, text: str) -> str:
        data = text.encode(errors="surrogatepass")
        spans = [*self._known.spans(data), *_Spellings(self._find(data)).spans(data)]
        kept: list[bytes] = []
        position = 0
        for start, end in sorted(spans):
            if start > position or not kept:
                kept.append(data[position:start])
            position = max(position, end)
        # A fragment may end inside a character, whose other bytes are then dropped.
        return MASKED.encode().join([*kept, data[position:]]).decode(errors="ignore") if spans else text


class _Spellings:
    """An index whose search time does not grow with the number of secrets."""

    def __init__(self, secrets: Iterable[Secret]) -> None:
        written = {spelling for secret in secrets for spelling in secret.spellings}
        spellings = {form.encode(errors="replace") for spelling in written for form in _printed(spelling)}
        self._grams = {each[at : at + _GRAM] for each in spellings for at in range(len(each) - _GRAM + 1)}
        self._heads = {each[:size] for each in spellings for size in range(_SHORTEST, _GRAM)}
        self._tails = {each[-size:] for each in spellings for size in range(_SHORTEST, _GRAM)}
        short = sorted((each for each in spellings if len(each) < _FRAGMENT), key=len, reverse=True)
        self._short = re.compile(b"|".join(map(re.escape, short))) if short else None

    def spans(self, data: bytes) -> Iterator[_Span]:
        if not self._heads:
            return
        yield from self._plain(data)
        yield from self._abbreviated(data)
        yield from ((start, end) for start, end, text in base64_texts(data) if any(self._plain(text)))

    def _plain(self, data: bytes) -> Iterator[_Span]:
        if self._short:
            yield from (match.span() for match in self._short.finditer(data))
        grams, end = self._grams, 0
        # With this step, one probe falls wholly inside every fragment that is long enough.
        for probe in range(0, len(data), _FRAGMENT - _GRAM + 1):
            if data[probe : probe + _GRAM] in grams and probe + _GRAM > end:
                start, end = self._grown(data, probe)
                if end - start >= _FRAGMENT:
                    yield start, end

    def _grown(self, data: bytes, start: int) -> _Span:
        """The whole fragment around the gram at `start`."""
        end = start + _GRAM
        while start and data[start - 1 : start - 1 + _GRAM] in self._grams:
            start -= 1
        while data[end + 1 - _GRAM : end + 1] in self._grams:
            end += 1
        return start, end

    def _abbreviated(self, data: bytes) -> Iterator[_Span]:
        for ellipsis in _ELLIPSIS.finditer(data):
            start, end = ellipsis.span()
            for probe in (max(0, start - _GRAM), end):
                if data[probe : probe + _GRAM] in self._grams:
                    yield self._grown(data, probe)
            for size in range(_SHORTEST, _GRAM):
                if size <= start and data[start - size : start] in self._heads:
                    yield start - size, start
                if len(tail := data[end : end + size]) == size and tail in self._tails:
                    yield end, end + size


def _printed(spelling: str) -> set[str]:
    """Each line of a secret, as it is and as Python, JSON, HTML, a URL and a shell would escape it."""
    forms = set()
    for line in map(str.strip, re.split(r"\n|(?<=[\w+/=]{16})\\n", _ARMOUR.sub("\n", spelling))):
        if len(line) >= _SHORTEST:
            forms |= {line, repr(line)[1:-1], repr(line.encode(errors="replace"))[2:-1], json.dumps(line)[1:-1]}
            forms |= {html.escape(line), html.escape(line, quote=False), line.replace("'", "'\"'\"'")}
            forms |= {quote(line, errors="replace"), quote_plus(line, errors="replace")}
    return forms
