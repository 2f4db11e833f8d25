"""Heartbeats: which workers are alive."""

from sqlmodel import col, delete, select

from bot.store.database import Database
from bot.store.tables import WorkerRow


def beat(database: Database, worker: str) -> None:
    now = database.clock()
    with database.write() as session:
        session.merge(WorkerRow(id=worker, seen_at=now))
        session.exec(delete(WorkerRow).where(col(WorkerRow.seen_at) < now - 86400))


def leave(database: Database, worker: str) -> None:
    with database.write() as session:
        session.exec(delete(WorkerRow).where(col(WorkerRow.id) == worker))


def alive(database: Database, within_seconds: float) -> set[str]:
    since = database.clock() - within_seconds
    with database.read() as session:
        return set(session.exec(select(WorkerRow.id).where(WorkerRow.seen_at >= since)))
