"""The record of a request, and ways for one to fail."""

import random
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from bot.demo.github.records import RefusedError

WRITES = frozenset({"POST", "PUT", "PATCH", "DELETE"})

FaultKind = Literal["error", "drop", "primary", "secondary"]


@dataclass
class Request:
    method: str
    path: str
    """As sent, less the API's prefix."""
    query: dict[str, str]
    body: Any
    status: int | None = None
    """None while it runs, and if its connection was dropped."""
    answer: Any = field(default=None, repr=False)
    """The JSON that was sent back, where the stand-in is told to keep it."""
    at: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Fault:
    """Holds until `stop()`, the end of a `with` block, or its last time."""

    method: str | Collection[str] | None
    path: str
    when: Callable[[Request], bool] | None
    kind: FaultKind
    status: int | None
    after: bool
    times: int | None
    probability: float
    chance: random.Random
    retry_after: int | None
    git: bool
    count: int = 0
    """How many requests it has failed."""

    def stop(self) -> None:
        self.times = self.count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def strikes(self, request: Request) -> bool:
        methods = [self.method] if isinstance(self.method, str) else self.method
        hit = (
            self.count != self.times
            and (methods is None or request.method in methods)
            and re.search(self.path, request.path) is not None
            and (self.when is None or self.when(request))
            and self.chance.random() < self.probability
        )
        self.count += hit
        return hit

    def refusal(self) -> RefusedError:
        if self.kind == "primary":
            reset = int(time.time()) + (3600 if self.retry_after is None else self.retry_after)
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(reset)}
            return RefusedError(self.status or 403, "API rate limit exceeded for installation.", headers=headers)
        if self.kind == "secondary":
            headers = {} if self.retry_after is None else {"Retry-After": str(self.retry_after)}
            return RefusedError(self.status or 403, "You have exceeded a secondary rate limit.", headers=headers)
        return RefusedError(self.status or 502, "Server Error")
