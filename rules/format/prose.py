"""Tells whether prose is in a language, by the scripts of its letters."""

import re
import unicodedata

from rules.format.scripts import is_in, scripts_of
from rules.markdown import CLOSING_REFERENCE

_TRAILER = r"(?i)(?>(?:[a-z]++-)+)by:"
_LOG_LINE = (
    r"Traceback \(most recent|File \"|at \S+ ?\(|[\w.]+(?:Error|Exception):|(?:error|fatal|panic|warning):"
    r"|\[?(?:ERROR|FATAL|FAILED|WARN(?:ING)?|INFO|DEBUG)\b|\[?\d{4}-\d\d-\d\d[ T]\d\d:"
)
_QUOTATION = r'"[^"]*+"|“[^“”]*+”|«[^«»]*+»|„[^„“”]*+[“”]|‘[^‘’]*+’' r"|(?<!\w)'[^']*+'(?!\w)"
# An address, a mention or an emoji's name.
_ADDRESS = r"(?:https?://|www\.)\S+|(?<!\S)\S*@\w\S*|:[a-z0-9_+-]+:"
# A word that holds code, a path, a number or an abbreviation.
_TERM = r"(?a)(?<![!-~])(?=[!-~]*?(?:[0-9_=\\/<>{}]|[A-Za-z][A-Z]|\w[.(:]\w))[!-~]++"
# A Greek letter alone is a symbol, as in `5 μs` or `Δt`, and `(ツ)` is a face.
_SYMBOL = r"(?<![Ͱ-Ͽἀ-῿])[Α-ω](?![Ͱ-Ͽἀ-῿])|\(ツ\)"
# What follows reads shapes, in which each letter is `o` (the language's own), `l` (Latin) or `x` (any other).
_LATIN_PHRASE = r"l++(?>(?:(?:['’-]| ++)l++)*)"
_SENTENCE = r"[^.!?。]+[.!?。]?"


def own_words(prose: str) -> str:
    """A body's prose, less the lines that credit someone or were pasted from a log."""
    return "\n".join(line for line in _lines(prose) if not _is_aside(line))


def stray_line(prose: str, language: str) -> str | None:
    """A line that shows that `prose` is not in the language: it is in a third script, or its sentences are Latin.

    Latin terms may stand in any language; it is phrases that count, against the letters of the language's own.
    """
    scripts = scripts_of(language)
    own, phrases, plain = 0, [], []
    for line in _lines(prose):
        words = re.sub(_QUOTATION, ",", _words(line))
        # A sentence in capitals is not a row of abbreviations.
        words = re.sub(_TERM, " ", words.lower() if words.isupper() and len(words.split()) > 4 else words)
        shape = _shape(words, scripts)
        if "x" in shape:
            return line
        own += shape.count("o")
        phrases.append((_phrase_letters(shape), line))
        plain += re.findall(r"[A-Za-z]{2,}", words)
    # With nothing of the language around them, words that are not all names are no terms in it.
    foreign = not own and len(plain) > 1 and any(map(str.islower, plain))
    return max(phrases)[1] if foreign or sum(letters for letters, _ in phrases) > own else None


def lacks(prose: str, language: str) -> bool:
    """Whether `prose` has words, and not a letter of the language."""
    shape = "".join(_shape(_words(line), scripts_of(language)) for line in _lines(prose))
    return ("l" in shape or "x" in shape) and "o" not in shape


def _lines(prose: str) -> list[str]:
    return list(filter(None, map(str.strip, unicodedata.normalize("NFC", prose).splitlines())))


def _is_aside(line: str) -> bool:
    return bool(re.match(_TRAILER, line) or (line.isascii() and re.match(_LOG_LINE, line)))


def _words(line: str) -> str:
    for not_a_word in (CLOSING_REFERENCE, _ADDRESS, _SYMBOL):
        line = re.sub(not_a_word, " ", line)
    return line


def _shape(text: str, scripts: tuple[str, ...]) -> str:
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
        phrases = " ".join(run for run in re.findall(_LATIN_PHRASE, sentence) if len(run.split()) >= shortest)
        # A sentence in the language may name a product, or cite an error, in one short phrase.
        if len(re.findall("o+", sentence)) < 2 or len(phrases.split()) > 7:
            letters += phrases.count("l")
    return letters
