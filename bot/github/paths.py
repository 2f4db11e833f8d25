"""Puts names into the API's paths."""

from http import HTTPStatus
from urllib.parse import quote

from bot.github.errors import NotFoundError


def segment(value: str | int) -> str:
    """`value` as one part of a path, whatever it holds."""
    if value in ("", ".", ".."):  # these would name the parent: all of an issue's labels, say
        raise NotFoundError(HTTPStatus.NOT_FOUND, f"{value!r} names nothing on GitHub")
    return quote(str(value), safe="")


def segments(path: str) -> str:
    return "/".join(map(segment, path.split("/")))


def repository_path(full_name: str) -> str:
    owner, _, name = full_name.partition("/")
    return f"repos/{segment(owner)}/{segment(name)}"
