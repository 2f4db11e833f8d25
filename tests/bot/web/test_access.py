import pytest

from bot.store.tables import RepositoryRow
from rules.verdict import Gate, Verdict
from tests.reviews import FORMAT, QA, finding, rejection


def answers(client, repository, pull_path):
    paths = (pull_path, f"/{repository}/pulls", f"/{repository}/overview")
    return [client.get(path + suffix) for path in paths for suffix in ("", ".json")]


def test_a_reader_sees_every_page_of_a_private_repository(site):
    repository = site.repository(reader="read")
    pages = answers(site.browser("reader"), repository.full_name, site.pull(repository))
    assert [page.status_code for page in pages] == [200] * 6


@pytest.mark.parametrize("login", [None, "stranger"])
@pytest.mark.parametrize("github_is_down", [False, True])
def test_a_private_repository_answers_as_an_unknown_one_does(site, login, github_is_down):
    repository, client = site.repository(), site.browser(login)
    name, path = repository.full_name, site.pull(repository)
    if github_is_down:
        site.github.fail()
    hidden = answers(client, name, path)
    unknown = answers(client, f"{name}x", path.replace(name, f"{name}x"))
    assert all(page.status_code in (401, 404, 503) for page in hidden)
    assert [(page.status_code, page.text) for page in hidden] == [
        (page.status_code, page.text.replace(f"{repository.name}x", repository.name)) for page in unknown
    ]
    assert client.get(f"{path}?since=1").status_code == hidden[0].status_code


def test_lists_and_figures_hold_only_what_the_person_can_read(site):
    mine, theirs = site.repository(reader="read"), site.repository()
    site.pull(mine, FORMAT, title="feat: mine")
    site.pull(theirs, FORMAT, rejection(), title="feat: theirs")
    client = site.browser("reader")
    for path in ("/", "/pulls", "/pulls.json", "/overview", "/overview.json"):
        text = client.get(path).text
        assert mine.full_name in text
        assert theirs.full_name not in text and "theirs" not in text and "rule-without-test" not in text
    assert client.get("/overview.json").json["verdicts"] == 1


def test_a_list_across_hundreds_of_repositories_asks_github_once_for_each_hundred(site, a_minute_passes):
    for _ in range(101):
        site.repository(collector="read")
    client, asked = site.browser("collector"), len(site.github.requests)
    assert [len(client.get(path).json["repositories"]) for path in ("/pulls.json", "/overview.json")] == [101, 101]
    assert len(site.github.requests) - asked == 3


def test_a_list_leaves_out_public_repositories_that_the_person_has_no_part_in(site):
    name, client = site.repository(private=False).full_name, site.browser("stranger")
    assert client.get("/pulls.json").json["repositories"] == []
    assert client.get(f"/{name}/pulls.json").json["repositories"] == [name]


@pytest.mark.parametrize(("refusal", "status"), [(403, 200), (404, 200), (500, 503)])
def test_a_list_shows_nothing_of_an_installation_that_github_does_not_answer_for(site, refusal, status):
    name, client = site.repository().full_name, site.browser("dev")
    site.github.fail("GET", r"/user/installations/\d+/", status=refusal)
    page = client.get("/pulls")
    assert (page.status_code, name in page.text) == (status, False)


def test_access_ends_within_a_minute_of_github_ending_it(site, a_minute_passes):
    repository = site.repository(reader="read")
    path, client = site.pull(repository), site.browser("reader")
    assert client.get(path).status_code == 200
    assert len(client.get("/pulls.json").json["pulls"]) == 1
    asked = len(site.github.requests)
    del repository.collaborators["reader"]
    assert client.get(path).status_code == 200
    assert len(site.github.requests) == asked
    a_minute_passes()
    assert client.get(path).status_code == 404
    assert client.get("/pulls.json").json["pulls"] == []


@pytest.mark.parametrize("login", [None, "reader"])
def test_nothing_is_shown_while_github_cannot_say_who_may_see_it(site, a_minute_passes, login):
    path, client = site.pull(site.repository(private=False)), site.browser(login)
    assert client.get(path).status_code == 200
    a_minute_passes()
    site.github.fail()
    page = client.get(path)
    assert page.status_code == 503
    assert "coupons" not in page.text


def test_a_repository_made_private_is_hidden_before_the_store_hears_of_it(site, a_minute_passes):
    repository = site.repository(private=False)
    path = site.pull(repository)
    assert site.browser().get(path).status_code == 200
    repository.private = True
    a_minute_passes()
    assert site.browser().get(path).status_code == 404


def test_a_public_repository_on_a_github_that_admits_no_strangers_needs_sign_in(site):
    path = site.pull(site.repository(private=False))
    site.github.fail("GET", r"/repositories/\d+$", status=401)
    assert site.browser().get(path).status_code == 404


@pytest.mark.parametrize("login", [None, "stranger"])
def test_a_name_that_passed_to_a_public_repository_does_not_open_the_old_one(site, login):
    old = site.repository(private=False)
    name, path = old.full_name, site.pull(old)
    old.private = True
    old.rename(f"{old.name}-moved")
    site.github.create_repository(name, {})
    assert site.browser(login).get(path).status_code == 404


def test_a_repository_that_is_no_longer_served_is_not_shown(site):
    repository = site.repository(private=False)
    path = site.pull(repository)
    with site.database.write() as session:
        session.get_one(RepositoryRow, repository.id).active = False
    assert site.browser().get(path).status_code == site.browser("dev").get(path).status_code == 404


@pytest.mark.parametrize("suffix", ["", ".json"])
def test_what_the_suite_printed_needs_sign_in_even_in_a_public_repository(site, suffix):
    failed = rejection(Gate.QA, finding("test_cap fails.", excerpt="printed-1"), log="printed-2")
    repository = site.repository(private=False)
    histories = [failed], [failed, FORMAT, QA], [Verdict(Gate.QA, error="Set-up fails.\nprinted-3", log="printed-4")]
    for history in histories:
        path = site.pull(repository, FORMAT, *history) + suffix
        page = site.browser().get(path)
        assert " fails." in page.text
        assert "printed-" not in page.text
    assert "printed-4" in site.browser("stranger").get(path).text


def test_letter_case_in_the_address_does_not_matter(site):
    path = site.pull(site.repository(private=False))
    assert site.browser().get(path.replace("acme/shop", "ACME/Shop")).status_code == 200


@pytest.mark.parametrize("path", ["/a%00/b/pull/1", "/../b/pull/1", "/a/b/pull/99999999999999999999", "/é/%ff/pulls"])
def test_an_address_that_names_nothing_is_not_found(site, path):
    assert site.browser("dev").get(path).status_code == 404
