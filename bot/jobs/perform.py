"""Runs one job, and decides what follows a failure. A retry is a new, delayed job, so no thread sleeps on it."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import structlog
from sqlalchemy.exc import SQLAlchemyError

from bot.github.errors import GitHubError, InstallationGoneError, NotFoundError, RateLimitedError
from bot.jobs import kinds
from bot.jobs.again import TooEarlyError, pause
from bot.jobs.catch_up import catch_up, survey
from bot.jobs.judge import judge
from bot.jobs.judge_commit import judge_commit
from bot.jobs.judge_group import judge_group
from bot.jobs.judge_issue import judge_issue
from bot.jobs.notify import NotifyError, notify
from bot.jobs.obey import obey
from bot.jobs.publish_checks import publish_checks
from bot.jobs.publish_comments import publish_comments
from bot.jobs.queue import Ticket
from bot.jobs.repositories import NotServedError
from bot.jobs.run_suite import run_suite
from bot.jobs.spread import spread
from bot.logs import log
from bot.metrics import JOB_SECONDS, JOBS
from bot.resources import NotSetUpError, Resources
from bot.store.posts import OvertakenError
from rules.verdict import digest
from scanners.git.mirror import FetchError

_WORK: dict[type, Callable[[Resources, Any, Ticket], None]] = {
    kinds.Judge: judge,
    kinds.JudgeCommit: judge_commit,
    kinds.JudgeGroup: judge_group,
    kinds.JudgeIssue: judge_issue,
    kinds.Obey: obey,
    kinds.RunSuite: run_suite,
    kinds.PublishChecks: publish_checks,
    kinds.PublishComments: publish_comments,
    kinds.Notify: notify,
    kinds.CatchUp: catch_up,
    kinds.Survey: survey,
    kinds.Spread: spread,
}
OUTAGE_ATTEMPTS = 350
"""About a day. After any job's last attempt, catching up still finds what is unfinished."""
FAULT_ATTEMPTS = 8


def perform(resources: Resources, ticket: Ticket) -> None:
    resources.rush.wait_out()
    job, began = ticket.job, time.monotonic()
    context = {
        "job": job.kind,
        "delivery": ticket.delivery,
        "repository": place.name if (place := kinds.place_in(job)) else None,
        "pull": getattr(job, "number", None),
        "head": getattr(job, "head", None),
        "attempt": ticket.attempt or None,
    }
    with structlog.contextvars.bound_contextvars(**{key: value for key, value in context.items() if value}):
        result = "done"
        try:
            _WORK[type(job)](resources, job, ticket)
        except Exception as error:
            result = _after(resources, ticket, error)
        seconds = time.monotonic() - began
        JOBS.labels(job.kind, result).inc()
        JOB_SECONDS.labels(job.kind).observe(seconds)
        log.info(f"job {result}", seconds=round(seconds, 3))


def _after(resources: Resources, ticket: Ticket, error: Exception) -> str:
    job = ticket.job
    is_expected = isinstance(error, GitHubError | NotServedError | NotSetUpError) or _is_outage(error)
    log.warning("job failed", error=str(error), exc_info=not is_expected)
    is_periodic = isinstance(job, kinds.CatchUp | kinds.Survey)
    if isinstance(error, InstallationGoneError | NotFoundError) and not is_periodic and (place := kinds.place_in(job)):
        # The repository may have moved, or be out of reach. One survey a minute is enough to learn which.
        # A survey ends by catching up, so catching up must not ask for one.
        installation = place.installation_id
        _put(resources, Ticket(kinds.Survey(installation)), once=f"survey:{installation}:{time.time() // 60}")
    if isinstance(error, InstallationGoneError | NotServedError | NotSetUpError):
        return "dropped"
    if isinstance(error, RateLimitedError):
        _postpone(resources, ticket, error.retry_after, within=2)
        return "postponed"
    if ticket.attempt + 1 >= (OUTAGE_ATTEMPTS if _is_outage(error) and not is_periodic else FAULT_ATTEMPTS):
        return "abandoned"
    half = pause(ticket.attempt, resources.settings.retry_seconds) / 2
    _postpone(resources, replace(ticket, attempt=ticket.attempt + 1), half, within=half)
    return "postponed"


def _postpone(resources: Resources, ticket: Ticket, at_least: float, *, within: float) -> None:
    """Like jobs are put off to the same moment, where they become one. Else an outage would multiply them."""
    job = replace(ticket.job, hinted_at=None) if isinstance(ticket.job, kinds.Judge) else ticket.job
    now = time.time()
    due = ((now + at_least) // within + 1) * within
    _put(resources, replace(ticket, job=job), delay=due - now, once=f"retry:{digest(repr(job))[:32]}:{due}")


def _is_outage(error: Exception) -> bool:
    if isinstance(error, GitHubError):
        return error.transient
    return isinstance(error, FetchError | NotifyError | OvertakenError | SQLAlchemyError | TooEarlyError)


def _put(resources: Resources, ticket: Ticket, *, delay: float = 0, once: str | None = None) -> None:
    """The job in hand must not end before its successor is stored, so this waits out a database that is down."""
    while True:
        try:
            resources.queue.put(ticket, delay=delay, once=once)
            return
        except SQLAlchemyError as error:
            log.error("retry not stored", error=str(error))
            time.sleep(resources.settings.retry_seconds)
