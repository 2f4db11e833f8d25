"""Connections, transactions and migrations. All that differs between SQLite and PostgreSQL is here."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, SQLModel

from bot.settings import Settings

IDLE_TRANSACTION_SECONDS = 60
_MIGRATION_LOCK = 0x70726761


def database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.data_dir / "prgate.db"))
    url = sa.make_url(settings.database_url.get_secret_value())
    return url.set(drivername="postgresql+psycopg") if url.drivername.startswith("postgres") else url


def create_engine(url: sa.URL, *, durable: bool = True) -> sa.Engine:
    """Without `durable`, a power cut may undo SQLite's last commits, which suits work that is safe to repeat."""
    options: dict[str, Any] = {"pool_size": 5, "max_overflow": 10, "hide_parameters": True}
    if url.get_backend_name() != "sqlite":
        engine = sa.create_engine(
            url, pool_pre_ping=True, pool_timeout=5, connect_args={"connect_timeout": 5}, **options
        )
        sa.event.listen(engine, "connect", _bound_idle_transactions)
        return engine
    engine = sa.create_engine(url, connect_args={"timeout": 8, "isolation_level": "IMMEDIATE"}, **options)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA foreign_keys=ON; PRAGMA journal_size_limit=67108864;"
            f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}"
        )

    return engine


def _bound_idle_transactions(connection: Any, _: Any) -> None:
    """A machine that freezes or loses power closes no connection, and PostgreSQL would keep its locks for hours."""
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_SECONDS}s'")
    connection.commit()


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.engine = create_engine(url)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        # SQLite has one writer, and makes the others sleep and try again. A lock hands over at once.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self._is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """The database at one moment. Else a pull request could be shown with events that came after its row."""
        with Session(self.engine, expire_on_commit=False) as session:
            if self._is_sqlite:
                session.connection().exec_driver_sql("BEGIN")
            else:
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed at the end. Lock with `with_for_update` what it reads in order to change."""
        with self._writer, Session(self.engine, expire_on_commit=False) as session:
            if self._is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session
            session.commit()

    def migrate(self, to: str = "head") -> None:
        """Brings the schema up to date; safe when several processes start at once."""
        from alembic import command, config

        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self.write() as session:
            settings.attributes["connection"] = connection = session.connection()
            if not self._is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            command.upgrade(settings, to)

    def clock(self) -> float:
        """The database's time, on which all machines agree."""
        now = "(julianday('now') - 2440587.5) * 86400" if self._is_sqlite else "extract(epoch from clock_timestamp())"
        with self.engine.connect() as connection:
            return float(connection.exec_driver_sql(f"SELECT {now}").scalar_one())


def add_if_absent(session: Session, row: SQLModel) -> None:
    """Inserts `row` unless its key is taken, even by a transaction that commits meanwhile."""
    insert = sqlite.insert if session.get_bind().dialect.name == "sqlite" else postgresql.insert
    table = sa.inspect(type(row), raiseerr=True).local_table
    values = {name: value for name in table.columns.keys() if (value := getattr(row, name)) is not None}  # noqa: SIM118 - iterating gives columns
    session.exec(insert(table).values(values).on_conflict_do_nothing())
