import time

import pytest
import sqlalchemy as sa
from sqlmodel import select, update

from bot.store import listing, overview
from bot.store.tables import PullRow, TallyRow
from bot.web.lists import FILTERS
from rules.verdict import Gate, Verdict
from tests.bot.web.pages import Site
from tests.reviews import FORMAT, QA, SECOPS, rejection


def titles(client, address):
    return [pull["title"] for pull in client.get(address).json["pulls"]]


def test_those_that_wait_for_a_person_come_first_and_each_filter_picks_its_own(site):
    one, two = site.repository(), site.repository()
    site.pull(one, FORMAT, QA, SECOPS, title="approved")
    site.pull(two, FORMAT, rejection(), corrections=0, title="blocked")
    site.pull(one, FORMAT, rejection(), title="returned")
    site.pull(two, title="new")
    site.pull(one, FORMAT, QA, SECOPS, state="merged", title="merged first")
    site.pull(one, state="merged", title="merged last")
    client = site.browser("dev")
    assert {name: titles(client, f"/pulls.json?status={name}") for name in FILTERS} == {
        "open": ["blocked", "approved", "new", "returned"],
        "needs_person": ["blocked", "approved"],
        "awaiting_format": ["new"],
        "awaiting_qa": ["returned"],
        "awaiting_secops": [],
        "awaiting_user": ["approved"],
        "blocked": ["blocked"],
        "merged": ["merged last", "merged first"],
        "closed": [],
    }
    assert titles(client, f"/{one.full_name}/pulls.json") == ["approved", "returned"]


@pytest.mark.parametrize("state", ["open", "merged"])
def test_paging_gives_each_pull_request_once_even_when_times_tie(site, monkeypatch, state):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    repositories = site.repository(), site.repository()
    for number in range(7):
        site.pull(repositories[number % 2], *(FORMAT, QA, SECOPS)[: number % 4], title=str(number), state=state)
    with site.database.write() as session:
        session.exec(update(PullRow).values(changed_at=1_700_000_000.123456))
    client, address, seen = site.browser("dev"), f"/pulls.json?status={state}", []
    while address:
        seen += titles(client, address)
        address = client.get(address).json["next"]
    assert "".join(seen) == {"open": "3654210", "merged": "6543210"}[state]


@pytest.mark.parametrize("query", ["status=green", "from=", "from=1_nan_1", f"from=1_1_{10**30}", "from=1_2"])
def test_a_bad_query_is_named(site, query):
    page = site.browser("dev").get(f"/pulls.json?{query}")
    assert page.status_code == 400
    assert f"`{query.partition('=')[0]}`" in page.json["error"]


def test_empty_pages_say_why(site):
    client = site.browser("dev")
    assert all("No repositories yet" in client.get(path).text for path in ("/", "/overview"))
    assert f"/apps/{site.github_app.slug}/installations/new" in client.get("/").text
    site.repository()
    assert "No pull request is in review" in client.get("/").text
    assert "No verdicts yet" in client.get("/overview").text


def test_no_list_scans_or_sorts_the_stored_pull_requests(github, tmp_path):
    site = Site(github, tmp_path / "data")
    path, client, plans = site.pull(site.repository(), FORMAT), site.browser("dev"), []

    @sa.event.listens_for(site.database.engine, "before_cursor_execute")
    def explain(_connection, cursor, statement, parameters, *_):
        if "FROM pulls" in statement or "FROM events" in statement:
            plans.extend(row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchall())

    for address in (path, *(f"/pulls?status={name}{start}" for name in FILTERS for start in ("", "&from=1_5.0_9"))):
        assert client.get(address).status_code == 200
    assert any("status=?" in plan for plan in plans)
    assert [plan for plan in plans if "TEMP B-TREE" in plan or plan.startswith(("SCAN pulls", "SCAN events"))] == []


def test_the_overview_counts_the_recent_window_only(site):
    repository = site.repository()
    site.pull(repository, FORMAT, rejection(), created_at=time.time() - 31 * 86400)
    with site.database.write() as session:
        session.exec(update(TallyRow).values(at=time.time() - 31 * 86400))
    site.pull(repository, FORMAT, QA, SECOPS)
    site.pull(repository, FORMAT, rejection(), FORMAT, rejection(excused=True), FORMAT, QA, SECOPS)
    site.pull(repository, FORMAT, Verdict(Gate.QA, error="No sandbox."))
    with site.database.write() as session:
        timed = select(TallyRow).where(TallyRow.repository_id == repository.id, TallyRow.gate == "qa")
        for tally, seconds in zip(session.exec(timed.order_by(TallyRow.id)), (900, 10, 20, 30, 100, 900), strict=True):
            tally.seconds = seconds
    client = site.browser("dev")
    figures = client.get("/overview.json").json
    assert (figures["passed_first_time"], figures["pulls"]) == (1, 2)
    assert figures["gates"][1] == {
        "gate": "qa", "verdicts": 5, "rejections": 2, "corrections": 1, "errors": 1,
        "median_seconds": 25, "p90_seconds": 100,
    }  # fmt: skip
    assert figures["frequent_findings"] == [{"rule": "qa/rule-without-test", "verdicts": 2}]
    assert all(text in client.get("/overview").text for text in ("50%", "25 s · 100 s", "1 of 2"))


def test_the_overview_says_when_it_rests_on_the_newest_verdicts_only(site, monkeypatch):
    monkeypatch.setattr(overview, "MOST_VERDICTS", 2)
    site.pull(site.repository(), FORMAT, QA, SECOPS)
    assert "From the newest 2 verdicts" in site.browser("dev").get("/overview").text


def test_the_overview_shows_when_no_gate_could_judge(site):
    site.pull(site.repository(), Verdict(Gate.FORMAT, error="The policy is invalid."))
    assert site.browser("dev").get("/overview").status_code == 200
