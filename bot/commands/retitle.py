"""`/gate retitle TITLE`"""

from bot.commands.command import Command, RefusedError, Request
from rules.events import Retitled

MAX_TITLE = 256


def _retitle(request: Request) -> Retitled:
    title = request.arguments.strip()
    if len(title) > 1 and title[0] + title[-1] in ('""', "``", "“”") and title[-1] not in title[1:-1]:
        title = title[1:-1].strip()
    if not title:
        raise RefusedError("Give the new title, as in `/gate retitle fix(cart): keep coupons`.")
    if len(title) > MAX_TITLE:
        raise RefusedError(f"That title has {len(title)} characters, and GitHub allows {MAX_TITLE}.")
    request.client.retitle(request.review.number, title)
    return Retitled(title, request.by)


RETITLE = Command("retitle TITLE", "Sets the pull request's title", _retitle)
