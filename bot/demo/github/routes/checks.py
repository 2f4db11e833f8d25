"""Check runs, with the limits that GitHub puts on them."""

from typing import Annotated, Literal, Self

from flask import Blueprint, Response, request
from pydantic import AfterValidator, Field, model_validator

from bot.demo.github.apps import App
from bot.demo.github.records import Json, RefusedError, found
from bot.demo.github.routes.call import Body, body, caller, page, repository_for

routes = Blueprint("checks", __name__)


def _fits(text: str) -> str:
    # Documented in characters, but enforced in bytes.
    if len(text.encode()) > 65_535:
        raise ValueError("exceeds a maximum bytesize of 65535")
    return text


LongText = Annotated[str, AfterValidator(_fits)]
Conclusion = Literal["success", "failure", "neutral", "skipped", "cancelled", "timed_out", "action_required"]


class Annotation(Body):
    path: str = Field(min_length=1)
    start_line: int = Field(ge=1)
    end_line: int = Field(ge=1)
    start_column: int | None = None
    end_column: int | None = None
    annotation_level: Literal["notice", "warning", "failure"]
    message: LongText = Field(min_length=1)
    title: str = Field(default="", max_length=255)
    raw_details: LongText = ""

    @model_validator(mode="after")
    def _is_a_place(self) -> Self:
        if self.end_line < self.start_line:
            raise ValueError("end_line must not be before start_line")
        if self.end_line != self.start_line and (self.start_column or self.end_column):
            raise ValueError("columns are for annotations on one line")
        return self


class Output(Body):
    title: str
    summary: LongText
    text: LongText = ""
    annotations: list[Annotation] = Field(default=[], max_length=50)


class Action(Body):
    label: str = Field(max_length=20)
    description: str = Field(max_length=40)
    identifier: str = Field(max_length=20)


class RunEdit(Body):
    """Only what was sent is used; the defaults just mark a field as one that may be left out, though not null."""

    name: str = ""
    status: Literal["queued", "in_progress", "completed"] = "queued"
    conclusion: Conclusion = "failure"
    details_url: str = Field(default="", pattern="^https?://")
    external_id: str = ""
    output: Output = Output(title="", summary="")
    actions: list[Action] = Field(default=[], max_length=3)


class NewRun(RunEdit):
    name: str = Field(min_length=1)
    head_sha: str


@routes.post("/check-runs")
def create_run() -> tuple[Json, int]:
    checks = repository_for("checks", "write").checks
    return checks.json(checks.create(_writer(), body(NewRun).model_dump(exclude_unset=True))), 201


@routes.patch("/check-runs/<int:run_id>")
def update_run(run_id: int) -> Json:
    checks = repository_for("checks", "write").checks
    run = found(checks.by_id.get(run_id))
    if run.app is not _writer():
        raise RefusedError(403, "A check run can only be modified by the GitHub App that created it.")
    checks.update(run, body(RunEdit).model_dump(exclude_unset=True))
    return checks.json(run)


@routes.get("/commits/<path:ref>/check-runs")
def list_runs(ref: str) -> Response:
    repository, wanted = repository_for("checks"), request.args
    sha = repository.branches.get(ref, ref)
    repository.checks.require_commit(sha)
    runs = [
        run
        for run in repository.checks.on(sha)
        if wanted.get("check_name") in (None, run.name) and wanted.get("app_id") in (None, str(run.app.id))
    ]
    if wanted.get("filter") != "all":
        runs = list({(run.app, run.name): run for run in runs}.values())
    return page(sorted(runs, key=lambda run: -run.id), repository.checks.json, "check_runs")


def _writer() -> App:
    if app := caller().app:
        return app
    raise RefusedError(403, "You must authenticate via a GitHub App.")
