"""The record of what has been sent to GitHub about one commit, or one issue or pull request."""

from sqlmodel import select

from bot.store.database import Database
from bot.store.tables import PostRow


class OvertakenError(Exception):
    """Another worker has posted since this one read, as when this one was paused and taken for dead."""


class Posts:
    def __init__(self, database: Database, subject: str) -> None:
        self._database = database
        self._subject = subject
        with database.read() as session:
            self.rows = {row.name: row for row in session.exec(select(PostRow).where(PostRow.subject == subject))}
        self._stored = {name: row.model_dump() for name, row in self.rows.items()}

    @classmethod
    def of_commit(cls, database: Database, repository_id: int, head: str) -> "Posts":
        return cls(database, f"{repository_id}@{head}")

    @classmethod
    def of_issue(cls, database: Database, repository_id: int, number: int) -> "Posts":
        return cls(database, f"{repository_id}#{number}")

    def __getitem__(self, name: str) -> PostRow:
        """A name that nothing was sent under gives a blank, settled row."""
        return self.rows.get(name) or PostRow(subject=self._subject, name=name, settled=True)

    def save(self, *rows: PostRow) -> None:
        """Comes before and after every request, so a worker that was overtaken gets no further than the one in hand."""
        with self._database.write() as session:
            for row in rows:
                stored = session.get(PostRow, (row.subject, row.name), with_for_update=True)
                if (stored and stored.model_dump()) != self._stored.get(row.name):
                    raise OvertakenError(f"another worker has posted `{row.name}` meanwhile")
                session.merge(row)
        self.rows.update({row.name: row for row in rows})
        self._stored.update({row.name: row.model_dump() for row in rows})
