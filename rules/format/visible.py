"""Tells text that shows something from text that only takes up room."""

import unicodedata

# Controls, formats, marks with nothing to mark, and spaces.
_UNSEEN = frozenset(("Cc", "Cf", "Me", "Mn", "Zl", "Zp", "Zs"))
_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"


def is_blank(text: str) -> bool:
    return all(unicodedata.category(each) in _UNSEEN or each in _BLANK_GLYPHS for each in text)
