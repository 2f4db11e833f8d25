"""A process's share of the work: its job threads, its heartbeat, and the chores that come round."""

import gc
import math
import threading
import time
import uuid
from collections.abc import Callable
from functools import partial

from prometheus_client import start_http_server
from sqlalchemy.exc import SQLAlchemyError

from bot.allocator import return_freed_memory
from bot.jobs.kinds import Queue, Survey
from bot.jobs.perform import perform
from bot.jobs.queue import Ticket
from bot.logs import configure_logs, log
from bot.metrics import BACKLOG
from bot.resources import Resources
from bot.store import workers
from bot.store.retention import forget_old_rows
from scanners.git.mirror import prune_mirrors
from scanners.suite.folders import prune

JOB_HISTORY_SECONDS = 8 * 86400
"""Longer than GitHub lets a delivery be sent again, since the history is how a duplicate is known."""


class Worker:
    def __init__(self, resources: Resources, *, poll: bool = False) -> None:
        self._resources = resources
        self._id = uuid.uuid4().hex
        self._survey_seconds = resources.settings.poll_seconds if poll else resources.settings.catch_up_seconds
        self._drained = threading.Event()
        self._has_surveyed = False
        self._back_at = -math.inf

    def start(self) -> None:
        resources, settings = self._resources, self._resources.settings
        configure_logs(settings.log_level, resources.secops.mask)
        return_freed_memory()
        workers.beat(resources.database, self._id)
        threads = dict.fromkeys(Queue, settings.threads) | {Queue.SUITE: settings.suites}
        resources.queue.work(self._id, threads, partial(perform, resources))
        # The heart beats on through a drain, so that no one takes over a job that is about to finish.
        self._every(settings.takeover_seconds / 4, self._beat, until=self._drained)
        self._every(self._survey_seconds, self._survey, until=resources.stopping)
        self._every(3600, self._tidy, until=resources.stopping)
        threading.Thread(target=self._warm, daemon=True).start()
        if settings.metrics_port:
            for queue in Queue:
                BACKLOG.labels(queue.value).set_function(partial(resources.queue.backlog, queue))
            start_http_server(settings.metrics_port, settings.metrics_host)
        log.info("worker started", worker=self._id)

    def stop(self) -> None:
        """Quick jobs finish; a running suite goes back on the queue."""
        resources = self._resources
        resources.stopping.set()
        resources.queue.drain(resources.settings.drain_seconds)
        self._drained.set()
        workers.leave(resources.database, self._id)
        log.info("worker stopped", worker=self._id)

    def _warm(self) -> None:
        self._resources.secops.warm()
        if problem := self._resources.runner.problem():
            log.warning("no suite can run here", error=problem)
        gc.freeze()  # what is loaded by now stays for good, and going through it would pause every thread

    def _every(self, seconds: float, chore: Callable[[], None], *, until: threading.Event) -> None:
        def loop() -> None:
            while not until.is_set():
                try:
                    chore()
                except Exception:
                    log.exception("chore failed", chore=chore.__name__)
                until.wait(seconds)

        threading.Thread(target=loop, name=chore.__name__, daemon=True).start()

    def _beat(self) -> None:
        resources = self._resources
        try:
            workers.beat(resources.database, self._id)
        except SQLAlchemyError:
            resources.cut_off.set()
            raise
        if resources.stopping.is_set():
            return
        patience, lost = resources.settings.takeover_seconds, set()
        if resources.cut_off.is_set():
            # Meanwhile deliveries were refused, and a job of our own may have ended without being marked so.
            lost = {self._id}
            resources.queue.put(Ticket(Survey()))
            self._back_at = time.monotonic()
        elif time.monotonic() - self._back_at > patience:  # the others could write no heartbeat either
            lost = resources.queue.busy_workers() - workers.alive(resources.database, patience)
        if lost:
            log.warning("jobs taken over", workers=sorted(lost), jobs=resources.queue.take_over(lost))
        resources.cut_off.clear()

    def _survey(self) -> None:
        resources = self._resources
        if not self._has_surveyed and resources.credentials:
            resources.queue.put(Ticket(Survey()))
            self._has_surveyed = True
        elif resources.credentials and not resources.queue.backlog(Queue.UPKEEP, most=1):
            # One a period among all machines, and none while the last is still at work.
            resources.queue.put(Ticket(Survey()), once=f"survey:{time.time() // self._survey_seconds}")

    def _tidy(self) -> None:
        resources, folder = self._resources, self._resources.settings.data_dir
        resources.queue.forget(JOB_HISTORY_SECONDS)
        forget_old_rows(resources.database)
        prune_mirrors(folder / "git", resources.settings.git_cache_gb * 2**30)
        prune(folder / "suites")
