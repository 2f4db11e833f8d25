import itertools
from contextlib import ExitStack

import pytest

from bot.demo.deployment import Deployment
from bot.demo.github import StandIn
from tests.stand_in import private_key

QUICK = {"PRGATE_RETRY_SECONDS": "0.1", "PRGATE_TAKEOVER_SECONDS": "4", "PRGATE_EXTERNAL_SCANNERS": "false"}
_names = itertools.count(1)


@pytest.fixture(scope="session")
def scanner_cache(tmp_path_factory):
    """Compiling the secret rules takes seconds, so the servers of one test run share the result."""
    return tmp_path_factory.mktemp("scanners")


def _deployment(stack, folder, scanner_cache, settings):
    github = stack.enter_context(StandIn(folder / "github", private_key=private_key()))
    deployment = stack.enter_context(Deployment(github, folder / "prgate", QUICK | settings))
    (deployment.folder / "data").mkdir()
    (deployment.folder / "data/scanners").symlink_to(scanner_cache)
    return deployment


@pytest.fixture
def deploy(tmp_path, scanner_cache):
    """Makes a deployment of the test's own, not yet started."""
    with ExitStack() as stack:
        made = []

        def make(**settings):
            made.append(_deployment(stack, tmp_path, scanner_cache, settings))
            return made[-1]

        yield make
        for deployment in made:
            print(deployment.log[-20_000:])


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, scanner_cache, new_database):
    with ExitStack() as stack:
        deployment = _deployment(stack, tmp_path_factory.mktemp("server"), scanner_cache, new_database())
        deployment.serve()
        yield deployment


@pytest.fixture
def server(shared_server):
    """A running `prgate serve`, on each database in turn. Tests share it, and keep to repositories of their own."""
    shared_server.settle()
    logged = len(shared_server.log)
    yield shared_server
    shared_server.github.faults.clear()
    shared_server.github.deliveries.release()
    print(shared_server.log[logged:][-20_000:])
    assert "Traceback" not in shared_server.log[logged:]


@pytest.fixture
def repository_with(server):
    def make(files=None, policy=None, **options):
        files = (files or {"README.md": "# shop\n"}) | ({".github/prgate.yml": policy} if policy else {})
        repository = server.github.create_repository(f"acme/shop-{next(_names)}", files, **options)
        repository.collaborators["maintainer"] = "write"
        return repository

    return make
