from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import DBAPIError
from sqlmodel import SQLModel, select

from bot.resources import Resources, StartError
from bot.settings import Settings
from bot.store import suites, workers
from bot.store.database import Database, database_url
from bot.store.ledger import Ledger
from bot.store.memos import Memos
from bot.store.posts import OvertakenError, Posts
from bot.store.retention import forget_old_rows
from bot.store.tables import PullRow, RepositoryRow, SuiteRow, Terms, WaitRow
from rules.events import Rechecked
from rules.qa.run import SuiteRun
from rules.sequence import Inputs, InvalidGateActionError
from rules.verdict import Finding, Gate, Severity, Verdict


@pytest.fixture
def settings(tmp_path, new_database):
    return Settings(data_dir=tmp_path, database_url=new_database().get("PRGATE_DATABASE_URL"))


@pytest.fixture
def database(settings):
    database = Database(database_url(settings))
    database.migrate()
    with database.write() as session:
        session.add(RepositoryRow(id=2**40, installation_id=2**41, full_name="acme/shop"))
        session.flush()
        session.add(
            PullRow(id=1, repository_id=2**40, number=1, terms=Terms(Inputs("A", dict.fromkeys(Gate, "A")), ""))
        )
    yield database
    database.engine.dispose()


def test_the_migrations_build_exactly_the_tables(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_servers_that_start_together_agree_on_the_schema_and_the_keys(settings):
    def start(_):
        database = Database(database_url(settings))
        database.migrate()
        return Memos(database).secret("test")

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1


def test_a_database_from_a_newer_release_is_left_alone(database, settings):
    with database.write() as session:
        session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(StartError, match="newer release"):
        Resources.open(settings)


def test_a_verdict_comes_back_whole_whatever_its_text(database):
    verdict = Verdict(Gate.FORMAT, (Finding("a" * 16, "r", Severity.NOTE, "nul \0, 日本語 😀", "'; --"),), log="\0")
    with database.write() as session:
        Ledger.locked(session, 1).record(verdict, "A", "")
    with database.read() as session:
        ledger = Ledger.find(session, 2**40, 1)
    assert (ledger.verdicts(Gate.FORMAT), ledger.pull.status) == ((verdict,), "awaiting_qa")


def test_a_reader_sees_one_moment_while_a_verdict_is_recorded(database):
    with database.read() as reader:
        pull = reader.get_one(PullRow, 1)
        with database.write() as session:
            Ledger.locked(session, 1).record(Verdict(Gate.FORMAT), "A", "")
        assert (pull.revision, Ledger(reader, pull).events) == (0, [])


def test_of_racing_writers_one_records_the_verdict(database):
    def record(_):
        try:
            with database.write() as session:
                return bool(Ledger.locked(session, 1).record(Verdict(Gate.FORMAT), "A", ""))
        except InvalidGateActionError:
            return False

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(record, range(6))) == 1


def test_a_frozen_machine_loses_its_locks(postgres, monkeypatch):
    monkeypatch.setattr("bot.store.database.IDLE_TRANSACTION_SECONDS", 1)
    database = Database(database_url(Settings(database_url=postgres.new_database())))
    with database.engine.connect() as frozen, database.write() as session:
        frozen.exec_driver_sql("SELECT pg_advisory_xact_lock(1)")
        session.connection().exec_driver_sql("SET LOCAL lock_timeout = '30s'; SELECT pg_advisory_xact_lock(1)")
        with pytest.raises(DBAPIError):
            frozen.commit()
    database.engine.dispose()


def test_what_another_worker_has_posted_is_not_written_over(database):
    slow, quick = Posts.of_commit(database, 1, "A"), Posts.of_commit(database, 1, "A")
    row = quick["prgate"]
    for row.content in ("running", "failure"):
        quick.save(row)
    with pytest.raises(OvertakenError):
        slow.save(slow["prgate"])
    assert Posts.of_commit(database, 1, "A")["prgate"].content == "failure"


def ask(database, waiter, since=0):
    wanted = SuiteRow(key="key", settings="{}", commit="A", base="B", head="A", used_at=0)
    with database.write() as session:
        return suites.ask(session, wanted, waiter, f"job of {waiter}", since=since), session.get(SuiteRow, "key")


def test_a_result_wakes_all_who_wait_and_is_kept_until_a_recheck(database):
    (_, asked), _ = ask(database, "one"), ask(database, "two")
    with database.write() as session:
        assert sorted(suites.keep(session, asked, SuiteRun(0))) == ["job of one", "job of two"]
        ledger = Ledger.locked(session, 1)
        ledger.append(Rechecked("author"))
    assert ask(database, "three")[0] == SuiteRun(0)
    assert ask(database, "one", since=ledger.last_recheck)[0] is None
    with database.write() as session:
        assert suites.keep(session, asked, SuiteRun(1)) == []


def test_a_run_that_could_not_be_made_is_told_once_and_then_tried_again(database):
    _, asked = ask(database, "one")
    with database.write() as session:
        suites.keep(session, asked, SuiteRun(error="no sandbox"))
    assert ask(database, "one")[0].error == "no sandbox"
    with database.write() as session:
        suites.stop_waiting(session, "one")
    assert ask(database, "one")[0] is None


def test_old_results_are_forgotten_with_their_waits(database):
    ask(database, "one")
    forget_old_rows(database)
    with database.write() as session:
        session.get_one(SuiteRow, "key").used_at = 0
    forget_old_rows(database)
    with database.read() as session:
        assert [*session.exec(select(SuiteRow)), *session.exec(select(WaitRow))] == []
        assert session.get(PullRow, 1)


def test_a_worker_is_alive_from_its_heartbeat_until_it_leaves(database):
    workers.beat(database, "one")
    assert (workers.alive(database, 60), workers.alive(database, -1)) == ({"one"}, set())
    workers.leave(database, "one")
    assert workers.alive(database, 60) == set()
