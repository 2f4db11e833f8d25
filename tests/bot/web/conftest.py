import pytest
from sqlmodel import update

from bot.demo.github import StandIn
from bot.store.tables import RepositoryRow
from bot.web import access
from tests.bot.web.pages import Site
from tests.stand_in import private_key


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory, new_database):
    folder = tmp_path_factory.mktemp("site")
    with StandIn(folder / "github", private_key=private_key()) as github:
        yield Site(github, folder / "data", database_url=new_database().get("PRGATE_DATABASE_URL"))


@pytest.fixture
def site(shared_site):
    """The pages, on each database in turn, with no repository yet."""
    yield shared_site
    shared_site.github.faults.clear()
    with shared_site.database.write() as session:
        session.exec(update(RepositoryRow).values(active=False))


@pytest.fixture
def a_minute_passes(monkeypatch):
    """Until it is called, GitHub's answers stay kept."""
    period = [object()]
    monkeypatch.setattr(access, "_period", lambda: period[0])
    return lambda: period.insert(0, object())
