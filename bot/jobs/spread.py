"""Puts deliveries' jobs on the queue."""

from bot.jobs.kinds import Spread
from bot.jobs.queue import Ticket
from bot.resources import Resources


def spread(resources: Resources, job: Spread, _: Ticket | None = None) -> None:
    """Each is enqueued under its delivery's id, so a duplicate adds nothing."""
    with resources.database.write() as session:
        # In one order, so that two machines given the same deliveries cannot deadlock.
        for delivery in sorted(job.deliveries):
            ticket = Ticket(job.deliveries[delivery], delivery=delivery)
            resources.queue.add(session, ticket, once=f"delivery:{delivery}")
