"""What the text of an expression shows, in any of the languages."""

import re
from collections.abc import Sequence

_STRING = re.compile(r"""(?s)(?<![\w"'])(?:"(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^'\\]|\\.)*)')""")
_PROSE = re.compile(rf"{_STRING.pattern}|`[^`]*`|(?:#|//)[^\n]*|/\*.*?\*/")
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
    code = (_STRING.sub("", expression.removeprefix("msg=")) for expression in expressions)
    return tuple(name for each in code for name in _NAME.findall(each) if name not in _KEYWORDS)


def without_prose(code: str) -> str:
    """Without its strings and comments."""
    return _PROSE.sub("", code)


def is_asserting_name(name: str) -> bool:
    return bool(_ASSERTING_NAME.fullmatch(name))


def is_plain_assertion(name: str) -> bool:
    """Whether it is a test framework's own, which only compares its arguments."""
    return bool(_PLAIN_ASSERTION.fullmatch(name))


def compares_nothing(operands: Sequence[str]) -> bool:
    """Whether they are all constants, or a variable and itself."""
    is_itself = len(operands) > 1 and operands[0] == operands[1] and operands[0].isidentifier()
    return is_itself or (bool(operands) and not variables(*operands))
