"""What a release stored opens whole in this one. A file in `released/` is named for its schema, and never changes."""

import json
from pathlib import Path

import pytest
import sqlalchemy as sa
from pydantic_core import to_jsonable_python
from sqlmodel import SQLModel

from bot.jobs.kinds import JOB
from bot.settings import Settings
from bot.store.database import Database, database_url
from bot.store.ledger import Ledger

RELEASED = Path(__file__).with_name("released")


def holds(read, stored):
    """Whether all that was stored was read. A later release may read more."""
    if isinstance(stored, dict):
        return all(key in read and holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored


@pytest.mark.parametrize("dump", sorted(RELEASED.glob("*.sql")), ids=lambda dump: dump.stem)
def test_a_released_database_opens_whole(dump, tmp_path, new_database):
    database = Database(
        database_url(Settings(data_dir=tmp_path, database_url=new_database().get("PRGATE_DATABASE_URL")))
    )
    database.migrate(to=dump.stem)
    rows = dump.read_text().splitlines()
    with database.write() as session:
        for row in rows:
            session.connection().exec_driver_sql(row)
    database.migrate()
    with database.read() as session:
        read = [
            row for table in SQLModel.metadata.sorted_tables for row in session.connection().execute(table.select())
        ]
        stored = session.connection().execute(sa.text("SELECT event FROM events ORDER BY id")).scalars().all()
        ledger = Ledger.find(session, 5_000_000_001, 1)
    assert len(read) >= len(rows)
    assert holds(to_jsonable_python(ledger.events), list(map(json.loads, stored)))
    standing = ledger.standing
    assert (standing.status, standing.waived) == ("awaiting_user", {"1" * 16})
    assert [each.id for each in standing.open_signoffs] == ["2" * 16]


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*.jobs.jsonl")), ids=lambda file: file.name)
def test_a_released_job_can_still_be_run(file):
    for line in file.read_text().splitlines():
        assert holds(to_jsonable_python(JOB.validate_json(line)), json.loads(line))
