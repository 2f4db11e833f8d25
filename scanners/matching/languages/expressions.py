"""What the text of an expression shows, in any of the languages."""

import re
from collections.abc import Sequence
from functools import lru_cache

_QUOTED = r"""(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|"(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'"""
_PROSE = re.compile(rf"{_QUOTED}|`[^`]*`|(?:#|//)[^\n]*|(?s:/\*.*?\*/)")
_STRING = re.compile(rf"(?P<formatted>\b(?i:r?fr?)(?:{_QUOTED}))|(?:\b[bBrRuU]{{1,2}})?(?:{_QUOTED})")
_ACTS = re.compile(r"\w\(|\.[^\W\d]|\+\+|--|[-+:]=")
_NAME = re.compile(r"\b[^\W\d]\w*")
_KEYWORDS = frozenset(
    ("True", "False", "None", "true", "false", "null", "nil", "undefined", "not", "is", "in", "and", "or", "if", "else")
)
_ASSERTING_NAME = re.compile(
    r"_*(?:(?:assert|expect|should_?(?:[bB]e|[eE]qual|[tT]hrow))(?:[A-Z_]\w*)?|fail|should|verify)"
)
_PLAIN_ASSERTION = re.compile(
    r"(?i)(?:assert)?(?:deep|strict|not|is|almost|greater|less)*(?:equals?|true|false|none|null|nil|same|ok|that|in)?"
)


def variables(*expressions: str) -> tuple[str, ...]:
    """Each use of a name, be it a variable's, a function's or an attribute's."""
    code = "\n".join(expressions)
    if '"' in code or "'" in code:  # far cheaper than the search
        code = _STRING.sub(lambda string: string["formatted"] or "", code)
    return tuple([name for name in _NAME.findall(code) if name not in _KEYWORDS])


def acts(expression: str) -> bool:
    """Whether it may do more than read variables, as a call, a property or `++count` does."""
    return bool(_ACTS.search(expression))


def without_prose(code: str) -> str:
    """Without its strings and comments."""
    return _PROSE.sub("", code)


@lru_cache(maxsize=4096)
def is_asserting_name(name: str) -> bool:
    return bool(_ASSERTING_NAME.fullmatch(name))


def is_plain_assertion(name: str) -> bool:
    """Whether it is a test framework's own, which only compares its arguments."""
    return bool(_PLAIN_ASSERTION.fullmatch(name))


def compares_nothing(operands: Sequence[str]) -> bool:
    """Whether they are all constants, or a variable and itself."""
    is_itself = len(operands) > 1 and operands[0] == operands[1] and operands[0].isidentifier()
    return is_itself or (bool(operands) and not variables(*(each.removeprefix("msg=") for each in operands)))
