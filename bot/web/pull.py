"""One pull request's page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from flask import abort, jsonify, request
from flask.typing import ResponseReturnValue

from bot.commands.command import Command, RefusedError
from bot.commands.dispatch import COMMANDS, authorise
from bot.github.models import Permission
from bot.jobs.kinds import Place
from bot.report.result import result_json
from bot.store.ledger import Ledger
from bot.store.listing import revision_of
from bot.store.tables import PullRow
from bot.web.lists import pull_json
from bot.web.rendering import timestamp
from bot.web.timeline import Entry, entries, shown_events
from bot.web.visit import Visit
from rules.sequence import Standing, derive

_ENTRIES_A_PAGE = 50


@dataclass(frozen=True)
class Refusal:
    """Why a button did nothing, and what was typed beside it, so that the page can give it back."""

    reason: str = ""
    typed: Mapping[str, str] = field(default_factory=dict)


def pull(visit: Visit, owner: str, repo: str, number: int) -> ResponseReturnValue:
    place, permission = visit.repository(owner, repo)
    if (since := request.args.get("since", type=int)) is not None:
        with visit.resources.database.read() as session:
            if revision_of(session, place.repository_id, number) == since:
                return "", HTTPStatus.NO_CONTENT
    ledger = ledger_of(visit, place, number)
    if visit.wants_json:
        return jsonify(_json(place, ledger.pull, *_shown(visit, ledger)))
    return pull_page(visit, place, permission, ledger, Refusal())


def ledger_of(visit: Visit, place: Place, number: int) -> Ledger:
    with visit.resources.database.read() as session:
        return Ledger.find(session, place.repository_id, number) or abort(HTTPStatus.NOT_FOUND)


def pull_page(visit: Visit, place: Place, permission: Permission, ledger: Ledger, refusal: Refusal) -> str:
    standing, timeline = _shown(visit, ledger)
    if before := request.args.get("before", type=int):
        timeline = [entry for entry in timeline if entry.id < before]
    pull, viewer = ledger.pull, visit.viewer
    commands = COMMANDS.values() if viewer and pull.state == "open" else ()
    return visit.page(
        "pull.html",
        repository=place.name,
        pull=pull,
        standing=standing,
        timeline=timeline[-_ENTRIES_A_PAGE:],
        has_older=len(timeline) > _ENTRIES_A_PAGE,
        before=before,
        signoff_ids={each.id for each in standing.open_signoffs},
        may={each.name for each in commands if viewer and _allows(each, viewer.login, pull.author, permission)},
        refusal=refusal,
    )


def _allows(command: Command, login: str, author: str, permission: Permission) -> bool:
    try:
        authorise(command, login, author, permission, signed_in=True)
    except RefusedError:
        return False
    return True


def _shown(visit: Visit, ledger: Ledger) -> tuple[Standing, list[Entry]]:
    """Both come from the same events, so what is left out for a visitor is left out everywhere."""
    events = shown_events(ledger.rows, with_logs=visit.viewer is not None)
    return derive(ledger.pull.terms.inputs, events), list(entries(ledger.rows, events))


def _json(place: Place, pull: PullRow, standing: Standing, timeline: list[Entry]) -> dict[str, Any]:
    return {
        **pull_json(place.name, pull),
        **result_json(standing, with_log=True),
        "revision": pull.revision,
        "timeline": [{**vars(entry), "at": timestamp(entry.at)} for entry in timeline],
    }
