"""Lets a burst of deliveries go before jobs: GitHub waits ten seconds for an answer and never sends it again."""

import time

_CALM_SECONDS = 0.2
_LONGEST_WAIT_SECONDS = 10


class Rush:
    def __init__(self) -> None:
        self._until = 0.0

    @property
    def is_on(self) -> bool:
        return time.monotonic() < self._until

    def note(self) -> None:
        self._until = time.monotonic() + _CALM_SECONDS

    def wait_out(self) -> None:
        """Returns when the burst is over, or has lasted so long that jobs must have their turn."""
        latest = time.monotonic() + _LONGEST_WAIT_SECONDS
        while (left := min(self._until, latest) - time.monotonic()) > 0:
            time.sleep(left)
