"""Workflow runs and artifacts."""

from flask import Blueprint, Response, request

from bot.demo.github.records import RefusedError, found
from bot.demo.github.routes.call import caller, github, page, repository_for
from bot.demo.github.routes.codes import Codes
from bot.demo.github.workflows import Artifact, WorkflowRun

routes = Blueprint("actions", __name__)
storage = Blueprint("storage", __name__)

_SIGNATURES = Codes[Artifact]("artifact_signatures", seconds=60)


@routes.get("/actions/runs")
def list_runs() -> Response:
    runs = reversed(repository_for("actions").workflow_runs.values())
    chosen = [run for run in runs if request.args.get("head_sha") in (None, run.head_sha)]
    return page(chosen, WorkflowRun.json, "workflow_runs")


@routes.get("/actions/runs/<int:run_id>/artifacts")
def list_artifacts(run_id: int) -> Response:
    run = found(repository_for("actions").workflow_runs.get(run_id))
    return page(run.artifacts[::-1], Artifact.json, "artifacts")


@routes.get("/actions/artifacts/<int:artifact_id>/zip")
def locate_artifact(artifact_id: int) -> Response:
    runs = repository_for("actions").workflow_runs.values()
    caller()  # even on a public repository
    artifact = found(next((it for run in runs for it in run.artifacts if it.id == artifact_id), None))
    if artifact.expired:
        raise RefusedError(410, "Artifact has expired")
    signature = _SIGNATURES.issue(artifact)
    # The same server under another name, as GitHub's storage is on another host.
    return Response(status=302, headers={"Location": f"http://localhost:{github().server.port}/blobs?sig={signature}"})


@storage.get("/blobs")
def download_artifact() -> Response:
    artifact = _SIGNATURES.look_up(request.args.get("sig", ""))
    if not artifact or "Authorization" in request.headers:
        raise RefusedError(403, "Server failed to authenticate the request.")
    return Response(artifact.archive, mimetype="application/zip")
