"""From the store to what people are shown, and the jobs that show it."""

from sqlmodel import Session, select

from bot.jobs.kinds import Job, JudgeGroup, Notify, Place, PublishChecks, PublishComments
from bot.jobs.queue import Ticket
from bot.report.review import Review
from bot.resources import Resources
from bot.store.ledger import Ledger
from bot.store.tables import MergeGroupRow, PullRow
from rules.sequence import Action


def review_of(ledger: Ledger, repository: str, resources: Resources) -> Review:
    pull = ledger.pull
    agent = pull.terms.agent
    site = resources.public_url
    return Review(
        repository=repository,
        number=pull.number,
        head=pull.head,
        branch=pull.branch,
        author=pull.author,
        draft=pull.draft,
        standing=ledger.standing,
        waiting=pull.waiting,
        mention=agent.mention if agent else None,
        page_url=f"{site}/{repository}/pull/{pull.number}" if site else None,
        observe=pull.terms.observe,
        seen=pull.terms.seen,
    )


def show(resources: Resources, session: Session, place: Place, pull: PullRow, delivery: str | None = None) -> None:
    """Enqueues, with the session's transaction, whatever makes the outside match a pull request that changed."""
    if not (jobs := showing(place, pull)):
        return
    if resources.settings.notify_url and pull.next_action != Action.RUN:
        jobs.append(Notify(place, pull.number))
    jobs += [JudgeGroup(place, each.head, each.ref, each.base_ref) for each in active_groups(session, place)]
    for job in jobs:
        resources.queue.add(session, Ticket(job, delivery=delivery))


def showing(place: Place, pull: PullRow) -> list[Job]:
    """The jobs for what GitHub does not show yet."""
    shown: dict[Job, int] = {
        PublishChecks(place, pull.head): pull.checks_revision,
        PublishComments(place, pull.number): pull.comments_revision,
    }
    return [job for job, revision in shown.items() if revision != pull.revision]


def active_groups(session: Session, place: Place) -> list[MergeGroupRow]:
    query = select(MergeGroupRow).where(MergeGroupRow.repository_id == place.repository_id, MergeGroupRow.active)
    return list(session.exec(query))
