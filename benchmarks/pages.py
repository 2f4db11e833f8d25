"""The pages with 100,000 pull requests stored, beside the same pages with 100.

Each store has three repositories, among which the pull requests are dealt evenly: a third open, the rest merged,
in every status, each with the events of a real history. The newest 100 fall within the overview's window in both
stores. A signed-in person asks for each page through the whole Flask app, without a socket, with GitHub's answers on
access already kept. The two stores take turns; a figure is the median of 41 rounds. It runs on SQLite, and on
PostgreSQL where that is installed.
"""

import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from benchmarks.measure import side_by_side, table
from bot.demo.github import StandIn
from bot.store.tables import EventRow, PullRow, TallyRow
from tests.bot.web.pages import Site
from tests.postgres import Postgres, programs
from tests.reviews import FORMAT, QA, SECOPS, rejection

SMALL, LARGE = 100, 100_000
HISTORIES = (
    (),
    (FORMAT, rejection()),
    (FORMAT, QA),
    (FORMAT, rejection(), FORMAT, QA, SECOPS),
    (FORMAT, QA, SECOPS),
)


def seeded(github, folder, size, database_url):
    """A signed-in client, and the addresses to time."""
    site = Site(github, folder, database_url=database_url)
    reader = f"reader-{folder.name}"
    repositories = [site.repository(**{reader: "read"}) for _ in range(3)]
    paths = [
        site.pull(repositories[n % 3], *HISTORIES[n % 5], state="merged" if n // 3 % 3 else "open", number=n + 1)
        for n in range(SMALL)
    ]
    _add_older(site.database, size // SMALL - 1)
    with site.database.read() as session:
        assert session.scalar(sa.select(sa.func.count(PullRow.id))) == size
    client = site.browser(reader)
    return client, {
        "List of open pull requests": "/pulls",
        "List of merged ones": "/pulls?status=merged",
        "The same, second page": client.get("/pulls.json?status=merged").json["next"].replace(".json", ""),
        "List with a status that none has": "/pulls?status=blocked",
        "Timeline": paths[3],
        "Overview": "/overview",
    }


def _add_older(database, copies):
    """Copies every row, within the database, with new ids and times before the overview's window."""
    if not copies:
        return
    first = sa.select(sa.literal_column("1").label("n")).cte("copies", recursive=True)
    copy = first.union_all(sa.select(first.c.n + 1).where(first.c.n < copies)).c.n
    shifts = dict.fromkeys(("id", "pull_id", "number"), copy * 1000)
    shifts |= dict.fromkeys(("at", "created_at", "changed_at"), -31 * 86400 - copy * 3600)
    with database.write() as session:
        for rows in (PullRow.__table__, EventRow.__table__, TallyRow.__table__):
            values = [column + shifts[column.name] if column.name in shifts else column for column in rows.columns]
            older = sa.select(*values).select_from(rows.join(copy.table, sa.true()))
            session.exec(rows.insert().from_select(rows.columns.keys(), older))
        if database.engine.name == "postgresql":  # as its autovacuum would; SQLite has nothing of the kind
            session.exec(sa.text("ANALYZE"))


def fetch(client, address):
    page = client.get(address)
    assert page.status_code == 200, (address, page.status_code)


def compare(github, folder, name, new_database):
    stores = {size: seeded(github, folder / f"{name}-{size}", size, new_database()) for size in (SMALL, LARGE)}
    for page in stores[SMALL][1]:
        runs = {size: partial(fetch, client, addresses[page]) for size, (client, addresses) in stores.items()}
        seconds = side_by_side(runs, rounds=41)
        yield (
            name,
            page,
            *(f"{each * 1000:.1f} ms" for each in seconds.values()),
            f"{seconds[LARGE] / seconds[SMALL]:.2f}×",
        )


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="prgate-bench-")))
        github = stack.enter_context(StandIn(folder / "github"))
        rows = list(compare(github, folder, "SQLite", lambda: None))
        if programs():
            rows += compare(github, folder, "PostgreSQL", stack.enter_context(Postgres()).new_database)
    header = ("Store", "Page", f"{SMALL:,} stored", f"{LARGE:,} stored", "Ratio")
    table("Pages as the store grows (target: at most 2×)", header, rows)


if __name__ == "__main__":
    main()
