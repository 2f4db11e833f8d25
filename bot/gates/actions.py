"""`qa.source: actions`: prgate runs nothing, and takes its evidence from a workflow."""

from dataclasses import replace
from http import HTTPStatus
from pathlib import PurePosixPath

from bot.gates.suites import Evidence
from bot.github.errors import GitHubError, InstallationGoneError, RateLimitedError
from bot.github.models import Artifact, WorkflowRun
from bot.github.repository import RepositoryClient
from rules.globs import matches
from rules.qa.findings import finding
from rules.qa.run import SuiteResults, SuiteRun
from rules.qa.suite_policy import Suite, SuitesSection
from rules.verdict import Finding, Gate, Mask, Severity, Verdict, Waiting
from scanners.git.change import Change
from scanners.suite.artifacts import read_artifacts
from scanners.suite.masking import fit_to_store

_WORKFLOW_FILES = (".github/workflows", ".github/actions")
# The events that test the commit's own code, best last. `pull_request_target` tests the base, and a run that was
# started by hand can be told to test less.
_HEAD_EVENTS = ("push", "merge_group", "pull_request")
_BASE_EVENTS = ("merge_group", "schedule", "push")
_EXIT_CODES = {"success": 0, "failure": 1, "timed_out": 1}
"""The conclusions that say something about the code."""


def find_run(client: RepositoryClient, head: str, qa: SuitesSection) -> WorkflowRun | None:
    return _latest(client, head, qa, _HEAD_EVENTS)


def gather_from_actions(
    client: RepositoryClient,
    change: Change,
    qa: SuitesSection,
    run: WorkflowRun | None,
    *,
    waited_seconds: float,
    mask: Mask,
) -> Evidence | Waiting | Verdict:
    """A verdict only where QA cannot judge."""
    workflow, may_wait = f"workflow `{qa.workflow}`", waited_seconds < qa.wait_minutes * 60
    if run is None:
        if may_wait:
            return Waiting(f"Waiting for the {workflow} to start.")
        return _error(
            f"The {workflow} did not start on {change.head[:7]} within {qa.wait_minutes} minutes. Check that "
            "`qa.workflow` names it, that it runs on every pull request, and that this one has no merge conflict."
        )
    if "action_required" in (run.status, run.conclusion):
        return Waiting(f"The {workflow} waits for a maintainer's approval: {run.html_url}", needs_person=True)
    if run.status != "completed":
        return Waiting(f"Waiting for the {workflow}: {run.html_url}")
    if run.conclusion not in _EXIT_CODES:
        return _error(f"The {workflow} ended as `{run.conclusion}`, which proves nothing. Re-run it: {run.html_url}")
    try:
        evidence = _compared(client, change, qa, run, may_wait, mask) if qa.artifacts else _concluded(change, qa, run)
    except (RateLimitedError, InstallationGoneError):
        raise  # the job knows what to do about these
    except GitHubError as error:
        cure = "" if error.transient else " Check that the App may read Actions, and re-run the workflow."
        return _error(f"The artifacts of the {workflow} could not be read: {error}.{cure}", retry=error.transient)
    if isinstance(evidence, Waiting):
        return evidence
    return replace(evidence, findings=(*evidence.findings, *_workflow_edits(change)))


def _error(message: str, retry: bool = False) -> Verdict:
    return Verdict(Gate.QA, error=message, retry=retry)


def _latest(client: RepositoryClient, commit: str, qa: SuitesSection, events: tuple[str, ...]) -> WorkflowRun | None:
    runs = [run for run in client.workflow_runs(commit) if run.head_sha == commit and run.event in events]
    wanted = (qa.workflow or "").removeprefix("./").casefold()
    by_file = [run for run in runs if wanted in (run.path.casefold(), PurePosixPath(run.path).name.casefold())]
    # Any workflow can name itself `ci.yml`.
    by_name = [run for run in runs if run.name.casefold() == wanted and not wanted.endswith((".yml", ".yaml"))]
    return max(
        by_file or by_name, key=lambda run: (run.conclusion != "skipped", events.index(run.event), run.id), default=None
    )


def _concluded(change: Change, qa: SuitesSection, run: WorkflowRun) -> Evidence:
    remark = (
        f"The workflow `{qa.workflow}` ended as `{run.conclusion}`. The policy names no `qa.artifacts`, so which "
        "tests ran, and whether any was skipped or dropped, went unchecked."
    )
    if run.conclusion == "success":
        return Evidence((), remarks=(remark,))
    message, fix = f"The workflow `{qa.workflow}` failed.", f"Read its log and fix the cause: {run.html_url}"
    failed = finding("workflow-failed", Severity.BLOCK, message, fix, accepted=[change.patch_id], path=run.path)
    return Evidence((), (failed,), (remark,))


def _compared(
    client: RepositoryClient, change: Change, qa: SuitesSection, run: WorkflowRun, may_wait: bool, mask: Mask
) -> Evidence | Waiting:
    tested = _tested_base(change, run)
    base_run, base = _latest(client, tested, qa, _BASE_EVENTS), None
    if base_run and base_run.status != "completed" and may_wait:
        return Waiting(f"Waiting for the workflow `{qa.workflow}` on the base: {base_run.html_url}")
    head = fit_to_store(_facts(client, change, qa, run), mask)
    if base_run and base_run.conclusion in _EXIT_CODES:
        try:
            base = fit_to_store(_facts(client, change, qa, base_run), mask)
        except GitHubError as error:
            if error.status != HTTPStatus.GONE:
                raise
    remarks = [f"The results are those of {run.html_url}, which was tested against {tested[:7]}."]
    if base is None:
        remarks.append(f"No artifacts were found for {tested[:7]}. Run `{qa.workflow}` on pushes to the base too.")
    return Evidence((SuiteResults(Suite(), head, base),), remarks=tuple(remarks))


def _tested_base(change: Change, run: WorkflowRun) -> str:
    """On `pull_request`, Actions tests a merge into the base's tip of that moment, and does not say which that was."""
    if run.event != "pull_request":
        return change.merge_base
    until = [f"--until={run.started_at.isoformat()}"] if run.started_at else []
    since_fork = change.repository.line("rev-list", "--first-parent", *until, change.base, f"^{change.merge_base}")
    tips = [*since_fork.split(), change.merge_base]
    # GitHub notes the base's tip at each push to a pull request, but lists no pull request for a fork.
    return next((pull.base_sha for pull in run.pull_requests if pull.base_sha in tips), tips[0])


def _facts(client: RepositoryClient, change: Change, qa: SuitesSection, run: WorkflowRun) -> SuiteRun:
    # A re-run of the failed jobs lists their old artifacts beside the new ones.
    latest = {each.name: each for each in sorted(client.artifacts(run.id), key=lambda each: each.id)}
    chosen = {glob: [each for name, each in latest.items() if matches(name, [glob])] for glob in qa.artifacts}
    if absent := [glob for glob, artifacts in chosen.items() if not artifacts]:
        read = SuiteRun(report="missing", report_detail=f"the workflow uploaded no artifact named {absent[0]}")
    else:
        wanted = {each.name: each for artifacts in chosen.values() for each in artifacts}
        committed = {blob.oid for blob in change.repository.tree(run.head_sha)}
        read = read_artifacts(((name, _download(client, each)) for name, each in wanted.items()), committed)
    return replace(read, exit_code=_EXIT_CODES[run.conclusion or ""], log=f"The log is at {run.html_url}")


def _download(client: RepositoryClient, artifact: Artifact) -> bytes:
    if artifact.expired:
        raise GitHubError(HTTPStatus.GONE, f"`{artifact.name}` has expired")
    return client.download_artifact(artifact.id)


def _workflow_edits(change: Change) -> list[Finding]:
    """Actions runs the pull request's own version of these, so they could report anything."""
    return [
        finding(
            "workflow-changed",
            Severity.SIGNOFF,
            f"The change edits `{file.path}`, and the workflows decide which tests run.",
            "A maintainer checks that the workflows still run every test, and waives this.",
            accepted=[
                f"{side} {blob.path} {blob.oid}" for side, blob in (("old", file.old), ("new", file.new)) if blob
            ],
            path=file.path,
        )
        for file in change.files
        if any(matches(path, _WORKFLOW_FILES) for path in file.paths)
    ]
