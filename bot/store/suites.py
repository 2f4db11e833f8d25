"""Suite results, kept by tree and settings, and who waits for those that are not ready."""

import time
from collections.abc import Collection

from sqlmodel import Session, col, delete, func, select

from bot.store.database import add_if_absent
from bot.store.tables import EventRow, SuiteRow, WaitRow
from rules.qa.run import SuiteRun


def ask(
    session: Session, wanted: SuiteRow, waiter: str, job: str, *, since: int, woken: bool = False
) -> SuiteRun | None:
    """The kept result, unless it is older than the event `since`. Without one, `job` waits for it."""
    wanted.as_of = session.exec(select(func.max(EventRow.id))).one() or 0
    add_if_absent(session, wanted)
    row = session.get_one(SuiteRow, wanted.key, with_for_update=True)
    row.used_at = time.time()
    # A run that could not be made is told to those who waited for it, and is tried again for anyone else.
    waited = woken or session.get(WaitRow, (waiter, row.key)) is not None
    spoilt = row.run and row.run.error and not waited
    if spoilt or row.as_of < since:
        row.run, row.fresh, row.as_of = None, row.as_of < since, wanted.as_of
    if row.run is None:
        row.commit, row.base, row.head = wanted.commit, wanted.base, wanted.head
        add_if_absent(session, WaitRow(waiter=waiter, key=row.key, job=job))
    return row.run


def stop_waiting(session: Session, waiter: str, *, but_for: Collection[str] = ()) -> None:
    session.exec(delete(WaitRow).where(col(WaitRow.waiter) == waiter, col(WaitRow.key).not_in(but_for)))


def is_needed(session: Session, asked: SuiteRow) -> bool:
    waits = select(WaitRow.waiter).join(SuiteRow, col(SuiteRow.key) == WaitRow.key)
    pending = waits.where(SuiteRow.key == asked.key, SuiteRow.as_of == asked.as_of, col(SuiteRow.run).is_(None))
    return session.exec(pending).first() is not None


def keep(session: Session, asked: SuiteRow, run: SuiteRun) -> list[str]:
    """Stores the result, and returns the jobs that wait for it."""
    row = session.get(SuiteRow, asked.key, with_for_update=True)
    if row is None or row.as_of != asked.as_of or row.run is not None:
        return []
    row.run = run
    return list(session.exec(select(WaitRow.job).where(WaitRow.key == row.key)))
