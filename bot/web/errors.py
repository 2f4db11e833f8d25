"""Error pages, and their JSON."""

from http import HTTPStatus

from flask import Response, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from bot.github.errors import GitHubError
from bot.logs import log
from bot.web.visit import SIGN_IN_COOKIE, Visit

_NOT_FOUND = "There is no such page, prgate has not seen it yet, or it is in a repository that you cannot read."


def refused(visit: Visit, error: HTTPException) -> ResponseReturnValue:
    status = HTTPStatus(error.code or HTTPStatus.INTERNAL_SERVER_ERROR)
    message = _NOT_FOUND if status is HTTPStatus.NOT_FOUND else str(error.description)
    allowed = [(name, value) for name, value in error.get_headers() if name == "Allow"]
    return _body(visit, status, message), status, allowed


def github_failed(visit: Visit, error: GitHubError) -> ResponseReturnValue:
    if error.status == HTTPStatus.UNAUTHORIZED and visit.viewer:
        # They revoked the App's access, so they go on as anyone who is not signed in.
        visit.sign_ins.end(visit.cookie(SIGN_IN_COOKIE))
        return redirect(request.full_path if request.method == "GET" else "/", HTTPStatus.SEE_OTHER)
    log.warning("page not shown", error=str(error))
    return _unavailable(visit, "GitHub did not confirm who may see this page, so it stays hidden.")


def database_failed(visit: Visit, error: SQLAlchemyError) -> ResponseReturnValue:
    log.error("page not shown", error=str(error))
    return _unavailable(visit, "prgate cannot reach its database.")


def _unavailable(visit: Visit, cause: str) -> ResponseReturnValue:
    status = HTTPStatus.SERVICE_UNAVAILABLE
    return _body(visit, status, f"{cause} Try again in a moment."), status


def _body(visit: Visit, status: HTTPStatus, message: str) -> Response | str:
    if visit.wants_json:
        return jsonify(error=message)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        visit.viewer = None  # to look them up might fail again
        return visit.page("error.html", status=status, message=message, sign_in_url=None)
    return visit.page("error.html", status=status, message=message)
