"""The `judge` job: reads the live pull request, and takes it as far through the gates as it can go now."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import select

from bot.gates.run import Gates
from bot.github.errors import GitHubError, InstallationGoneError
from bot.jobs.again import TooEarlyError
from bot.jobs.evidence import ServerEvidence
from bot.jobs.kinds import Judge
from bot.jobs.queue import Ticket
from bot.jobs.reading import Reading, read, unread_terms
from bot.jobs.repositories import Hosted
from bot.jobs.sitting import Sitting, SupersededError
from bot.logs import log
from bot.report.review import seen
from bot.resources import Resources
from bot.store.ledger import Ledger
from bot.store.tables import PullRow
from rules.events import SecretsSeen
from rules.sequence import Action
from rules.verdict import Gate, Mask, Outcome, Verdict, Waiting
from scanners.git.change import UnrelatedHistoryError
from scanners.git.mirror import FetchError
from scanners.git.repository import GitError
from scanners.secrets.scanner import SecretScanError

QUIET_ATTEMPTS = 3
"""How often a pull request may be unreadable before its check says so."""
_CLOCK_SKEW_SECONDS = 2


def judge(resources: Resources, job: Judge, ticket: Ticket) -> None:
    with resources.database.read() as session:
        query = select(PullRow).where(PullRow.repository_id == job.place.repository_id, PullRow.number == job.number)
        stored = session.exec(query).first()
    if stored and not ticket.attempt and _has_read(stored, job):
        return
    hosted = Hosted.at(resources, job.place)
    read_at = time.time()
    live = hosted.client.pull(job.number)
    sitting = Sitting(hosted.confirmed(live.base.repo), live, read_at, ticket.delivery)
    with suppress(SupersededError):
        if live.state == "open":
            _judge_open(sitting, stored, ticket.attempt, woken=job.woken)
        elif stored:
            same = stored.terms.seen == seen(live)
            sitting.enter(stored.terms if same else unread_terms(live, stored.terms), stored.title)
            sitting.leave()
    if job.head not in (None, live.head.sha) and ticket.attempt < QUIET_ATTEMPTS:
        raise TooEarlyError("the delivery announced another head, which GitHub may be about to show")


def _has_read(stored: PullRow, job: Judge) -> bool:
    """Whether a judge that began after this job's delivery has done its work already."""
    began_later = job.hinted_at is not None and stored.judged_at > job.hinted_at + _CLOCK_SKEW_SECONDS
    return began_later and stored.head == job.head


def _judge_open(sitting: Sitting, stored: PullRow | None, attempt: int, *, woken: bool) -> None:
    try:
        reading = read(sitting.hosted, sitting.live, stored.terms if stored else None)
        mask = _mask(sitting.hosted.resources, reading)
    except (SQLAlchemyError, InstallationGoneError):
        raise
    except Exception as error:
        _unreadable(sitting, stored, error, attempt)
        if isinstance(error, UnrelatedHistoryError):
            return
        raise
    hosted, resources, terms = sitting.hosted, sitting.hosted.resources, reading.terms
    ledger = sitting.enter(terms, mask(sitting.live.title))
    evidence = ServerEvidence(
        hosted,
        reading.change,
        reading.policy.qa,
        replace(sitting.job, woken=woken),
        reading.workflow,
        began=ledger.pull.terms_since,
        may_run=not sitting.live.is_fork or ledger.fork_may_run(terms.inputs.head),
        tested_another_base=reading.tested_another_base,
        recheck=ledger.last_recheck,
    )
    gates = Gates(
        reading.change,
        reading.description,
        reading.policy,
        resources.secops,
        evidence,
        reading.issues,
        ledger.verdicts(Gate.QA),
        resources.matcher,
        ledger.standing.waived,
    )
    with sitting.showing_progress():
        ledger, waiting = _run_gates(sitting, ledger, reading, gates)
        sitting.leave(waiting, evidence.asked, _early_secrets(resources, reading, ledger))


def _run_gates(sitting: Sitting, ledger: Ledger, reading: Reading, gates: Gates) -> tuple[Ledger, Waiting | None]:
    while gate := _gate_to_run(ledger):
        if reading.fault:
            answer: Verdict | Waiting = Verdict(gate, error=sitting.hosted.resources.secops.mask(reading.fault))
        else:
            answer = answer_of(sitting.hosted, gate, gates.judge)
        if isinstance(answer, Waiting):
            return ledger, answer
        rejected = answer.outcome() is Outcome.CHANGES_REQUESTED and gate is not Gate.FORMAT
        ledger = sitting.record(answer, reading.terms.inputs.digests[gate], reading.change.patch_id if rejected else "")
        if answer.error is not None:
            break
    return ledger, None


def _gate_to_run(ledger: Ledger) -> Gate | None:
    standing = ledger.standing
    return standing.current.gate if standing.current and standing.next_action is Action.RUN else None


def answer_of(hosted: Hosted, gate: Gate, ask: Callable[[Gate], Verdict | Waiting]) -> Verdict | Waiting:
    """A gate that fails in any way gives an error, so that no check is left pending. An outage repeats the job."""
    try:
        return ask(gate)
    except (SQLAlchemyError, InstallationGoneError):
        raise
    except Exception as error:
        if isinstance(error, GitHubError) and error.transient:
            raise
        log.exception("gate failed", gate=gate.value)
        if isinstance(error, GitError):
            hosted.mirror.mend()
        return Verdict(gate, error=f"The gate failed on the server: {_cause(hosted.resources, error)}", retry=True)


def _cause(resources: Resources, error: Exception) -> str:
    """Of a fault that nobody foresaw, only the kind is made public."""
    is_known = isinstance(error, GitError | GitHubError | TooEarlyError)
    return resources.secops.mask(str(error)) if is_known else f"{type(error).__name__}. The server's log has more."


def _mask(resources: Resources, reading: Reading) -> Mask:
    try:
        return resources.secops.mask_for(reading.change, reading.description, reading.policy)
    except SecretScanError:
        return lambda _: "(withheld: it could not be scanned for secrets)"


def _early_secrets(resources: Resources, reading: Reading, ledger: Ledger) -> SecretsSeen | None:
    standing, inputs = ledger.standing, reading.terms.inputs
    if standing.gates[-1].outcome not in (None, Outcome.ERROR) or not reading.policy.secops.enabled:
        return None
    with suppress(SecretScanError):  # SecOps reports it once it is reached
        found = resources.secops.secrets(reading.change, reading.description, reading.policy, standing.waived)
        event = SecretsSeen(found, inputs.digests[Gate.SECOPS], inputs.head)
        return event if found and event not in ledger.events else None
    return None


def _unreadable(sitting: Sitting, stored: PullRow | None, error: Exception, attempt: int) -> None:
    """What changed and cannot be read must not keep its old result, nor stay pending for good."""
    resources, live = sitting.hosted.resources, sitting.live
    if isinstance(error, GitError) and not isinstance(error, FetchError | UnrelatedHistoryError):
        sitting.hosted.mirror.mend()
    terms = unread_terms(live, stored.terms if stored else None)
    is_judged = stored and stored.terms.seen == terms.seen and stored.terms.inputs != terms.inputs
    lasting = attempt >= QUIET_ATTEMPTS or isinstance(error, UnrelatedHistoryError)
    if stored and is_judged and stored.state == "open" and stored.next_action != Action.RUN:
        return
    if not lasting and (is_judged or stored is None or stored.head != live.head.sha):
        return  # nothing that is shown is out of date
    ledger = sitting.enter(terms, resources.secops.mask(live.title))
    if lasting and _gate_to_run(ledger):
        cause = f"prgate could not read this pull request: {_cause(resources, error)}"
        sitting.record(Verdict(Gate.FORMAT, error=cause), terms.inputs.digests[Gate.FORMAT], "")
    sitting.leave()
