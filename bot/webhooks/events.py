"""Which job each event asks for. An event is only a hint: the job reads what is true now."""

import time
from collections.abc import Callable
from typing import Any

from bot.commands.parse import commands_in
from bot.jobs.kinds import CatchUp, Judge, JudgeCommit, JudgeGroup, JudgeIssue, Obey, Single, Survey, commands_digest
from bot.webhooks import payloads
from rules.policy.model import POLICY_PATH

_PULL_STEPS = {"opened", "synchronize", "edited", "reopened", "closed", "ready_for_review", "converted_to_draft"}
_ISSUE_STEPS = {"opened", "edited", "reopened", "deleted", "transferred"}


def pull_changed(event: payloads.PullPayload, _: str) -> Single | None:
    return Judge(event.place, event.number, event.head, time.time()) if event.action in _PULL_STEPS else None


def issue_changed(event: payloads.IssuePayload, _: str) -> Single | None:
    return JudgeIssue(event.place, event.number) if event.action in _ISSUE_STEPS else None


def comment_written(event: payloads.CommentPayload, _: str) -> Single | None:
    if event.action != "created" or event.pull is None or not (commands := commands_in(event.body or "")):
        return None
    return Obey(event.place, event.number, event.comment_id, commands_digest(commands))


def rerun_pressed(event: payloads.RunPayload, delivery: str) -> Single | None:
    if event.action != "rerequested" or event.sender is None:
        return None
    return JudgeCommit(event.place, event.head, event.sender, delivery)


def workflow_moved(event: payloads.RunPayload, _: str) -> Single:
    return JudgeCommit(event.place, event.head)


def merge_group_changed(event: payloads.MergeGroupPayload, _: str) -> Single:
    return JudgeGroup(event.place, event.head, event.ref, event.base_ref.removeprefix("refs/heads/"))


def branch_pushed(event: payloads.PushPayload, _: str) -> Single | None:
    """A base that moves ahead changes nothing, unless its policy changes. One that is rewound changes the diffs."""
    edits_policy = any(POLICY_PATH in (*each.added, *each.modified, *each.removed) for each in event.commits)
    if edits_policy and event.repository_name.endswith("/.github"):
        return Survey(event.installation_id)
    return CatchUp(event.place, event.ref.removeprefix("refs/heads/")) if edits_policy or event.forced else None


def installation_changed(event: payloads.Payload, _: str) -> Single:
    return Survey(event.installation_id)


EVENTS: dict[str, tuple[type[payloads.Payload], Callable[[Any, str], Single | None]]] = {
    "pull_request": (payloads.PullPayload, pull_changed),
    "issues": (payloads.IssuePayload, issue_changed),
    "issue_comment": (payloads.CommentPayload, comment_written),
    "check_run": (payloads.RunPayload, rerun_pressed),
    "check_suite": (payloads.RunPayload, rerun_pressed),
    "workflow_run": (payloads.RunPayload, workflow_moved),
    "merge_group": (payloads.MergeGroupPayload, merge_group_changed),
    "push": (payloads.PushPayload, branch_pushed),
    "repository": (payloads.Payload, installation_changed),
    "installation": (payloads.Payload, installation_changed),
    "installation_repositories": (payloads.Payload, installation_changed),
}


def job_for(event: str, body: bytes, delivery: str) -> Single | None:
    """Raises pydantic's ValidationError for a malformed body."""
    if event not in EVENTS:
        payloads.AnyPayload.model_validate_json(body)
        return None
    model, handle = EVENTS[event]
    payload = model.model_validate_json(body)
    return None if payload.installation_id is None else handle(payload, delivery)
