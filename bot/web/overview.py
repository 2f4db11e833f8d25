"""How reviews have gone of late."""

import time

from flask import jsonify
from flask.typing import ResponseReturnValue

from bot.store.overview import overview_of
from bot.web.visit import Visit


def overview(visit: Visit, owner: str | None = None, repo: str | None = None) -> ResponseReturnValue:
    scope = visit.scope(owner, repo)
    with visit.resources.database.read() as session:
        figures = overview_of(session, list(scope.names), time.time())
    if visit.wants_json:
        return jsonify(repositories=list(scope.names.values()), **vars(figures))
    return visit.page("overview.html", scope=scope, figures=figures)
