"""`/gate recheck`"""

from bot.commands.command import Command, RefusedError, Request
from rules.events import Rechecked
from rules.sequence import Status


def _recheck(request: Request) -> Rechecked:
    if request.review.standing.status is Status.BLOCKED:
        raise RefusedError("This pull request is blocked, so no gate runs. A maintainer can write `/gate unblock`.")
    return Rechecked(request.by)


RECHECK = Command("recheck", "Runs the gates again, at no cost in corrections", _recheck)
