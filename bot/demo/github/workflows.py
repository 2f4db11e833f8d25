"""Runs of GitHub Actions, and their artifacts. Nothing is run: the driver says how each one ends."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import TYPE_CHECKING

from bot.demo.github.records import Json, atomic, new_id, now

if TYPE_CHECKING:
    from bot.demo.github.repository import HostedRepository

Artifacts = Mapping[str, Mapping[str, str | bytes] | bytes]
"""Each artifact's files, or the bytes of its archive."""


@dataclass(eq=False)
class Artifact:
    name: str
    archive: bytes = field(repr=False)
    id: int = field(default_factory=new_id)
    expired: bool = False
    created_at: str = field(default_factory=now)

    def json(self) -> Json:
        size = len(self.archive)
        return {
            "id": self.id,
            "name": self.name,
            "size_in_bytes": size,
            "expired": self.expired,
            "created_at": self.created_at,
        }


class WorkflowRun:
    def __init__(
        self, repository: HostedRepository, head_sha: str, branch: str, *, name: str, path: str, event: str
    ) -> None:
        self.repository = repository
        self.id = new_id()
        self.head_sha = head_sha
        self.branch = branch
        self.name = name
        self.path = path
        self.event = event
        self.attempt = 1
        self.conclusion: str | None = None
        self.started_at = now()
        self.artifacts: list[Artifact] = []
        repository.workflow_runs[self.id] = self
        self._announce("requested")

    @atomic
    def finish(self, conclusion: str = "success", artifacts: Artifacts | None = None) -> None:
        self.artifacts += [Artifact(name, _zip(files)) for name, files in (artifacts or {}).items()]
        self.conclusion = conclusion
        self._announce("completed")

    @atomic
    def rerun(self, *, failed_jobs_only: bool = False) -> None:
        """Starts another attempt under the same id. If only the failed jobs run, earlier artifacts stay listed."""
        self.attempt += 1
        self.conclusion, self.started_at = None, now()
        if not failed_jobs_only:
            self.artifacts = []
        self._announce("in_progress")

    def json(self) -> Json:
        pulls = (it for it in self.repository.pulls if it.state == "open" and it.source is self.repository)
        return {
            "id": self.id,
            "run_attempt": self.attempt,
            "name": self.name,
            "path": self.path,
            "event": self.event,
            "head_sha": self.head_sha,
            "head_branch": self.branch,
            "status": "completed" if self.conclusion else "in_progress",
            "conclusion": self.conclusion,
            "run_started_at": self.started_at,
            "html_url": f"{self.repository.html_url}/actions/runs/{self.id}",
            "pull_requests": [it.brief() for it in pulls if it.branch == self.branch or it.head_sha == self.head_sha],
        }

    def _announce(self, action: str) -> None:
        payload = {"action": action, "workflow_run": self.json(), "workflow": {"name": self.name, "path": self.path}}
        self.repository.announce("workflow_run", "github-actions[bot]", payload)


def _zip(files: Mapping[str, str | bytes] | bytes) -> bytes:
    if isinstance(files, bytes):
        return files
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()
