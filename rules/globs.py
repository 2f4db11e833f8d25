"""Path globs, as the policy and decision records write them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import re2

_TOKEN = re2.compile(r"\*\*/|\*\*|\[!?[^\]/]+\]|\{[^{}]*,[^{}]*\}|(?s:.)")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob names `path` or a folder above it. Globs start at the repository's root.

    `*` and `?` stay within one folder, `**` crosses folders, `[ab]` and `{one,two}` give choices.
    """
    return any(_compiled(glob).fullmatch(path) for glob in globs)


@lru_cache(maxsize=1024)
def _compiled(glob: str) -> Any:
    rooted = glob.strip().replace("\\", "/").removeprefix("./").strip("/")
    return re2.compile("(?s).*" if rooted in ("", ".") else f"(?s){_pattern(rooted)}(?:/.*)?")


def _pattern(glob: str) -> str:
    return "".join(map(_translated, _TOKEN.findall(glob)))


def _translated(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    literal: str = re2.escape(token)
    if len(token) == 1:
        return literal
    if token[0] == "{":
        return "(?:" + "|".join(_pattern(choice.strip()) for choice in token[1:-1].split(",")) + ")"
    # Brackets are also literal in folder names, as in `app/[id]/page.tsx`.
    negated = token[1] == "!" and len(token) > 3
    members = re2.findall(r"(?s)(.)(?:-(.))?", token[1 + negated : -1])
    ranges = "".join(f"{re2.escape(low)}-{re2.escape(max(low, high))}" for low, high in members)
    return f"(?:{literal}|[{'^/' * negated}{ranges}])"
