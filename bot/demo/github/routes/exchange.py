"""What happens around every request: the lock, the record, faults, and errors in GitHub's form."""

from flask import Flask, Response, g, jsonify, render_template, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from bot.demo.github.faults import Request
from bot.demo.github.records import LOCK, RefusedError
from bot.demo.github.routes.call import API_PREFIX, github, raw_path
from bot.demo.github.server import DROP

_VERSIONS = ("2022-11-28", "2026-03-10")


def attach(site: Flask) -> None:
    site.before_request(_begin)
    site.after_request(_finish)
    site.teardown_request(_unlock)
    site.register_error_handler(RefusedError, _refuse)
    site.register_error_handler(ValidationError, _refuse_invalid)
    site.register_error_handler(HTTPException, _refuse_unrouted)


def _is_api() -> bool:
    return request.path.startswith(f"{API_PREFIX}/")


def _begin() -> None:
    is_git = request.blueprint == "git"
    if not is_git:  # a clone takes long, and needs the lock only to begin
        g.locked = LOCK.acquire()
    if not is_git and not _is_api():
        return
    body = None if is_git else request.get_json(force=True, silent=True)
    g.record = record = Request(request.method, raw_path().removeprefix(API_PREFIX), request.args.to_dict(), body)
    with LOCK:
        (github().git_requests if is_git else github().requests).append(record)
        g.fault = fault = next((it for it in github().faults if it.git == is_git and it.strikes(record)), None)
    if fault and not fault.after:
        raise fault.refusal()
    if not request.user_agent.string:
        raise RefusedError(403, "Request forbidden by administrative rules. Please send a User-Agent header.")
    if request.headers.get("X-GitHub-Api-Version", _VERSIONS[0]) not in _VERSIONS:
        raise RefusedError(400, "The version in the X-GitHub-Api-Version header is not a supported version.")


def _finish(response: Response) -> Response:
    if fault := g.get("fault"):
        response = _refuse(fault.refusal())
        if fault.kind == "drop":
            request.environ[DROP].set()
            return response
    if record := g.get("record"):
        response.headers.setdefault("X-RateLimit-Remaining", "4999")
        record.status = response.status_code
        record.answer = response.get_json(silent=True) if github().keep_answers else None
    return response


def _unlock(_: BaseException | None) -> None:
    if g.pop("locked", False):
        LOCK.release()


def _refuse(error: RefusedError) -> Response:
    if _is_api():
        response = jsonify(error.body)
    else:
        response = Response(render_template("page.html", heading=error.args[1], notes=error.args[2:]))
    response.status_code = error.status
    response.headers.update(error.headers)
    return response


def _refuse_invalid(error: ValidationError) -> Response:
    details = (f"{'/'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors())
    return _refuse(RefusedError(422, "Invalid request.", *details))


def _refuse_unrouted(error: HTTPException) -> Response:
    wrong_method = error.code == 405  # GitHub does not tell it from a wrong path
    return _refuse(RefusedError(404, "Not Found") if wrong_method else RefusedError(error.code or 500, error.name))
