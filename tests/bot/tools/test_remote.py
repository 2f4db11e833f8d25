"""Which address and token are chosen. Nothing here connects to anything."""

import pytest

from bot.tools.answer import CannotRunError
from bot.tools.checkout import Checkout
from bot.tools.remote import Remote, api_and_token, target_of

ENTERPRISE = Remote("origin", "git.example.invalid", "acme/shop")


def target(work_tree, address):
    work_tree.git("remote", "add", "origin", address)
    return target_of(Checkout.around(work_tree.path))


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("https://github.com/acme/shop.js", "github.com"),
        ("https://me:word@GitHub.com/acme/shop.js.git/", "github.com"),
        ("git@github.com:acme/shop.js.git", "github.com"),
        ("ssh://git@ssh.github.com:443/acme/shop.js.git", "github.com"),
        ("ssh://git@git.example.invalid:2222/acme/shop.js", "git.example.invalid"),
        ("https://git.example.invalid:8443/acme/shop.js", "git.example.invalid:8443"),
        ("https://github.com@git.example.invalid/acme/shop.js", "git.example.invalid"),
        ("/srv/acme/shop.js.git", None),
        ("file:///srv/acme/shop.js.git", None),
    ],
)
def test_a_remotes_address_gives_its_host_and_repository(work_tree, address, host):
    assert target(work_tree, address) == Remote("origin", host, "acme/shop.js")


def test_an_ssh_alias_of_github_is_github(work_tree, program):
    program("ssh", "echo user git; echo hostname github.com")
    assert target(work_tree, "git@work:acme/shop.git").host == "github.com"


def test_a_shorthand_is_read_as_git_expands_it(work_tree):
    work_tree.git("config", "url.https://github.com/.insteadOf", "gh:")
    assert target(work_tree, "gh:acme/shop").host == "github.com"


def test_the_token_comes_from_gh_token_then_github_token_then_gh(monkeypatch, program):
    remote = Remote("origin", "github.com", "acme/shop")
    program("gh", 'echo "stored for $4"')
    assert api_and_token(remote) == ("https://api.github.com", "stored for github.com")
    monkeypatch.setenv("GITHUB_TOKEN", "second")
    assert api_and_token(remote)[1] == "second"
    monkeypatch.setenv("GH_TOKEN", "first\n")
    assert api_and_token(remote)[1] == "first"


def test_a_host_that_the_user_did_not_name_gets_no_token_from_the_environment(monkeypatch, program):
    program("gh", 'echo "$GH_ENTERPRISE_TOKEN$GH_TOKEN"')
    monkeypatch.setenv("GH_TOKEN", "for github.com")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for another server")
    with pytest.raises(CannotRunError, match=r"no token for git\.example\.invalid"):
        api_and_token(ENTERPRISE)


def test_a_named_enterprise_server_gets_the_token(monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "mine")
    monkeypatch.setenv("GH_HOST", ENTERPRISE.host)
    assert api_and_token(ENTERPRISE) == ("https://git.example.invalid/api/v3", "mine")


def test_gh_is_asked_for_the_apis_host_and_not_the_remotes(monkeypatch, program):
    program("gh", 'echo "stored for $4"')
    monkeypatch.setenv("PRGATE_GITHUB_API_URL", "https://git.example.invalid/api/v3")
    assert api_and_token(Remote("origin", "github.com", "acme/shop"))[1] == "stored for git.example.invalid"
