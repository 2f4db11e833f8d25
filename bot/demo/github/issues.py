"""Issues and their comments. A pull request is an issue too."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.demo.github.accounts import Account
from bot.demo.github.records import Json, atomic, invalid, new_id, now

if TYPE_CHECKING:
    from bot.demo.github.repository import HostedRepository

_LONGEST_TITLE = 256
_LONGEST_BODY = 65_536


def _check_text(name: str, text: str, longest: int, *, blank: bool = False) -> None:
    if not blank and not text.strip():
        raise invalid(f"{name} cannot be blank")
    if len(text) > longest:
        raise invalid(f"{name} is too long (maximum is {longest} characters)")


class Issue:
    event = "issues"
    key = "issue"
    permission = "issues"
    page = "issues"

    def __init__(self, repository: HostedRepository, title: str, body: str | None, author: Account) -> None:
        _check_text("title", title, _LONGEST_TITLE)
        _check_text("body", body or "", _LONGEST_BODY, blank=True)
        self.repository = repository
        self.id = new_id()
        self.number = len(repository.issues) + 1
        self.title = title
        self.body = body or None
        self.author = author
        self.state = "open"
        self.labels: list[str] = []
        self.comments: list[Comment] = []
        self.created_at = self.updated_at = now()
        self.deleted = False
        self.moved_to: Issue | None = None
        repository.issues[self.number] = self

    @property
    def html_url(self) -> str:
        return f"{self.repository.html_url}/{self.page}/{self.number}"

    @property
    def issue_url(self) -> str:
        return f"{self.repository.api_url}/issues/{self.number}"

    @atomic
    def edit(self, *, title: str | None = None, body: str | None = None, by: str | None = None) -> None:
        """Here and below, `by` is the author unless it is given."""
        if changes := self._rewrite(title, body):
            self.announce("edited", by, changes=changes)

    @atomic
    def comment(self, body: str, *, author: str | None = None) -> Comment:
        _check_text("body", body, _LONGEST_BODY)
        comment = Comment(self, self.repository.github.user(author) if author else self.author, body)
        self.comments.append(comment)
        self.repository.comments[comment.id] = comment
        self.updated_at = now()
        comment.announce("created")
        return comment

    @atomic
    def close(self, *, by: str | None = None) -> None:
        if self.state == "open":
            self.state = "closed"
            self.announce("closed", by)

    @atomic
    def reopen(self, *, by: str | None = None) -> None:
        if self.state == "closed":
            self.state = "open"
            self.announce("reopened", by)

    @atomic
    def add_label(self, name: str, *, by: str | None = None) -> None:
        name = self.repository.create_label(name)
        if name not in self.labels:
            self.labels.append(name)
            self.announce("labeled", by, label=self.repository.label_json(name))

    @atomic
    def remove_label(self, name: str, *, by: str | None = None) -> None:
        self.labels.remove(name)
        self.announce("unlabeled", by, label=self.repository.label_json(name))

    @atomic
    def delete(self, *, by: str | None = None) -> None:
        self.deleted = True
        self.announce("deleted", by)

    @atomic
    def transfer(self, to: HostedRepository, *, by: str | None = None) -> Issue:
        self.moved_to = moved = to.open_issue(self.title, self.body, author=self.author.login)
        self.announce("transferred", by, changes={"new_issue": moved.json(), "new_repository": to.json()})
        return moved

    def announce(self, action: str, by: str | None, **fields: object) -> None:
        self.updated_at = now()
        payload = {"action": action, self.key: self.json(), **fields}
        self.repository.announce(self.event, by or self.author.login, payload)

    def json(self) -> Json:
        return self.issue_json()

    def issue_json(self) -> Json:
        return self._shared_json() | {"url": self.issue_url, "repository_url": self.repository.api_url}

    def _shared_json(self) -> Json:
        return {
            "id": self.id,
            "number": self.number,
            "state": self.state,
            "title": self.title,
            "body": self.body,
            "user": self.author.json(),
            "labels": [self.repository.label_json(name) for name in self.labels],
            "locked": False,
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "html_url": self.html_url,
        }

    def _rewrite(self, title: str | None, body: str | None) -> Json:
        _check_text("title", self.title if title is None else title, _LONGEST_TITLE)
        _check_text("body", body or "", _LONGEST_BODY, blank=True)
        changes = {}
        if title is not None and title != self.title:
            changes["title"], self.title = {"from": self.title}, title
        if body is not None and body != (self.body or ""):
            changes["body"], self.body = {"from": self.body or ""}, body or None
        return changes


@dataclass(eq=False)
class Comment:
    issue: Issue = field(repr=False)
    author: Account
    body: str
    id: int = field(default_factory=new_id)
    created_at: str = field(default_factory=now)
    updated_at: str = field(default_factory=now)
    edits: int = 0
    reacted: dict[tuple[str, str], int] = field(default_factory=dict)
    """The id of each login's reaction."""

    @property
    def reactions(self) -> list[str]:
        return [content for _, content in list(self.reacted)]

    @atomic
    def edit(self, body: str, *, by: str | None = None) -> None:
        _check_text("body", body, _LONGEST_BODY)
        former, self.body, self.updated_at = self.body, body, now()
        self.edits += 1
        self.announce("edited", by, changes={"body": {"from": former}})

    @atomic
    def delete(self, *, by: str | None = None) -> None:
        self.issue.comments.remove(self)
        del self.issue.repository.comments[self.id]
        self.announce("deleted", by)

    def announce(self, action: str, by: str | None = None, **fields: object) -> None:
        payload = {"action": action, "issue": self.issue.issue_json(), "comment": self.json(), **fields}
        self.issue.repository.announce("issue_comment", by or self.author.login, payload)

    def json(self) -> Json:
        return {
            "id": self.id,
            "body": self.body,
            "user": self.author.json(),
            # What GitHub says of an organization's private members, however much they may do.
            "author_association": "NONE",
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "html_url": f"{self.issue.html_url}#issuecomment-{self.id}",
            "issue_url": self.issue.issue_url,
        }
