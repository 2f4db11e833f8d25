"""An event that names a commit, not a pull request: the Re-run button, or a workflow's run."""

from contextlib import suppress

from bot.commands.command import RefusedError
from bot.commands.dispatch import authorise, carry_out
from bot.commands.recheck import RECHECK
from bot.jobs.kinds import Judge, JudgeCommit, JudgeGroup
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.reviews import active_groups
from bot.resources import Resources
from bot.store.ledger import open_pulls


def judge_commit(resources: Resources, job: JudgeCommit, ticket: Ticket) -> None:
    # GitHub lists no pull request in such an event for a fork, so the store is asked.
    with resources.database.read() as session:
        pulls = open_pulls(session, job.place.repository_id, job.head)
        groups = [each for each in active_groups(session, job.place) if each.head == job.head]
    jobs: list[Judge | JudgeGroup] = [JudgeGroup(job.place, each.head, each.ref, each.base_ref) for each in groups]
    if job.rerun_by is None:
        jobs += [Judge(job.place, pull.number) for pull in pulls if pull.terms.uses_actions]
    elif pulls:
        hosted = Hosted.at(resources, job.place)
        permission = hosted.client.permission(job.rerun_by)
        for pull in pulls:
            with suppress(RefusedError):
                authorise(RECHECK, job.rerun_by, pull.author, permission)
                carry_out(hosted, pull.number, RECHECK, "", job.rerun_by, cause=f"delivery:{job.cause}:{pull.id}")
    if jobs:
        resources.queue.put(*(Ticket(each, delivery=ticket.delivery) for each in jobs))
