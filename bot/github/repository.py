"""One repository on GitHub."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any, Self

from pydantic import AliasPath, Field

from bot.github.connection import Connection, FixedToken
from bot.github.errors import GitHubError, NotFoundError
from bot.github.hosts import API_VERSION
from bot.github.models import (
    Annotation,
    Artifact,
    CheckRun,
    CheckRunDraft,
    Comment,
    Issue,
    M,
    Model,
    Permission,
    Pull,
    Reaction,
    RepositoryDetails,
    WorkflowRun,
    read,
)
from bot.github.paths import repository_path, segment, segments

ARTIFACT_BYTES = 100 * 2**20


class _Label(Model):
    name: str


class _Access(Model):
    permission: Permission


class _Ref(Model):
    sha: str = Field(validation_alias=AliasPath("object", "sha"))


class _Content(Model):
    type: str
    encoding: str = ""
    content: str = ""


class RepositoryClient:
    """A create that fails may still have taken effect: look before repeating it."""

    def __init__(self, connection: Connection, full_name: str) -> None:
        self.full_name = full_name
        self._connection = connection
        self._path = repository_path(full_name)

    @classmethod
    def with_token(cls, api_url: str, token: str, full_name: str, api_version: str = API_VERSION) -> Self:
        return cls(Connection(api_url, FixedToken(token), api_version), full_name)

    def details(self) -> RepositoryDetails:
        return self._connection.get(RepositoryDetails, self._path)

    def permission(self, login: str) -> Permission:
        """Maintainers have `write`. On a public repository everyone has `read`."""
        try:
            return self._get(_Access, f"collaborators/{segment(login)}/permission").permission
        except NotFoundError:
            return "none"

    def branch_head(self, branch: str) -> str | None:
        try:
            return self._get(_Ref, f"git/ref/heads/{segments(branch)}").sha
        except GitHubError as error:
            if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):  # the latter: an empty repository
                return None
            raise

    def file(self, path: str) -> bytes | None:
        """A file of up to 1 MB on the default branch. None if there is none, or no such repository to be seen."""
        try:
            answer = self._connection.call("GET", f"{self._path}/contents/{segments(path)}")
        except NotFoundError:
            return None
        if isinstance(answer, list) or (entry := read(_Content, answer)).type != "file":
            return None
        if entry.encoding != "base64":  # GitHub sends a larger file as an empty one
            raise GitHubError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"{path} in {self.full_name} is over 1 MB")
        return base64.b64decode(entry.content)

    def pull(self, number: int) -> Pull:
        return self._get(Pull, f"pulls/{number:d}")

    def open_pulls(self, head: str | None = None) -> tuple[Pull, ...]:
        """Oldest first. `head` is `owner:branch`."""
        if head is not None and ":" not in head:  # GitHub would ignore it and list them all
            raise ValueError(f"head must be owner:branch, not {head!r}")
        return self._list_unless_off(Pull, "pulls", state="open", sort="created", direction="asc", head=head)

    def create_pull(
        self, *, title: str, body: str, head: str, base: str, draft: bool = False, head_repo: str | None = None
    ) -> Pull:
        """`head_repo` is a fork's full name. `owner:branch` cannot name a fork that has its parent's owner."""
        ends = {"head": head, "head_repo": head_repo, "base": base}
        return self._write(Pull, "POST", "pulls", title=title, body=body, draft=draft, **ends)

    def retitle(self, number: int, title: str) -> Pull:
        return self._write(Pull, "PATCH", f"pulls/{number:d}", title=title)

    def issue(self, number: int) -> Issue:
        """One that was deleted, or moved to another repository, is not found."""
        try:
            issue = self._get(Issue, f"issues/{number:d}")
        except GitHubError as error:
            if error.status == HTTPStatus.GONE:
                raise NotFoundError(error.status, error.message) from None
            raise
        # A moved issue redirects just as a renamed repository does, and may lead into a private one.
        home = "/".join(issue.repository_url.split("/")[-2:]).lower()
        if home != self.full_name.lower() and home != self.details().full_name.lower():
            raise NotFoundError(HTTPStatus.NOT_FOUND, f"Issue #{number} has moved out of {self.full_name}")
        return issue

    def issues_since(self, since: datetime) -> tuple[Issue, ...]:
        """Those, open or closed and pull requests too, that changed in that second or later."""
        return self._list_unless_off(Issue, "issues", state="all", since=_just_before(since))

    def create_issue(self, *, title: str, body: str, labels: Sequence[str] = ()) -> Issue:
        """GitHub silently drops the labels of a user who may not push."""
        return self._write(Issue, "POST", "issues", title=title, body=body, labels=list(labels) or None)

    def labels(self) -> tuple[str, ...]:
        return tuple(label.name for label in self._list(_Label, "labels"))

    def add_label(self, number: int, label: str) -> None:
        """GitHub creates a label that the repository lacks."""
        self._connection.call("POST", f"{self._path}/issues/{number:d}/labels", body={"labels": [label]})

    def remove_label(self, number: int, label: str) -> None:
        """A label that is not there is no error."""
        with suppress(NotFoundError):
            self._connection.call("DELETE", f"{self._path}/issues/{number:d}/labels/{segment(label)}")

    def comments(self, number: int) -> tuple[Comment, ...]:
        """Of an issue or a pull request, oldest first."""
        return self._list(Comment, f"issues/{number:d}/comments")

    def comments_since(self, since: datetime) -> tuple[Comment, ...]:
        """Those of the whole repository that were written or edited in that second or later, oldest first."""
        return self._list_unless_off(Comment, "issues/comments", since=_just_before(since))

    def comment(self, comment_id: int) -> Comment:
        return self._get(Comment, f"issues/comments/{comment_id:d}")

    def create_comment(self, number: int, body: str) -> Comment:
        return self._write(Comment, "POST", f"issues/{number:d}/comments", body=body)

    def edit_comment(self, comment_id: int, body: str) -> Comment:
        return self._write(Comment, "PATCH", f"issues/comments/{comment_id:d}", body=body)

    def react(self, comment_id: int, reaction: Reaction) -> None:
        """Repeating it adds nothing."""
        path = f"{self._path}/issues/comments/{comment_id:d}/reactions"
        self._connection.call("POST", path, body={"content": reaction})

    def check_runs(self, sha: str, *, app_id: int | None = None) -> tuple[CheckRun, ...]:
        """The newest run of each name from each App, which is the one that GitHub goes by."""
        # GitHub's own `latest` filter is documented to go by completion time, which a pending run lacks.
        runs = self._list(CheckRun, f"commits/{segment(sha)}/check-runs", key="check_runs", app_id=app_id, filter="all")
        return tuple({(run.app_id, run.name): run for run in sorted(runs, key=lambda run: run.id)}.values())

    def create_check_run(self, draft: CheckRunDraft, annotations: Sequence[Annotation] = ()) -> CheckRun:
        """A request takes at most `ANNOTATIONS_PER_REQUEST` annotations."""
        return self._write(CheckRun, "POST", "check-runs", head_sha=draft.head_sha, **_check_run(draft, annotations))

    def update_check_run(self, run_id: int, draft: CheckRunDraft, annotations: Sequence[Annotation] = ()) -> CheckRun:
        """Annotations are added to those that the run has. A completed run cannot be reopened: create another."""
        run = self._write(CheckRun, "PATCH", f"check-runs/{run_id:d}", **_check_run(draft, annotations))
        # GitHub answers 200 to what it will not change, which would leave a green check standing unnoticed.
        if run.conclusion != draft.conclusion:
            raise GitHubError(HTTPStatus.CONFLICT, f"The check run {run.name} stays {run.conclusion}: create a new one")
        return run

    def workflow_runs(self, head_sha: str) -> tuple[WorkflowRun, ...]:
        """Each at its latest attempt."""
        return self._list(WorkflowRun, "actions/runs", key="workflow_runs", head_sha=head_sha)

    def artifacts(self, run_id: int) -> tuple[Artifact, ...]:
        """Newest first. Those of an earlier attempt may be among them."""
        return self._list(Artifact, f"actions/runs/{run_id:d}/artifacts", key="artifacts")

    def download_artifact(self, artifact_id: int, limit: int = ARTIFACT_BYTES) -> bytes:
        """The zip file. One of more than `limit` bytes is an error with status 413; an expired one, 410."""
        return self._connection.download(f"{self._path}/actions/artifacts/{artifact_id:d}/zip", limit)

    def _get(self, model: type[M], path: str) -> M:
        return self._connection.get(model, f"{self._path}/{path}")

    def _list(self, model: type[M], path: str, key: str | None = None, **query: object) -> tuple[M, ...]:
        return tuple(self._connection.pages(model, f"{self._path}/{path}", key=key, **query))

    def _list_unless_off(self, model: type[M], path: str, **query: str | None) -> tuple[M, ...]:
        """With pull requests turned off, GitHub can answer 404 for such a list, as if the repository were gone."""
        try:
            return self._list(model, path, **query)
        except NotFoundError:
            if self.details().has_pull_requests:
                raise
        return ()

    def _write(self, model: type[M], method: str, path: str, **fields: object) -> M:
        return read(model, self._connection.call(method, f"{self._path}/{path}", body=fields))


def _just_before(moment: datetime) -> str:
    """GitHub's times are whole seconds, and its `since` means after."""
    return f"{moment.astimezone(UTC) - timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"


def _check_run(draft: CheckRunDraft, annotations: Sequence[Annotation]) -> dict[str, Any]:
    # An update keeps what it leaves out, so a draft with no text must clear the old one.
    output: dict[str, Any] = {"title": draft.title, "summary": draft.summary, "text": draft.text or ""}
    if annotations:
        output["annotations"] = [annotation.model_dump(exclude_none=True) for annotation in annotations]
    return {**draft.model_dump(exclude={"head_sha", *output}), "output": output}
