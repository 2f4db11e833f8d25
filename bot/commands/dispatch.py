"""The list of commands, and the one way that any is carried out: from a comment, the Re-run button or a page."""

import difflib

from bot.commands.command import Command, RefusedError, Request
from bot.commands.help import HELP
from bot.commands.ok_to_test import OK_TO_TEST
from bot.commands.recheck import RECHECK
from bot.commands.retitle import RETITLE
from bot.commands.status import STATUS
from bot.commands.unblock import UNBLOCK
from bot.commands.waive import WAIVE
from bot.github.models import Permission
from bot.jobs.kinds import Judge
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.reviews import review_of, show
from bot.store.ledger import Ledger
from bot.store.tables import PullRow
from rules.change import Description
from rules.policy.model import is_among
from rules.verdict import Mask, masked
from scanners.git.change import Change
from scanners.git.repository import GitError

COMMANDS = {each.name: each for each in (HELP, STATUS, RECHECK, RETITLE, WAIVE, UNBLOCK, OK_TO_TEST)}


def command_named(name: str) -> Command:
    if name not in COMMANDS:
        nearest = difflib.get_close_matches(name, COMMANDS, n=1)
        hint = f"Did you mean `/gate {nearest[0]}`?" if nearest else "`/gate help` lists them."
        raise RefusedError(f"That is not a command. {hint}")
    return COMMANDS[name]


def authorise(
    command: Command, by: str, author: str, permission: Permission, *, is_bot: bool = False, signed_in: bool = False
) -> None:
    """An agent may hold its author's token, but not the browser of an admin who has `signed_in` to the page."""
    is_author, may_write = is_among(by, (author,)), permission in ("admin", "write")
    if not command.needs_reviewer:
        if not (is_author or may_write):
            raise RefusedError(f"`{command.name}` is for the author and for people with write permission.")
    elif is_bot or not may_write:
        raise RefusedError(f"`{command.name}` needs a person with write permission.")
    elif is_author and not (signed_in and permission == "admin"):
        own_way = " As an admin, you can use the button on prgate's page for it." if permission == "admin" else ""
        raise RefusedError(f"`{command.name}` needs someone other than the author.{own_way}")


def carry_out(
    hosted: Hosted,
    number: int,
    command: Command,
    arguments: str,
    by: str,
    *,
    cause: str | None = None,
    written_at: float | None = None,
) -> str | None:
    """Runs a command that `authorise` has let through, and returns its reply if it has one.

    `cause` makes a repeat harmless. `written_at` is on GitHub's clock.
    """
    resources, place = hosted.resources, hosted.place
    with resources.database.read() as session:
        ledger = Ledger.find(session, place.repository_id, number)
    if ledger and cause and ledger.has(cause):
        return None
    if ledger is None or (ledger.pull.state != "open" and command not in (HELP, STATUS)):
        raise RefusedError("This pull request is not open.")
    predates_head = written_at is not None and written_at < ledger.pull.head_since
    review = review_of(ledger, place.name, resources)
    result = command.run(Request(review, by, arguments.strip(), hosted.client, tuple(COMMANDS.values()), predates_head))
    if isinstance(result, str):
        return result
    event = masked(result, _mask(hosted, ledger.pull) if arguments.strip() else resources.secops.mask)
    with resources.database.write() as session:
        ledger = Ledger.locked(session, ledger.pull.id)
        ledger.append(event, cause)
        show(resources, session, place, ledger.pull)
        resources.queue.add(session, Ticket(Judge(place, number)))
    return None


def _mask(hosted: Hosted, pull: PullRow) -> Mask:
    """A reason may quote a password from the change, which only its value gives away."""
    try:
        ends = hosted.fetch(f"refs/heads/{pull.base_ref}", f"refs/pull/{pull.number}/head")
        return hosted.resources.secops.mask_for(Change.between(hosted.mirror.repository, *ends), Description())
    except GitError:  # a person's decision does not wait for git
        return hosted.resources.secops.mask
