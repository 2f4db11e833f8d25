"""One judge's writes to one pull request."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlmodel import Session

from bot.github.models import Pull
from bot.jobs.again import TooEarlyError, pause
from bot.jobs.evidence import waiter_of
from bot.jobs.kinds import Judge, PublishChecks
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.reviews import show
from bot.metrics import VERDICTS
from bot.store import suites
from bot.store.database import add_if_absent
from bot.store.ledger import Ledger, open_pulls
from bot.store.repositories import remember
from bot.store.tables import PullRow, Terms
from rules.events import Moved, SecretsSeen
from rules.sequence import Action
from rules.verdict import Verdict, Waiting

MAX_ERROR_RETRIES = 8
_SLOW_SECONDS = 2


class SupersededError(Exception):
    """A later judge, or a recheck, has overtaken this one."""


@dataclass
class Sitting:
    hosted: Hosted
    live: Pull
    read_at: float
    delivery: str | None
    _recheck: int = 0

    @property
    def job(self) -> Judge:
        return Judge(self.hosted.place, self.live.number)

    def enter(self, terms: Terms, title: str) -> Ledger:
        """Makes the store say what GitHub says. From here on, verdicts on other inputs no longer count."""
        place, live = self.hosted.place, self.live
        with self.hosted.resources.database.write() as session:
            remember(session, place.installation_id, live.base.repo)
            blank = PullRow(repository_id=place.repository_id, number=live.number, terms=terms, created_at=time.time())
            add_if_absent(session, blank)
            ledger = Ledger.find(session, place.repository_id, live.number, lock=True)
            assert ledger
            pull = ledger.pull
            if pull.read_at > self.read_at or pull.updated_at > live.updated_at.timestamp():
                raise TooEarlyError("GitHub gave an older state of the pull request than is stored")
            pull.read_at, pull.updated_at = self.read_at, live.updated_at.timestamp()
            self._recheck = ledger.last_recheck
            self._update(session, ledger, terms, title)
        return ledger

    def record(self, verdict: Verdict, inputs: str, patch: str) -> Ledger:
        with self._writing() as (_, ledger):
            if ledger.record(verdict, inputs, patch):
                if ledger.pull.waiting:  # in the same transaction, or a check could be posted with both
                    ledger.pull.waiting = None
                    ledger.touch()
                VERDICTS.labels(verdict.gate.value, verdict.outcome().value).inc()
        return ledger

    def leave(
        self, waiting: Waiting | None = None, asked: Collection[str] = (), secrets: SecretsSeen | None = None
    ) -> None:
        resources = self.hosted.resources
        with self._writing() as (session, ledger):
            pull, standing = ledger.pull, ledger.standing
            suites.stop_waiting(session, waiter_of(self.job), but_for=asked if waiting else ())
            if secrets:
                ledger.append(secrets)
            if pull.waiting != waiting:
                pull.waiting = waiting
                ledger.touch()
            pull.judged_at = self.read_at
            error = standing.current.verdict if standing.erred and standing.current else None
            if error is None:
                pull.failures = 0
            elif error.retry and not waiting and pull.failures < MAX_ERROR_RETRIES:
                delay = pause(pull.failures + 1, resources.settings.retry_seconds)
                resources.queue.add(session, Ticket(self.job, delivery=self.delivery), delay=delay)
                pull.failures += 1
            show(resources, session, self.hosted.place, pull, self.delivery)

    @contextmanager
    def showing_progress(self) -> Iterator[None]:
        """Quick verdicts are posted together at the end. Behind a slow gate, what there is goes up meanwhile."""
        ticket = Ticket(PublishChecks(self.hosted.place, self.live.head.sha), delivery=self.delivery)
        timer = threading.Timer(_SLOW_SECONDS, self.hosted.resources.queue.put, [ticket])
        timer.start()
        try:
            yield
        except BaseException:
            self.hosted.resources.queue.put(ticket)  # an older result must not outlast a failure either
            raise
        finally:
            timer.cancel()

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, Ledger]]:
        with self.hosted.resources.database.write() as session:
            ledger = Ledger.find(session, self.hosted.place.repository_id, self.live.number, lock=True)
            if ledger is None or ledger.pull.read_at != self.read_at or ledger.last_recheck != self._recheck:
                raise SupersededError
            yield session, ledger

    def _update(self, session: Session, ledger: Ledger, terms: Terms, title: str) -> None:
        pull, live, place, queue = ledger.pull, self.live, self.hosted.place, self.hosted.resources.queue
        moves = list(_moves(pull, live))
        if not moves and (pull.terms, pull.title, pull.branch) == (terms, title, live.head.ref):
            return
        if pull.head != live.head.sha:
            # The former head's pending checks are ended, and a pull request that shared it gets it back.
            is_pending = pull.next_action == Action.RUN or pull.checks_revision != pull.revision
            if pull.head and (is_pending or len(open_pulls(session, place.repository_id, pull.head)) > 1):
                queue.add(session, Ticket(PublishChecks(place, pull.head), delivery=self.delivery))
            pull.head, pull.head_since = live.head.sha, pull.updated_at
        if pull.terms.inputs.digests != terms.inputs.digests or not pull.terms_since:
            pull.terms_since, pull.waiting, pull.failures = self.read_at, None, 0
        pull.terms, pull.title, pull.author, pull.draft = terms, title, live.user.login, live.draft
        pull.branch, pull.base_ref, pull.state = live.head.ref, live.base.ref, _state(live)
        for move in moves:
            ledger.append(move)
        ledger.touch()


def _state(live: Pull) -> str:
    return "merged" if live.merged else live.state


def _moves(pull: PullRow, live: Pull) -> Iterator[Moved]:
    head = live.head.sha
    if not pull.head:
        yield Moved("opened", head)
        return
    if pull.state != "open" and live.state == "open":
        yield Moved("reopened", head)
    if pull.head != head:
        yield Moved("pushed", head)
    if pull.base_ref != live.base.ref:
        yield Moved("retargeted", head)
    if pull.draft != live.draft:
        yield Moved("drafted" if live.draft else "readied", head)
    if pull.state != _state(live) and live.state != "open":
        yield Moved("merged" if live.merged else "closed", head)
