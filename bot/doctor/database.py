"""The data folder and the database can be written. Nothing is created or migrated."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa
from sqlmodel import delete

from bot.doctor.diagnosis import Diagnosis, Level
from bot.settings import Settings
from bot.store.database import Database, database_url
from bot.store.tables import MemoRow

_LOW_SPACE = 2**30


def check(settings: Settings) -> Iterator[Diagnosis]:
    yield _folder(settings.data_dir)
    try:
        url = database_url(settings)
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").exists():
            yield Diagnosis(Level.OK, f"There is no {url.database} yet. `prgate serve` creates it.")
        else:
            yield _written(Database(url))
    except sa.exc.SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        cure = "See that it is running and whole, and that PRGATE_DATABASE_URL names it and a user that may write."
        yield Diagnosis(Level.FAULT, f"The database cannot be written: {reason}", cure)


def _folder(folder: Path) -> Diagnosis:
    try:
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b"prgate")
    except OSError as error:
        cure = "Point PRGATE_DATA_DIR at a folder with free space that this user owns."
        return Diagnosis(Level.FAULT, f"{folder} cannot be written: {error.strerror}.", cure)
    free = shutil.disk_usage(nearest).free
    seen = f"{folder} has {free / 2**30:,.1f} GB free."
    if free < _LOW_SPACE:
        return Diagnosis(Level.WARNING, seen, "Free some space, or lower PRGATE_GIT_CACHE_GB.")
    return Diagnosis(Level.OK, seen)


def _written(database: Database) -> Diagnosis:
    kind = "SQLite" if database.engine.name == "sqlite" else "PostgreSQL"
    try:
        if not sa.inspect(database.engine).has_table(MemoRow.__tablename__):
            return Diagnosis(Level.OK, f"{kind} answers, and is empty. `prgate serve` sets it up.")
        with database.write() as session:
            session.exec(delete(MemoRow).where(sa.false()))
    finally:
        database.engine.dispose()
    return Diagnosis(Level.OK, f"{kind} answers, and can be written.")
