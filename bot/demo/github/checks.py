"""Check runs. They belong to a commit, not to a pull request."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.demo.github.accounts import DEFAULT_USER
from bot.demo.github.records import Json, RefusedError, atomic, invalid, new_id, now

if TYPE_CHECKING:
    from bot.demo.github.apps import App
    from bot.demo.github.repository import HostedRepository

_MOST_OF_ONE_NAME = 1000


@dataclass(eq=False)
class CheckRun:
    app: App = field(repr=False)
    name: str
    head_sha: str
    id: int = field(default_factory=new_id)
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = field(default=None, repr=False)
    text: str | None = field(default=None, repr=False)
    details_url: str | None = None
    external_id: str = ""
    annotations: list[Json] = field(default_factory=list, repr=False)
    started_at: str = field(default_factory=now)
    completed_at: str | None = None

    @property
    def passes(self) -> bool:
        """Whether it satisfies a required check."""
        return self.conclusion in ("success", "neutral", "skipped")

    def apply(self, fields: Json) -> None:
        """What is left out stays, and annotations are added to those that are there."""
        if fields.get("status") == "completed" and "conclusion" not in fields:
            raise invalid("conclusion is required when status is completed")
        given = fields | fields.get("output", {})
        self.annotations = [*self.annotations, *given.get("annotations", ())]
        for name in ("name", "title", "summary", "text", "details_url", "external_id", "conclusion"):
            setattr(self, name, given.get(name, getattr(self, name)))
        # Asked to reopen a run, GitHub answers 200 and leaves it completed, with its conclusion.
        self.status = "completed" if self.conclusion else fields.get("status", self.status)
        if "conclusion" in fields:
            self.completed_at = now()


class Checks:
    def __init__(self, repository: HostedRepository) -> None:
        self.by_id: dict[int, CheckRun] = {}
        self._repository = repository
        self._by_commit: dict[str, list[CheckRun]] = {}
        self._suite_ids: dict[tuple[int, str], int] = {}

    @atomic
    def on(self, sha: str) -> list[CheckRun]:
        """Every run on a commit, oldest first."""
        return list(self._by_commit.get(sha, ()))

    def latest(self, sha: str) -> dict[str, CheckRun]:
        return {run.name: run for run in self.on(sha)}

    @atomic
    def create(self, app: App, fields: Json) -> CheckRun:
        """`fields` is the body of the API's request."""
        run = CheckRun(app, fields["name"], fields["head_sha"])
        self.require_commit(run.head_sha)
        run.apply(fields)
        runs = self._by_commit.setdefault(run.head_sha, [])
        namesakes = [it for it in runs if (it.app, it.name) == (app, run.name)]
        if len(namesakes) >= _MOST_OF_ONE_NAME:
            runs.remove(self.by_id.pop(namesakes[0].id))
        runs.append(run)
        self.by_id[run.id] = run
        self._announce(run, "created", app.bot.login)
        if run.conclusion:
            self._announce(run, "completed", app.bot.login)
        return run

    @atomic
    def update(self, run: CheckRun, fields: Json) -> None:
        run.apply(fields)
        if "conclusion" in fields:
            self._announce(run, "completed", run.app.bot.login)

    @atomic
    def rerequest(self, sha: str, name: str | None = None, by: str = DEFAULT_USER) -> None:
        """Only tells the App. The runs stay as they are."""
        if name:
            self._announce(self.latest(sha)[name], "rerequested", by)
        else:
            for app in dict.fromkeys(run.app for run in self.on(sha)):
                self._announce_suite(app, sha, "rerequested", by)

    def request_suite(self, sha: str, by: str) -> None:
        for app in self._repository.github.apps.values():
            if (app.id, sha) not in self._suite_ids:
                self._announce_suite(app, sha, "requested", by)

    def require_commit(self, sha: str) -> None:
        if not self._repository.git.has_commit(sha):
            raise RefusedError(422, f"No commit found for SHA: {sha}")

    def json(self, run: CheckRun) -> Json:
        output = {"title": run.title, "summary": run.summary, "text": run.text}
        return {
            "id": run.id,
            "name": run.name,
            "head_sha": run.head_sha,
            "status": run.status,
            "conclusion": run.conclusion,
            "external_id": run.external_id,
            "details_url": run.details_url,
            "html_url": f"{self._repository.html_url}/runs/{run.id}",
            "started_at": run.started_at,
            "completed_at": run.completed_at,
            "output": output | {"annotations_count": len(run.annotations)},
            "app": run.app.json(),
            "check_suite": {"id": self._suite_id(run.app, run.head_sha)},
            "pull_requests": self._pulls(run.head_sha),
        }

    def _suite_id(self, app: App, sha: str) -> int:
        return self._suite_ids.setdefault((app.id, sha), new_id())

    def _pulls(self, sha: str) -> list[Json]:
        """Never a fork's."""
        pulls = (it for it in self._repository.pulls if it.head_sha == sha and it.state == "open")
        return [it.brief() for it in pulls if it.source is self._repository]

    def _suite_json(self, app: App, sha: str) -> Json:
        return {
            "id": self._suite_id(app, sha),
            "head_sha": sha,
            "head_branch": next((name for name, tip in self._repository.branches.items() if tip == sha), None),
            "app": app.json(),
            "pull_requests": self._pulls(sha),
        }

    def _announce(self, run: CheckRun, action: str, by: str) -> None:
        described = self.json(run) | {"check_suite": self._suite_json(run.app, run.head_sha)}
        self._repository.announce("check_run", by, {"action": action, "check_run": described}, only=run.app)

    def _announce_suite(self, app: App, sha: str, action: str, by: str) -> None:
        payload = {"action": action, "check_suite": self._suite_json(app, sha)}
        self._repository.announce("check_suite", by, payload, only=app)
