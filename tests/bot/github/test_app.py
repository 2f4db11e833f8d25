import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug import Response

from bot.demo.github.apps import new_private_key
from bot.github.app import GitHubApp
from bot.github.errors import GitHubError, InstallationGoneError, NotFoundError
from bot.github.repository import RepositoryClient
from bot.github.user import UserClient


def mints(github):
    return sum(request.path.endswith("/access_tokens") for request in github.requests)


def test_the_identity_is_read_once(github, app, app_client):
    assert (app_client.identity().id, app_client.identity().login) == (app.id, "prgate[bot]")
    assert app_client.identity().owner.login == "acme"
    assert len(github.requests) == 1


def test_a_key_saved_with_windows_line_ends_works(github, app):
    assert GitHubApp(app.id, app.private_key.replace("\n", "\r\n"), github.api_url).identity().id == app.id


@pytest.mark.parametrize("key", ["", "not a key"])
def test_what_is_no_key_is_refused_at_once(github, key):
    with pytest.raises(ValueError, match="not an RSA private key"):
        GitHubApp(1, key, github.api_url)


def test_another_apps_key_is_refused_by_github(github, app):
    with pytest.raises(GitHubError) as raised:
        GitHubApp(app.id, new_private_key(), github.api_url).identity()
    assert raised.value.status == 401


def test_many_cold_threads_mint_one_token(github, app, app_client, shop):
    def read(_):
        return app_client.repository(app.installation.id, "acme/shop").details().id

    with ThreadPoolExecutor(16) as threads:
        assert set(threads.map(read, range(32))) == {shop.id}
    assert mints(github) == 1


def test_threads_that_wait_for_a_mint_share_its_failure_and_later_ones_try_again(github, client):
    github.fail("POST", when=lambda _: not time.sleep(0.5), times=1)
    with ThreadPoolExecutor(4) as threads:
        calls = [threads.submit(client.details) for _ in range(4)]
    assert ([call.exception().status for call in calls], mints(github)) == ([502] * 4, 1)
    assert client.details().private


def test_a_refused_token_is_replaced_once(github, client):
    client.details()
    github.expire_tokens()
    client.details()
    assert mints(github) == 2
    github.fail("GET", status=401)
    with pytest.raises(GitHubError):
        client.details()
    assert mints(github) == 3


def test_a_new_token_that_github_does_not_know_yet_is_a_passing_failure_and_is_kept(github, client):
    github.fail("GET", status=401, times=2)
    with pytest.raises(GitHubError) as raised:
        client.details()
    assert raised.value.transient
    assert (client.details().private, mints(github)) == (True, 2)


def test_a_token_near_its_end_is_replaced_before_it_is_refused(github, client):
    github.token_seconds = 120
    client.details()
    client.details()
    assert [request.status for request in github.requests] == [201, 200, 201, 200]


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("end", ["suspend", "remove"])
def test_a_suspended_or_removed_installation_is_gone_and_not_an_empty_answer(app, client, warm, end):
    if warm:
        client.details()
    getattr(app.installation, end)()
    for call in (client.details, lambda: client.permission("dev"), lambda: client.file("README.md")):
        with pytest.raises(InstallationGoneError):
            call()


def test_an_installation_shows_its_suspension_and_works_again_after_it(app, app_client, client):
    installation = app.installation
    installation.suspend()
    assert [(it.account.login, it.suspended) for it in app_client.installations()] == [("acme", True)]
    installation.unsuspend()
    assert not app_client.installation(installation.id).suspended
    assert client.details().private
    installation.remove()
    with pytest.raises(InstallationGoneError):
        app_client.installation(installation.id)


def test_an_installation_lists_only_its_repositories(github, app, app_client, shop):
    app.installation.remove_repository(github.create_repository("acme/vault"))
    assert [it.full_name for it in app_client.repositories(app.installation.id)] == ["acme/shop"]


def test_a_git_token_reads_one_repositorys_contents_and_nothing_else(github, app, app_client, shop, pull):
    github.create_repository("acme/vault", private=True)
    token = app_client.git_token(app.installation.id, shop.id)
    narrowed = RepositoryClient.with_token(github.api_url, token, "acme/shop")
    assert narrowed.file("README.md") == b"# shop\n"
    with pytest.raises(GitHubError, match="403"):
        narrowed.pull(pull.number)
    with pytest.raises(NotFoundError):
        RepositoryClient.with_token(github.api_url, token, "acme/vault").details()


def test_a_git_token_is_kept_until_it_is_dropped(app, app_client, shop):
    where = (app.installation.id, shop.id)
    token = app_client.git_token(*where)
    assert app_client.git_token(*where) == token
    app_client.drop_git_token(*where)
    assert app_client.git_token(*where) != token


def test_recent_deliveries_come_newest_first(github, app, app_client, shop, listen):
    app.webhook_url = listen(lambda request: Response(status=503 if "comment" in request.json else 202))
    for _ in range(101):
        issue = shop.open_issue("Refunds")
    issue.comment("Hello")
    github.deliveries.wait()
    assert [(it.event, it.accepted) for it in app_client.deliveries(2)] == [("issue_comment", False), ("issues", True)]
    assert len({it.id for it in app_client.deliveries(500)}) == 102


@pytest.mark.parametrize(
    ("role", "permission"),
    [("admin", "admin"), ("maintain", "write"), ("write", "write"), ("triage", "read"), ("none", None)],
)
def test_a_signed_in_user_has_their_own_permission(github, app, shop, role, permission):
    shop.collaborators["lead"] = role
    user = UserClient(github.api_url, app.user_token("lead"))
    assert user.user().login == "lead"
    assert user.permission(shop.id) == user.permission("acme/shop") == permission


def test_a_failure_is_not_taken_for_a_users_lack_of_access(github, app, shop):
    for fault in ({"status": 500}, {"kind": "secondary"}):
        with github.fail(**fault), pytest.raises(GitHubError):
            UserClient(github.api_url, app.user_token("dev")).permission(shop.id)
    user = UserClient(github.api_url, app.user_token("dev"))
    app.revoke("dev")
    with pytest.raises(GitHubError, match="401"):
        user.permission(shop.id)
