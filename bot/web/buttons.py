"""The buttons on a pull request's page: the slash commands, for a person who is signed in."""

import re
import time
from http import HTTPStatus

from flask import abort, redirect
from flask.typing import ResponseReturnValue

from bot.commands.command import RefusedError
from bot.commands.dispatch import COMMANDS, authorise, carry_out
from bot.jobs.repositories import Hosted
from bot.store.ledger import Ledger
from bot.web.pull import Refusal, ledger_of, pull_page
from bot.web.visit import SIGN_IN_COOKIE, Visit
from rules.events import Rechecked
from rules.verdict import digest

_SUBJECTS = {"waive": "[0-9a-f]{16}", "ok-to-test": "[0-9a-f]{40,64}", "unblock": "", "recheck": ""}
"""What each button names: a finding, the commit that the page showed, or nothing."""
_MOST_RECHECKS = 5
_RECHECK_SECONDS = 600


def press(visit: Visit, owner: str, repo: str, number: int, command: str) -> ResponseReturnValue:
    if command not in _SUBJECTS:
        abort(HTTPStatus.NOT_FOUND)
    viewer, form = visit.signed_in(), visit.form(visit.cookie(SIGN_IN_COOKIE))
    subject = form.get("subject", "")
    if not re.fullmatch(_SUBJECTS[command], subject):
        abort(HTTPStatus.BAD_REQUEST, "The form does not say what it is for. Reload the page, and try again.")
    place, _ = visit.repository(owner, repo)
    permission = visit.access.permission_now(viewer, place.repository_id) or abort(HTTPStatus.NOT_FOUND)
    ledger = ledger_of(visit, place, number)
    # The colon ends a waiver's ids, so that a reason cannot add to them.
    arguments = f"{subject}{':' if command == 'waive' else ''} {form.get('reason', '')}"
    # A double click sends the same form twice.
    cause = "page:" + digest(ledger.pull.id, form.get("revision"), viewer.login, command, arguments)
    # Both as they are now: an author who has changed their login would otherwise pass for someone else.
    hosted = Hosted(visit.resources, place)
    by, live = visit.access.client(viewer.token).user().login, hosted.client.pull(number)
    hosted = hosted.confirmed(live.base.repo)
    try:
        authorise(COMMANDS[command], by, live.user.login, permission, signed_in=True)
        if command == "recheck":
            _ration_rechecks(ledger)
        carry_out(hosted, number, COMMANDS[command], arguments, by, cause=cause)
    except RefusedError as error:
        refusal = Refusal(str(error), {f"{command}-{subject}": form.get("reason", "")})
        return pull_page(visit, place, permission, ledger, refusal), HTTPStatus.FORBIDDEN
    return redirect(f"/{place.name}/pull/{number}", HTTPStatus.SEE_OTHER)


def _ration_rechecks(ledger: Ledger) -> None:
    """Each one runs the suite again, and any author of a pull request may ask."""
    since = time.time() - _RECHECK_SECONDS
    if sum(isinstance(row.event, Rechecked) and row.at > since for row in ledger.rows) >= _MOST_RECHECKS:
        raise RefusedError(f"There were {_MOST_RECHECKS} rechecks in the last few minutes. Wait, then ask again.")
