"""Finds what no delivery announced. GitHub never resends a failed one, and `serve --poll` gets none at all."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache

from sqlmodel import col, select, update

from bot.commands.parse import commands_in
from bot.github.errors import InstallationGoneError
from bot.github.models import Installation, Pull
from bot.jobs.judge_group import base_of
from bot.jobs.kinds import CatchUp, Job, Judge, JudgeGroup, JudgeIssue, Obey, Survey, commands_digest
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted, is_served, place_of
from bot.jobs.reviews import active_groups, showing
from bot.report.review import seen
from bot.resources import Resources
from bot.store.ledger import open_pulls
from bot.store.repositories import remember, retire
from bot.store.tables import PullRow, RepositoryRow
from rules.sequence import Action
from rules.verdict import digest

_STALE_SECONDS = 6 * 3600
"""Every open pull request is read again this often, for what leaves no other trace, such as a deleted issue."""
_ERRED_SECONDS = 3600
_STUCK_SECONDS = 600
_OVERLAP_SECONDS = 60
"""GitHub's clock is not ours."""


def survey(resources: Resources, job: Survey, ticket: Ticket) -> None:
    if job.installation_id is None:
        with resources.database.read() as session:
            known = set(session.exec(select(RepositoryRow.installation_id).where(RepositoryRow.active).distinct()))
        listed = {installation.id for installation in resources.github.installations()}
        resources.queue.put(*(Ticket(Survey(each)) for each in sorted(known | listed)))
        return
    installation: Installation | None
    try:
        installation = resources.github.installation(job.installation_id)
    except InstallationGoneError:
        installation = None
    served = installation and is_served(resources, installation)
    repositories = resources.github.repositories(job.installation_id) if served else ()
    with resources.database.write() as session:
        retire(session, job.installation_id, but_for=[each.id for each in repositories])
        for details in repositories:
            if (row := remember(session, job.installation_id, details)).active:
                resources.queue.add(session, Ticket(CatchUp(place_of(row)), delivery=ticket.delivery))


def catch_up(resources: Resources, job: CatchUp, ticket: Ticket) -> None:
    with resources.database.read() as session:
        if job.base_ref and all(job.base_ref != each.base_ref for each in open_pulls(session, job.place.repository_id)):
            return
    hosted, began = Hosted.at(resources, job.place), time.time()
    with resources.database.read() as session:
        since = datetime.fromtimestamp(session.get_one(RepositoryRow, job.place.repository_id).caught_up_at, UTC)
    live = {pull.number: pull for pull in hosted.client.open_pulls()}
    with resources.database.read() as session:
        unshown = [
            each for pull in open_pulls(session, job.place.repository_id) for each in showing(hosted.place, pull)
        ]
    # Enqueued at once, so that a later call that fails holds none of them up.
    if missed := resources.queue.not_yet_queued([*_pulls(hosted, live), *unshown]):
        resources.queue.put(*(Ticket(each, delivery=ticket.delivery) for each in missed))
    news = [*_issues(hosted, since), *_commands(hosted, since, live), *((each, None) for each in _groups(hosted, live))]
    with resources.database.write() as session:
        for each, once in news:
            resources.queue.add(session, Ticket(each, delivery=ticket.delivery), once=once)
        this = col(RepositoryRow.id) == job.place.repository_id
        caught_up_at = max(since.timestamp(), began - _OVERLAP_SECONDS)
        session.exec(update(RepositoryRow).where(this).values(caught_up_at=caught_up_at))


def _pulls(hosted: Hosted, live: dict[int, Pull]) -> Iterator[Judge]:
    with hosted.resources.database.read() as session:
        stored = {pull.number: pull for pull in open_pulls(session, hosted.place.repository_id)}

    @cache
    def base(ref: str) -> tuple[str, str]:
        (tip,) = hosted.fetch(f"refs/heads/{ref}")
        policy = hosted.policy_at(tip)
        return tip, policy.digest if policy else ""

    @cache
    def base_fits(ref: str, policy: str, merge_base: str) -> bool:
        tip, digest_now = base(ref)
        return policy == digest_now and hosted.mirror.is_ancestor(merge_base, tip)

    now = time.time()
    for number in sorted(live.keys() | stored.keys()):
        pull, row = live.get(number), stored.get(number)
        if pull is None or row is None or row.terms.seen != seen(pull):
            yield Judge(hosted.place, number, pull.head.sha if pull else None, now)
        elif _is_due(row, now) or not base_fits(pull.base.ref, row.terms.policy, row.terms.merge_base):
            yield Judge(hosted.place, number, pull.head.sha, now)


def _is_due(row: PullRow, now: float) -> bool:
    if row.terms.uses_actions and row.next_action != Action.BLOCKED:
        return True  # a re-run leaves no trace in the list of pull requests
    if row.next_action != Action.RUN or row.needs_person:
        return now - row.judged_at > _STALE_SECONDS
    return now - row.judged_at > (_ERRED_SECONDS if row.glance and row.glance.erred else _STUCK_SECONDS)


def _issues(hosted: Hosted, since: datetime) -> Iterator[tuple[Job, str]]:
    for issue in hosted.client.issues_since(since):
        if not issue.is_pull:
            state = digest(issue.title, issue.body, issue.state, issue.updated_at.timestamp())
            yield JudgeIssue(hosted.place, issue.number), f"issue:{hosted.place.repository_id}:{issue.number}:{state}"


def _commands(hosted: Hosted, since: datetime, live: dict[int, Pull]) -> Iterator[tuple[Job, str]]:
    for comment in hosted.client.comments_since(since) if live else ():
        is_new = comment.created_at == comment.updated_at and comment.issue_number in live
        if is_new and (commands := commands_in(comment.body)):
            yield (
                Obey(hosted.place, comment.issue_number, comment.id, commands_digest(commands)),
                f"comment:{comment.id}",
            )


def _groups(hosted: Hosted, live: dict[int, Pull]) -> Iterator[JudgeGroup]:
    with hosted.resources.database.read() as session:
        known = active_groups(session, hosted.place)
    yield from (JudgeGroup(hosted.place, each.head, each.ref, each.base_ref) for each in known)
    for ref, head in hosted.fetch_queue().items() if live else ():
        if (base_ref := base_of(ref)) and head not in {each.head for each in known}:
            yield JudgeGroup(hosted.place, head, ref, base_ref)
