import pytest

from tests.stand_in import client_of


@pytest.fixture
def app(github):
    return github.create_app()


@pytest.fixture
def shop(github, app):
    return github.create_repository("acme/shop", private=True)


@pytest.fixture
def pull(shop):
    shop.push("feat/refunds", {"refunds.py": "LIMIT = 500\n"})
    return shop.open_pull("feat/refunds", "feat: add refunds")


@pytest.fixture
def app_client(app):
    return client_of(app)


@pytest.fixture
def client(app, app_client, shop):
    return app_client.repository(app.installation.id, "acme/shop")
