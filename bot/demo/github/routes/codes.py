"""Codes that stand for something for a while, and the redirect that hands one to the App."""

import secrets
import time
from typing import Generic, TypeVar
from urllib.parse import urlencode, urlsplit

from flask import current_app, redirect
from werkzeug import Response

T = TypeVar("T")


class Codes(Generic[T]):
    """Each stand-in has its own."""

    def __init__(self, name: str, seconds: float) -> None:
        self._name = name
        self._seconds = seconds

    def issue(self, value: T) -> str:
        code = secrets.token_hex(20)
        self._issued()[code] = (value, time.monotonic() + self._seconds)
        return code

    def look_up(self, code: str) -> T | None:
        value, until = self._issued().get(code, (None, 0.0))
        return value if time.monotonic() < until else None

    def redeem(self, code: str) -> T | None:
        value = self.look_up(code)
        self._issued().pop(code, None)
        return value

    def _issued(self) -> dict[str, tuple[T, float]]:
        issued: dict[str, tuple[T, float]] = current_app.extensions.setdefault(self._name, {})
        return issued


def back_to(url: str, **values: str | int | None) -> Response:
    query = urlencode({name: value for name, value in values.items() if value})
    return redirect(f"{url}{'&' if urlsplit(url).query else '?'}{query}")
