"""How reviews have gone of late."""

import time

from flask import jsonify
from flask.typing import ResponseReturnValue

from bot.store.overview import overview_of
from bot.web.visit import Visit


def overview(visit: Visit, owner: str | None = None, repo: str | None = None) -> ResponseReturnValue:
    names = {place.repository_id: place.name for place in visit.scope(owner, repo)}
    with visit.resources.database.read() as session:
        figures = overview_of(session, list(names), time.time())
    if visit.wants_json:
        return jsonify(repositories=list(names.values()), **vars(figures))
    repository = next(iter(names.values())) if repo else None
    return visit.page("overview.html", names=names, repository=repository, figures=figures)
