"""The comments by which a line asks scanners to overlook it."""

import re
from collections.abc import Sequence

_ON_A_SECRET = re.compile(r"(?i)\b(?:gitleaks|prgate):[ \t]?allow\b|\bkingfisher:ignore\b|pragma: allowlist secret")
_ON_CODE = re.compile(
    r"""(?ix)
    (?: \# | // | /\* | <!-- | -- ) [ \t]* \#?
    (?: prgate:[ \t]?allow\b | nosec\b | nosem(?:grep)?\b | zizmor:[ \t]*ignore\[ | nolint:[\w, ]{0,80}\bgosec\b
      | noqa\b (?: (?![ \t]*:) | [ \t]*:[\w, ]{0,80}\bS\d{3}\b ) )
    """
)
_ONLY_A_COMMENT = re.compile(r"\s*(?:#|//|\{?/\*|<!--|--)(?!\s*noqa)")


def suppresses_secret(line: str) -> bool:
    return bool(_ON_A_SECRET.search(line))


def suppresses_code(own_lines: Sequence[str], line_above: str) -> bool:
    lines = [*own_lines, line_above] if _ONLY_A_COMMENT.match(line_above) else own_lines
    return any(_ON_CODE.search(line) for line in lines)
