"""What the stand-in's records share: ids, times, refusals and the lock."""

import functools
import itertools
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, ParamSpec, TypeVar

Json = dict[str, Any]
P = ParamSpec("P")
R = TypeVar("R")

# One change at a time, whether it comes over HTTP or from the driver.
LOCK = threading.RLock()
# Beyond 32 bits, as many of GitHub's ids are.
_IDS = itertools.count(5_000_000_001)


class RefusedError(Exception):
    """What GitHub would refuse, with its status and its words."""

    def __init__(self, status: int, message: str, *details: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, message, *details)
        self.status = status
        self.headers = headers or {}
        self.body: Json = {"message": message, "status": str(status)}
        if details:
            self.body["errors"] = [{"code": "custom", "message": detail} for detail in details]


def invalid(*details: str) -> RefusedError:
    return RefusedError(422, "Validation Failed", *details)


def found(record: R | None) -> R:
    if record is None:
        raise RefusedError(404, "Not Found")
    return record


def atomic(action: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(action)
    def locked(*arguments: P.args, **keywords: P.kwargs) -> R:
        with LOCK:
            return action(*arguments, **keywords)

    return locked


def new_id() -> int:
    return next(_IDS)


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    """To the second, so two changes can carry the same time. These sort as text."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
