"""Tells whether prose is in a language, by the scripts of its letters."""

import re
import unicodedata

from rules.format.scripts import is_in, scripts_of
from rules.markdown import CLOSING_REFERENCE

_TRAILER = r"(?i)\s*[a-z]+(?:-[a-z]+)*-by:"
# An address, a mention or an emoji's name, and for the rest any word that holds code, a path or a number.
_ADDRESS = r"(?:https?://|www\.)\S+|(?<!\S)\S*@\w\S*|:[a-z0-9_+-]+:"
_TERM = r"(?a)(?<![!-~])(?=[!-~]*?(?:[0-9_=\\/<>{}]|[A-Za-z][A-Z]|\w[.(:]\w))[!-~]++"
# What follows reads shapes, in which each letter is `o` (the language's own), `l` (Latin) or `x` (any other).
_LATIN_PHRASE = r"l++(?:(?:['’-]| ++)l++)*+"
_SENTENCE = r"[^.!?。]+[.!?。]?"


def stray_line(prose: str, language: str) -> str | None:
    """A line that shows that `prose` is not in the language: it is in a third script, or its sentences are Latin.

    Latin terms may stand in any language; it is phrases that count, against the letters of the language's own.
    """
    scripts = scripts_of(language)
    own, phrases = 0, []
    for line in _lines(prose):
        if "x" in _shape(_without_symbols(line), scripts):
            return line
        shape = _shape(re.sub(_TERM, " ", _words(line)), scripts)
        own += shape.count("o")
        phrases.append((_phrase_letters(shape), line))
    return max(phrases)[1] if sum(letters for letters, _ in phrases) > own else None


def lacks(prose: str, language: str) -> bool:
    """Whether `prose` has words, and not a letter of the language."""
    shape = "".join(_shape(_words(line), scripts_of(language)) for line in _lines(prose))
    return "l" in shape and "o" not in shape


def _lines(prose: str) -> list[str]:
    return [line.strip() for line in prose.splitlines() if line.strip() and not re.match(_TRAILER, line)]


def _words(line: str) -> str:
    return re.sub(_ADDRESS, " ", re.sub(CLOSING_REFERENCE, " ", line))


def _without_symbols(line: str) -> str:
    """A Greek letter alone is a symbol, as in `5 μs` or `Δt`, and `ツ` is a face."""
    return re.sub(r"(?<![Ͱ-Ͽἀ-῿])[Α-ω](?![Ͱ-Ͽἀ-῿])|\(ツ\)", "", _words(line))


def _shape(text: str, scripts: tuple[str, ...]) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.translate({ord(each): _letter_shape(each, scripts) for each in set(text) if each.isalpha()})


def _letter_shape(letter: str, scripts: tuple[str, ...]) -> str:
    if is_in(letter, scripts):
        return "ooo" if unicodedata.east_asian_width(letter) == "W" else "o"  # a wide letter is a syllable or more
    if is_in(letter, ("Latin",)):
        return "l"
    return "" if is_in(letter, ("Common", "Inherited")) else "x"


def _phrase_letters(shape: str) -> int:
    """A run of Latin words is a term unless it is long; in a sentence with nothing else, less makes it a phrase."""
    letters = 0
    for sentence in re.findall(_SENTENCE, shape):
        shortest = 5 if "o" in sentence else 2 if sentence[-1] in ".!?" else 3
        letters += sum(run.count("l") for run in re.findall(_LATIN_PHRASE, sentence) if len(run.split()) >= shortest)
    return letters
