"""prgate's comments and labels on one issue or pull request. Every call is safe to repeat."""

from contextlib import suppress

from bot.github.errors import NotFoundError
from bot.jobs.repositories import Hosted
from bot.store.posts import Posts
from bot.store.tables import PostRow
from rules.verdict import digest


class Thread:
    def __init__(self, hosted: Hosted, number: int) -> None:
        self._hosted = hosted
        self._client = hosted.client
        self._number = number
        self.posts = Posts.of_issue(hosted.resources.database, hosted.place.repository_id, number)

    def has(self, name: str) -> bool:
        return name in self.posts.rows

    def say_once(self, name: str, text: str) -> None:
        if self.posts[name].remote_id is None:
            self.keep(name, text)

    def keep(self, name: str, text: str) -> None:
        """Makes the comment of this name say `text`, creating it if need be."""
        row, content = self.posts[name], digest(text)
        if row.settled and row.content == content:
            return
        marker = f"<!-- prgate:{name} -->"
        if row.remote_id is None and not row.settled:
            row.remote_id = self._find(marker)
        row.settled = False
        self.posts.save(row)
        if not self._edit(row, f"{text}\n\n{marker}"):
            row.remote_id = self._client.create_comment(self._number, f"{text}\n\n{marker}").id
        row.content, row.settled = content, True
        self.posts.save(row)

    def label(self, name: str, label: str | None, *, occasion: str = "") -> None:
        """Makes `label` the only one put on under this name. A new `occasion` puts it on afresh, to wake an agent."""
        row = self.posts[f"label:{name}"]
        wanted = (label, occasion) if label else ("", "")
        if row.settled and (row.content, row.token) == wanted:
            return
        if row.content and (row.content, row.token) != wanted:
            row.settled = False
            self.posts.save(row)
            self._client.remove_label(self._number, row.content)
        row.content, row.token = wanted
        if label:
            row.settled = False
            self.posts.save(row)
            self._client.add_label(self._number, label)
        row.settled = True
        self.posts.save(row)

    def _edit(self, row: PostRow, body: str) -> bool:
        if row.remote_id is None:
            return False
        with suppress(NotFoundError):
            self._client.edit_comment(row.remote_id, body)
            return True
        row.remote_id = None  # someone deleted it
        self.posts.save(row)
        return False

    def _find(self, marker: str) -> int | None:
        """Anyone can write the marker, so the author counts too."""
        login = self._hosted.resources.github.identity().login
        comments = self._client.comments(self._number)
        return next((it.id for it in comments if it.user.login == login and it.body.rstrip().endswith(marker)), None)
