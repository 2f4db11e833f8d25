"""Bounds on what can be made again or is no longer needed. Pull requests and their timelines are kept."""

import time

from sqlmodel import col, delete, select

from bot.store.database import Database
from bot.store.tables import CommandRow, MergeGroupRow, SuiteRow, TallyRow, WaitRow

_DAY = 86400
SUITE_DAYS = 14
RECORD_DAYS = 400


def forget_old_rows(database: Database) -> None:
    now = time.time()
    with database.write() as session:
        session.exec(delete(SuiteRow).where(col(SuiteRow.used_at) < now - SUITE_DAYS * _DAY))
        session.exec(delete(WaitRow).where(col(WaitRow.key).not_in(select(SuiteRow.key))))
        session.exec(delete(MergeGroupRow).where(col(MergeGroupRow.created_at) < now - SUITE_DAYS * _DAY))
        session.exec(delete(CommandRow).where(col(CommandRow.at) < now - RECORD_DAYS * _DAY))
        session.exec(delete(TallyRow).where(col(TallyRow.at) < now - RECORD_DAYS * _DAY))
