"""Pull requests."""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING

from bot.demo.github.accounts import Account
from bot.demo.github.checks import CheckRun
from bot.demo.github.issues import Issue
from bot.demo.github.merge_queue import MergeGroup
from bot.demo.github.records import Json, atomic, invalid, now
from bot.demo.github.workflows import Artifacts, WorkflowRun

if TYPE_CHECKING:
    from bot.demo.github.git import Files
    from bot.demo.github.repository import HostedRepository


class Pull(Issue):
    event = "pull_request"
    key = "pull_request"
    permission = "pull_requests"
    page = "pull"
    head_sha: str
    base_sha: str

    def __init__(
        self,
        repository: HostedRepository,
        title: str,
        body: str | None,
        author: Account,
        *,
        source: HostedRepository,
        branch: str,
        base: str,
        draft: bool,
    ) -> None:
        super().__init__(repository, title, body, author)
        self.source: HostedRepository | None = source
        self.head_owner = source.owner
        self.branch = branch
        self.base = base
        self.draft = draft
        self.merged_at: str | None = None
        self._stale = ("", 0.0)
        self._take_head(source.branches[branch])

    def push(self, files: Files, message: str = "feat: change something", *, force: bool = False) -> str:
        """The author adds a commit. A forced push starts again from the base's tip."""
        assert self.source, "the fork is deleted"
        parent = self.base if force else None
        return self.source.push(self.branch, files, message, force=force, author=self.author.login, parent=parent)

    @atomic
    def edit(
        self, *, title: str | None = None, body: str | None = None, by: str | None = None, base: str | None = None
    ) -> None:
        if base and base not in self.repository.branches:
            raise invalid(f"Proposed base branch '{base}' was not found")
        changes = self._rewrite(title, body)
        if base and base != self.base:
            changes["base"] = {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}
            self.base, self.base_sha = base, self.repository.branches[base]
        if changes:
            self.announce("edited", by, changes=changes)

    @atomic
    def reopen(self, *, by: str | None = None) -> None:
        if self.merged_at or not self.source or self.branch not in self.source.branches:
            raise invalid("state cannot be changed. The pull request is merged, or its branch has been deleted.")
        self._take_head(self.source.branches[self.branch])
        super().reopen(by=by)

    @atomic
    def ready(self, *, by: str | None = None) -> None:
        self.draft = False
        self.announce("ready_for_review", by)

    @atomic
    def convert_to_draft(self, *, by: str | None = None) -> None:
        self.draft = True
        self.announce("converted_to_draft", by)

    @atomic
    def merge(self, *, squash: bool = False, by: str | None = None) -> str:
        sha = self.merged_onto(self.repository.branches[self.base], squash=squash)
        self.repository.set_branch(self.base, sha, by=by or self.author.login)
        self.merged_at = now()
        self.close(by=by)
        return sha

    @atomic
    def enqueue(self, *, squash: bool = False) -> MergeGroup:
        """Joins the merge queue, behind those that are in it."""
        return MergeGroup(self, squash=squash)

    def checks(self) -> dict[str, CheckRun]:
        """The run of each name that decides, on the head."""
        return self.repository.checks.latest(self.head_sha)

    def rerun(self, name: str | None = None, *, by: str | None = None) -> None:
        """The Re-run button of one check, or with no name of them all."""
        self.repository.checks.rerequest(self.head_sha, name, by or self.author.login)

    @atomic
    def run_workflow(
        self,
        name: str = "CI",
        *,
        path: str = ".github/workflows/ci.yml",
        event: str = "pull_request",
        conclusion: str | None = "success",
        artifacts: Artifacts | None = None,
    ) -> WorkflowRun:
        """With no conclusion it stays in progress."""
        run = WorkflowRun(self.repository, self.head_sha, self.branch, name=name, path=path, event=event)
        if conclusion:
            run.finish(conclusion, artifacts)
        return run

    def serve_stale_head(self, seconds: float = math.inf) -> None:
        """For that long the API shows the present head, whatever is pushed; git and webhooks do not. 0 ends it."""
        self._stale = (self.head_sha, time.monotonic() + seconds)

    def follow(self, sha: str | None, by: str) -> None:
        """Its branch has moved, or is gone."""
        if sha is None:
            self.close(by=by)
        else:
            before = self.head_sha
            self._take_head(sha)
            self.announce("synchronize", by, before=before, after=sha)

    def merged_onto(self, base_sha: str, *, squash: bool) -> str:
        merge = f"Merge pull request #{self.number} from {self.head_owner.login}/{self.branch}\n\n{self.title}"
        message = f"{self.title} (#{self.number})" if squash else merge
        return self.repository.git.merge(base_sha, self.head_sha, message, squash=squash)

    def announce(self, action: str, by: str | None, **fields: object) -> None:
        super().announce(action, by, number=self.number, **fields)

    def json(self) -> Json:
        return self._listed_json(self.head_sha) | {"merged": self.merged_at is not None, "mergeable": None}

    def api_json(self, *, listed: bool = False) -> Json:
        stale_sha, until = self._stale
        shown = self._listed_json(stale_sha if time.monotonic() < until else self.head_sha)
        return shown if listed else self.json() | shown

    def issue_json(self) -> Json:
        links = {"url": self._api_url, "html_url": self.html_url, "merged_at": self.merged_at}
        return super().issue_json() | {"pull_request": links, "draft": self.draft}

    def brief(self) -> Json:
        """As a check run or a workflow run lists it."""
        repository = {"id": self.repository.id, "name": self.repository.name, "url": self.repository.api_url}
        return {
            "id": self.id,
            "number": self.number,
            "url": self._api_url,
            "head": {"ref": self.branch, "sha": self.head_sha, "repo": repository},
            "base": {"ref": self.base, "sha": self.base_sha, "repo": repository},
        }

    @property
    def _api_url(self) -> str:
        return f"{self.repository.api_url}/pulls/{self.number}"

    def _listed_json(self, head_sha: str) -> Json:
        return self._shared_json() | {
            "url": self._api_url,
            "draft": self.draft,
            "merged_at": self.merged_at,
            "head": _end(self.head_owner, self.branch, head_sha, self.source),
            "base": _end(self.repository.owner, self.base, self.base_sha, self.repository),
        }

    def _take_head(self, sha: str) -> None:
        assert self.source
        self.repository.git.point(f"refs/pull/{self.number}/head", sha, self.source.git)
        self.head_sha = sha
        self.base_sha = self.repository.branches[self.base]  # a snapshot: it does not follow the base


def _end(owner: Account, ref: str, sha: str, repository: HostedRepository | None) -> Json:
    repo = repository.json() if repository else None
    return {"label": f"{owner.login}:{ref}", "ref": ref, "sha": sha, "user": owner.json(), "repo": repo}
