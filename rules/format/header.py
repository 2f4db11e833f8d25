"""A title or a commit's subject, read leniently so that one slip does not hide the other problems."""

import re
from collections.abc import Collection
from typing import NamedTuple

_PARTS = re.compile(
    r"(?P<prefix>(?>(?::[\w+-]++:|\[[^\[\]]*+\]|[A-Z][A-Z0-9]++-\d++|ℹ|[^\w(])*))"
    r"(?P<type>[\w-]++)(?P<early>\s*+!(?=\s*+[(\[]))?"
    r"(?:\s*+(?:\((?P<scope>[^()]*+)\)|\[(?P<bracketed>[^\]]*+)\]))?"
    r"(?P<breaking>\s*+!)?(?P<colon>\s*+[:：])?(?P<gap>\s*+)(?P<description>.*)",
    re.DOTALL,
)


class Header(NamedTuple):
    text: str
    description: str
    """The whole text, where it has no type."""
    type: str | None = None
    scope: str | None = None
    breaking: bool = False
    prefix: str = ""
    """Whatever stands before the type."""

    @classmethod
    def read(cls, text: str, types: Collection[str]) -> "Header":
        """Without a colon, the first word is taken for a type only if it is one of `types`."""
        parts = _PARTS.match(text)
        if not parts or not (parts["colon"] or (parts["gap"] and parts["type"].casefold() in types)):
            return cls(text, text.strip())
        scope = parts["bracketed"] if parts["scope"] is None else parts["scope"]
        description = parts["description"] if parts["colon"] else parts["description"].removeprefix("- ")
        return cls(text, description, parts["type"], scope, bool(parts["early"] or parts["breaking"]), parts["prefix"])

    @property
    def scopes(self) -> list[str]:
        return [] if self.scope is None else [scope.strip() for scope in self.scope.split(",")]

    @property
    def opening(self) -> str:
        """The type, scope, `!` and colon, as they should be written."""
        return f"{self.type}{'' if self.scope is None else f'({self.scope})'}{'!' * self.breaking}:"
