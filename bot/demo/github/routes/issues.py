"""Issues, labels, comments and reactions. On a pull request, these need the permission for pull requests."""

from datetime import datetime
from typing import Literal

from flask import Blueprint, Response, request
from pydantic import Field, TypeAdapter

from bot.demo.github.issues import Comment, Issue
from bot.demo.github.records import Json, RefusedError, found, new_id, timestamp
from bot.demo.github.routes.call import (
    Body,
    body,
    caller,
    github,
    has_role,
    moved,
    page,
    repository_for,
    require,
    require_role,
    visible_repository,
)

routes = Blueprint("issues", __name__)

_MOMENT = TypeAdapter(datetime)


class NewIssue(Body):
    title: str
    body: str | None = None
    labels: list[str] = Field(default=[])


class Labels(Body):
    labels: list[str] = Field(min_length=1)


class CommentText(Body):
    body: str


class Reaction(Body):
    content: Literal["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"]


@routes.post("/issues")
def create_issue() -> tuple[Json, int]:
    repository, new = repository_for("issues", "write"), body(NewIssue)
    labels = new.labels if has_role(repository, "write") else []  # dropped without a word
    return repository.open_issue(new.title, new.body, author=caller().account.login, labels=labels).json(), 201


@routes.get("/issues")
def list_issues() -> Response:
    issues = [it for it in list(repository_for("issues").issues.values()) if not (it.deleted or it.moved_to)]
    state = request.args.get("state", "open")
    chosen = [it for it in reversed(issues) if state in ("all", it.state) and it.updated_at > _since()]
    return page(chosen, lambda issue: issue.issue_json())


@routes.get("/issues/<int:number>")
def get_issue(number: int) -> Json:
    issue = _issue(number)
    if new := issue.moved_to:
        raise moved(f"{github().api_url}/repositories/{new.repository.id}/issues/{new.number}")
    return issue.issue_json()


@routes.get("/labels")
def list_labels() -> Response:
    repository = repository_for("issues")
    return page(list(repository.labels), repository.label_json)


@routes.post("/issues/<int:number>/labels")
def add_labels(number: int) -> list[Json]:
    issue = _issue(number, "write")
    require_role(issue.repository, "triage")
    for name in body(Labels).labels:
        issue.add_label(name, by=caller().account.login)
    return list(map(issue.repository.label_json, issue.labels))


@routes.delete("/issues/<int:number>/labels/<path:name>")
def remove_label(number: int, name: str) -> list[Json]:
    issue = _issue(number, "write")
    require_role(issue.repository, "triage")
    label = found(next((it for it in issue.labels if it.lower() == name.lower()), None))
    issue.remove_label(label, by=caller().account.login)
    return list(map(issue.repository.label_json, issue.labels))


@routes.get("/issues/<int:number>/comments")
def list_comments(number: int) -> Response:
    return _comments_page(_issue(number).comments)


@routes.get("/issues/comments")
def list_all_comments() -> Response:
    return _comments_page(list(repository_for("issues").comments.values()))


@routes.post("/issues/<int:number>/comments")
def create_comment(number: int) -> tuple[Json, int]:
    return _issue(number, "write").comment(body(CommentText).body, author=caller().account.login).json(), 201


@routes.get("/issues/comments/<int:comment_id>")
def get_comment(comment_id: int) -> Json:
    return _comment(comment_id, "read").json()


@routes.patch("/issues/comments/<int:comment_id>")
def edit_comment(comment_id: int) -> Json:
    comment, editor = _comment(comment_id, "write"), caller().account
    if editor is not comment.author:
        require_role(comment.issue.repository, "write")
    comment.edit(body(CommentText).body, by=editor.login)
    return comment.json()


@routes.post("/issues/comments/<int:comment_id>/reactions")
def react(comment_id: int) -> tuple[Json, int]:
    comment, account, content = _comment(comment_id, "write"), caller().account, body(Reaction).content
    status = 200 if (account.login, content) in comment.reacted else 201
    reaction_id = comment.reacted.setdefault((account.login, content), new_id())
    return {"id": reaction_id, "content": content, "user": account.json()}, status


def _issue(number: int, level: str = "read") -> Issue:
    issue = found(visible_repository().issues.get(number))
    require(issue.repository, issue.permission, level)
    if issue.deleted:
        raise RefusedError(410, "This issue was deleted")
    return issue


def _comment(comment_id: int, level: str) -> Comment:
    comment = found(visible_repository().comments.get(comment_id))
    require(comment.issue.repository, comment.issue.permission, level)
    return comment


def _comments_page(comments: list[Comment]) -> Response:
    since = _since()
    return page([comment for comment in comments if comment.updated_at > since], Comment.json)


def _since() -> str:
    return timestamp(_MOMENT.validate_python(request.args["since"])) if "since" in request.args else ""
