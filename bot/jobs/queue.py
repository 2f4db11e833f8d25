"""The durable queue. Only this module knows DBOS."""

import threading
import time
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlmodel import Session

from bot.jobs.kinds import JOB, Job, Queue, Spread, place_in, route
from bot.store.database import Database, create_engine

_NAME = "prgate"
# DBOS runs a job only under the version that started it. Every job is one step that is safe to repeat from its
# start, so any release can finish another's jobs, and the version never changes.
_VERSION = "1"
# A process wakes its own queues at once, so a poll is only for what other processes enqueued.
_POLL_SECONDS = {Queue.JUDGE: 0.3, Queue.PUBLISH: 0.3, Queue.SUITE: 1.0, Queue.UPKEEP: 1.0}
_BOOKKEEPING_SECONDS = 0.02
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


@dataclass(frozen=True)
class Ticket:
    """A job as it comes off the queue."""

    job: Job
    attempt: int = 0
    delivery: str | None = None
    """The delivery that set it off, for the logs."""


class JobQueue:
    def __init__(self, database: Database, lanes: int) -> None:
        self._database = database
        self._lanes = lanes
        self._working = False
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_NAME,
            retry_connection_errors=False,
            lazy=True,
        )

    def migrate(self) -> None:
        DBOS.migrate(self._database.engine.url.render_as_string(hide_password=False))

    def add(self, session: Session, ticket: Ticket, *, delay: float = 0, once: str | None = None) -> None:
        """Enqueues with the session's transaction. Of the jobs given the same `once`, only the first is kept."""
        job = ticket.job
        queue, lane = self._lane(job)
        options = EnqueueOptions(
            workflow_name="job", queue_name=queue.value, queue_partition_key=lane, app_version=_VERSION
        )
        if once:
            options["workflow_id"] = once
        if delay:
            options["delay_seconds"] = delay
        elif self._working and not isinstance(job, Spread):  # in a burst, each wake would cost the answers a query
            sa.event.listen(session, "after_commit", lambda _: self._wake(queue))
        arguments = JOB.dump_json(job).decode(), ticket.attempt, ticket.delivery
        self._client.enqueue_in_transaction(session.connection(), options, *arguments)

    def put(self, *tickets: Ticket, delay: float = 0, once: str | None = None) -> None:
        with self._database.write() as session:
            for ticket in tickets:
                self.add(session, ticket, delay=delay, once=once)

    def _lane(self, job: Job) -> tuple[Queue, str]:
        """A repository gets a fixed number of lanes, among which the queue draws evenly, so it crowds out no other."""
        (queue, subject), place = route(job), place_in(job)
        lane = (int(subject) if subject.isdecimal() else zlib.crc32(subject.encode())) % self._lanes
        return queue, f"{place.repository_id if place else 0}/{lane}"

    def _wake(self, queue: Queue) -> None:
        if self._working:
            DBOS.wake_queue(queue.value)

    def work(self, worker: str, threads: Mapping[Queue, int], perform: Callable[[Ticket], None]) -> None:
        """Starts to run jobs in this process. `perform` must not raise, since DBOS would store the exception."""

        # A job that is taken over while it still runs here must not run beside itself.
        in_hand: dict[tuple[Queue, str], threading.Lock] = {}

        @DBOS.step(name="perform")
        def step(job: str, attempt: int, delivery: str | None) -> None:
            ticket = Ticket(JOB.validate_json(job), attempt, delivery)
            queue, lane = self._lane(ticket.job)
            with in_hand.setdefault((queue, lane), threading.Lock()):
                perform(ticket)
            # DBOS would leave this thread idle until its next poll. The pause lets it mark the job finished first.
            threading.Timer(_BOOKKEEPING_SECONDS, self._wake, [queue]).start()

        @DBOS.workflow(name="job", max_recovery_attempts=25)
        def workflow(*arguments: Any) -> None:
            step(*arguments)

        DBOS(
            config={
                "name": _NAME,
                "system_database_engine": create_engine(self._database.engine.url, durable=False),
                "application_version": _VERSION,
                "executor_id": worker,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        for queue in Queue:
            DBOS.register_queue(
                queue.value,
                worker_concurrency=threads[queue],
                partition_concurrency=1,
                polling_interval_sec=_POLL_SECONDS[queue],
                on_conflict="always_update",
            )
        self._working = True

    def drain(self, seconds: int) -> None:
        """Takes no more jobs, and gives those in hand time to finish."""
        self._working = False
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)

    def busy_workers(self) -> set[str]:
        running = self._client.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {each.executor_id for each in running if each.executor_id}

    def take_over(self, workers: Collection[str]) -> int:
        """Puts these workers' unfinished jobs back on their queues."""
        return len(DBOS.recover_workflows(list(workers)))

    def backlog(self, queue: Queue | None = None, *, most: int = 10_000) -> int:
        """The jobs that are running or ready to run."""
        return len(
            self._client.list_workflows(
                status=["ENQUEUED", "PENDING"],
                queue_name=queue.value if queue else None,
                limit=most,
                load_input=False,
                load_output=False,
            )
        )

    def not_yet_queued(self, jobs: Sequence[Job]) -> list[Job]:
        """Those whose like is not waiting already. To repeat a job that is only late would deepen a backlog."""

        def likeness(job: Job) -> tuple[str, str, int | None]:
            return job.kind, route(job)[1], place.repository_id if (place := place_in(job)) else None

        if not jobs:
            return []
        waiting = self._client.list_workflows(status="ENQUEUED", limit=10_000, load_output=False)
        queued = {likeness(JOB.validate_json(each.input["args"][0])) for each in waiting if each.input}
        return [job for job in jobs if likeness(job) not in queued]

    def forget(self, older_than_seconds: float) -> None:
        """Deletes the history of finished jobs."""
        before = datetime.fromtimestamp(time.time() - older_than_seconds, UTC).isoformat()
        while finished := self._client.list_workflows(
            status=_FINISHED, end_time=before, limit=500, load_input=False, load_output=False
        ):
            self._client.delete_workflows([each.workflow_id for each in finished])
