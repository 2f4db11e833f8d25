"""`/gate ok-to-test [COMMIT] [REASON]`"""

import re

from bot.commands.command import Command, RefusedError, Request
from rules.events import ForkAllowed

_COMMIT = re.compile(r"`?([0-9a-f]{7,64})\b`?", re.IGNORECASE)


def _allow(request: Request) -> ForkAllowed:
    head = request.review.head
    named = _COMMIT.match(request.arguments)
    commit = named[1].lower() if named else ""
    # A commit that shares a short id with another is cheap to make, so only the whole id settles it alone.
    meant_for_head = commit == head or (head.startswith(commit) and not request.predates_head)
    if not meant_for_head:
        raise RefusedError(f"The head is now `{head[:7]}`. Read that commit, then allow it.")
    return ForkAllowed(head, request.by, request.arguments[named.end() if named else 0 :].strip())


OK_TO_TEST = Command("ok-to-test", "Lets a fork's tests run, at this commit only", _allow, needs_reviewer=True)
