"""Carries out the slash commands in one new comment."""

import time
from collections.abc import Sequence

from sqlmodel import Session, col, func, select

from bot.commands.command import RefusedError
from bot.commands.dispatch import authorise, carry_out, command_named
from bot.commands.parse import Invocation, commands_in
from bot.github.errors import NotFoundError
from bot.github.models import Comment
from bot.jobs.judge import judge
from bot.jobs.kinds import Judge, Obey, commands_digest
from bot.jobs.queue import Ticket
from bot.jobs.repositories import Hosted
from bot.jobs.thread import Thread
from bot.report.comments import refusal_reply
from bot.resources import Resources
from bot.store.database import add_if_absent
from bot.store.ledger import Ledger
from bot.store.tables import CommandRow, PullRow
from rules.policy.model import is_among

MAX_COMMANDS = 20
"""In one comment."""
RATE = 10
"""Comments with commands from one person on one pull request within `RATE_SECONDS`; from a bot, for one commit."""
RATE_SECONDS = 600
_EDITED = "The comment was edited before prgate read it, so nothing was done. Write the command in a new comment."


def obey(resources: Resources, job: Obey, ticket: Ticket) -> None:
    with resources.database.read() as session:
        taken = session.get(CommandRow, job.comment_id)
    if taken and taken.done:
        return
    hosted = Hosted.at(resources, job.place)
    try:
        comment = hosted.client.comment(job.comment_id)
    except NotFoundError:
        return
    if comment.user.login == resources.github.identity().login:
        return
    pull = _pull(hosted, job.number, ticket)
    # Only a bot that is the author is heard, so two bots cannot keep each other talking.
    if pull is None or pull.terms.observe or (comment.user.is_bot and not is_among(comment.user.login, (pull.author,))):
        return
    with resources.database.write() as session:
        row = CommandRow(
            comment_id=comment.id, pull_id=pull.id, login=comment.user.login, head=pull.head, at=time.time()
        )
        add_if_absent(session, row)
        earlier = _earlier(session, taken or row, is_bot=comment.user.is_bot)
    if earlier <= RATE:
        _answer(hosted, pull, comment, job, over_rate=earlier == RATE)
    with resources.database.write() as session:
        session.get_one(CommandRow, comment.id).done = True


def _pull(hosted: Hosted, number: int, ticket: Ticket) -> PullRow | None:
    """A command may overtake the delivery that opened its pull request."""

    def stored() -> PullRow | None:
        with hosted.resources.database.read() as session:
            ledger = Ledger.find(session, hosted.place.repository_id, number)
        return ledger.pull if ledger else None

    if pull := stored():
        return pull
    judge(hosted.resources, Judge(hosted.place, number), ticket)
    return stored()


def _earlier(session: Session, row: CommandRow, *, is_bot: bool) -> int:
    """They count in the order that they were taken up, since deliveries come in any."""
    recent = col(CommandRow.at) > row.at - RATE_SECONDS
    return session.exec(
        select(func.count()).where(
            CommandRow.pull_id == row.pull_id,
            CommandRow.login == row.login,
            CommandRow.at < row.at,
            recent | (col(CommandRow.head) == row.head) if is_bot else recent,
        )
    ).one()


def _answer(hosted: Hosted, pull: PullRow, comment: Comment, job: Obey, *, over_rate: bool) -> None:
    commands = commands_in(comment.body)
    refusals: list[str] = []
    replies: list[str] = []
    if over_rate:
        wait = "Push a commit" if comment.user.is_bot else f"Wait {RATE_SECONDS // 60} minutes"
        refusals.append(f"That is more than {RATE} comments with commands. {wait}; until then they get no answer.")
    elif commands_digest(commands) != job.commands:
        refusals.append(_EDITED)
    elif len(commands) > MAX_COMMANDS:
        refusals.append(f"A comment may hold {MAX_COMMANDS} commands at most, so nothing was done.")
    else:
        refusals, replies = _run(hosted, pull, comment, commands)
    thread = Thread(hosted, pull.number)
    if refusals:
        thread.say_once(f"refusal:{comment.id}", refusal_reply(" ".join(dict.fromkeys(refusals))))
    for index, reply in enumerate(dict.fromkeys(replies)):
        thread.say_once(f"reply:{comment.id}:{index}", reply)
    hosted.client.react(comment.id, "confused" if refusals else "+1")  # last, so that its failure costs no reply


def _run(
    hosted: Hosted, pull: PullRow, comment: Comment, commands: Sequence[Invocation]
) -> tuple[list[str], list[str]]:
    user = comment.user
    permission = "none" if user.is_bot else hosted.client.permission(user.login)
    author = hosted.client.pull(pull.number).user.login  # a login can be changed, so the stored one will not do
    refusals, replies = [], []
    for index, invocation in enumerate(commands):
        try:
            command = command_named(invocation.name)
            authorise(command, user.login, author, permission, is_bot=user.is_bot)
            reply = carry_out(
                hosted,
                pull.number,
                command,
                invocation.arguments,
                user.login,
                cause=f"comment:{comment.id}:{index}",
                written_at=comment.created_at.timestamp(),
            )
            replies += [reply] if reply else []
        except RefusedError as refusal:
            refusals.append(str(refusal))
    return refusals, replies
