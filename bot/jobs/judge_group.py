"""The merge queue: a group's commit passes only if its pull requests are green and the suite passes on its tree."""

import re
import time
from collections.abc import Mapping
from dataclasses import replace

from bot.gates.actions import find_run
from bot.gates.run import Gates
from bot.jobs.again import TooEarlyError
from bot.jobs.evidence import ServerEvidence, waiter_of
from bot.jobs.judge import QUIET_ATTEMPTS, answer_of
from bot.jobs.kinds import JudgeGroup, PublishChecks
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.resources import Resources
from bot.store import suites
from bot.store.ledger import Ledger
from bot.store.tables import MergeGroupRow
from rules.change import Description
from rules.merge_group import group_verdict, member_findings
from rules.policy.model import Policy
from rules.sequence import Action, Standing
from rules.verdict import Gate, Verdict, Waiting
from scanners.git.change import Change

_QUEUE_BRANCH = re.compile(r"refs/heads/gh-readonly-queue/(?P<base>.+)/pr-(?P<number>\d{1,9})-[0-9a-f]+")
_RETRY_PAUSES, _RETRIES = 15, 20


def base_of(queue_ref: str) -> str | None:
    return named["base"] if (named := _QUEUE_BRANCH.fullmatch(queue_ref)) else None


def judge_group(resources: Resources, job: JudgeGroup, ticket: Ticket) -> None:
    hosted = Hosted.at(resources, job.place)
    with resources.database.read() as session:
        stored = session.get(MergeGroupRow, (job.place.repository_id, job.head))
    group = stored or MergeGroupRow(
        repository_id=job.place.repository_id, head=job.head, ref=job.ref, base_ref=job.base_ref, created_at=time.time()
    )
    queue = hosted.fetch_queue()
    group.active = job.head in queue.values()
    if not group.active and stored is None and ticket.attempt < QUIET_ATTEMPTS:
        raise TooEarlyError("git does not have the merge group's branch")
    asked = _judge(hosted, job, group, queue) if group.active else set()
    with resources.database.write() as session:
        session.merge(group)
        suites.stop_waiting(session, waiter_of(job), but_for=asked if group.verdict is None else ())
        resources.queue.add(session, Ticket(PublishChecks(hosted.place, job.head), delivery=ticket.delivery))


def _judge(hosted: Hosted, job: JudgeGroup, group: MergeGroupRow, queue: Mapping[str, str]) -> set[str]:
    """Sets the group's verdict, and returns the suites that it asked for."""
    (base,) = hosted.fetch(f"refs/heads/{job.base_ref}")
    change = Change.between(hosted.mirror.repository, base, job.head)
    # Under an invalid policy only its repair can be green, and that was judged by the defaults.
    policy = hosted.policy_at(base) or Policy()
    group.observe = policy.mode == "observe"
    members = _members(hosted, change, queue)
    if not members:
        group.verdict = Verdict(Gate.QA, error=f"The branch {job.ref} does not say which pull requests it holds.")
        return set()
    if any(standing and standing.next_action is Action.RUN and not standing.erred for standing in members.values()):
        group.verdict = None
        return set()
    if findings := member_findings(members):
        group.verdict = Verdict(Gate.QA, findings)
        return set()
    # Business rules were settled on each pull request, with its issues and its model's matches.
    policy = policy.model_copy(update={"qa": policy.qa.model_copy(update={"rules": ()})})
    workflow = find_run(hosted.client, job.head, policy.qa) if policy.qa.source == "actions" else None
    evidence = ServerEvidence(hosted, change, policy.qa, job, workflow, began=group.created_at)
    answer = answer_of(hosted, Gate.QA, Gates(change, Description(), policy, hosted.resources.secops, evidence).judge)
    group.verdict = None if isinstance(answer, Waiting) else group_verdict(answer, members)
    pause = _RETRY_PAUSES * hosted.resources.settings.retry_seconds
    if group.verdict and group.verdict.retry and time.time() - group.created_at < _RETRIES * pause:
        # A failure throws the pull request out of the queue, so a fault that may pass is given some time.
        group.verdict, due = None, (time.time() // pause + 2) * pause
        again = Ticket(replace(job, woken=False))
        hosted.resources.queue.put(again, delay=due - time.time(), once=f"timer:{waiter_of(job)}:{due}")
        return set()
    return evidence.asked


def _members(hosted: Hosted, change: Change, queue: Mapping[str, str]) -> dict[int, Standing | None]:
    """A group holds its own pull request and those ahead of it. None stands for one whose head was never judged."""
    commits = {change.head, *(commit.sha for commit in change.commits)}
    named = (_QUEUE_BRANCH.fullmatch(ref) for ref, tip in queue.items() if tip in commits)
    members: dict[int, Standing | None] = {}
    for number in sorted({int(each["number"]) for each in named if each}):
        live = hosted.client.pull(number)
        with hosted.resources.database.read() as session:
            ledger = Ledger.find(session, hosted.place.repository_id, number)
        members[number] = ledger.standing if ledger and ledger.pull.head == live.head.sha else None
    return members
