"""`/gate waive ID... REASON`"""

import re

from bot.commands.command import Command, RefusedError, Request
from rules.events import Waived
from rules.sequence import Standing
from rules.verdict import Severity

_ID = re.compile(r"[\s,]*`?([0-9a-f]{16})\b`?", re.IGNORECASE)


def waivable(standing: Standing) -> set[str]:
    """The ids of today's blocks and sign-offs. An error is no finding, so it has none."""
    findings = [f for each in standing.gates if each.verdict for f in each.verdict.findings]
    return {f.id for f in (*findings, *standing.early_secrets) if f.severity is not Severity.NOTE}


def _waive(request: Request) -> Waived:
    ids, end = [], 0
    while found := _ID.match(request.arguments, end):
        ids.append(found[1].lower())
        end = found.end()
    reason = request.arguments[end:].lstrip(" \t,:-–—").strip()
    if not ids:
        raise RefusedError("Name each finding by its id of 16 characters, as in `/gate waive ID REASON`.")
    if not reason or reason == "REASON":
        raise RefusedError("Say why, after the ids. The reason is kept on the timeline.")
    standing = request.review.standing
    known = waivable(standing) | standing.waived
    if unknown := [each for each in ids if each not in known]:
        raise RefusedError(f"No block or sign-off here has the id `{unknown[0]}` now, so nothing was waived.")
    return Waived(tuple(dict.fromkeys(ids)), request.by, reason)


WAIVE = Command("waive ID... REASON", "Accepts the named findings on this pull request", _waive, needs_reviewer=True)
