"""`/gate unblock [REASON]`"""

from bot.commands.command import Command, RefusedError, Request
from rules.events import Unblocked
from rules.sequence import Status


def _unblock(request: Request) -> Unblocked:
    if request.review.standing.status is not Status.BLOCKED:
        raise RefusedError("This pull request is not blocked.")
    return Unblocked(request.by, request.arguments)


UNBLOCK = Command("unblock", "Lifts a block, and restores the corrections", _unblock, needs_reviewer=True)
