"""Commits deliveries. Those that come together share one transaction, and so one wait for the disk."""

from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from bot.jobs.kinds import Single, Spread
from bot.jobs.queue import Ticket
from bot.jobs.spread import spread
from bot.resources import Resources

_BURST = 3
"""This many deliveries waiting at once mean that they come faster than they are answered."""


class Intake:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._waiting: SimpleQueue[tuple[str, Single, Future[None]]] = SimpleQueue()
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="intake")

    def commit(self, delivery: str, job: Single) -> None:
        """Returns once the job is on the disk, or raises what kept it off."""
        committed: Future[None] = Future()
        self._waiting.put((delivery, job, committed))
        self._writer.submit(self._write_waiting)
        committed.result()

    def _write_waiting(self) -> None:
        batch = [self._waiting.get() for _ in range(self._waiting.qsize())]
        if not batch:  # they went with an earlier one
            return
        try:
            self._write(Spread({delivery: job for delivery, job, _ in batch}))
        except Exception as error:
            for *_, committed in batch:
                committed.set_exception(error)
        else:
            for *_, committed in batch:
                committed.set_result(None)

    def _write(self, together: Spread) -> None:
        rush = self._resources.rush
        if len(together.deliveries) >= _BURST:
            rush.note()
        if rush.is_on:
            self._resources.queue.put(Ticket(together))
        else:
            spread(self._resources, together)
