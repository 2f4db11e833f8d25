"""The pages' addresses, and the headers that every answer carries."""

from collections.abc import Callable
from functools import partial

from flask import Blueprint, Flask, Response, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from bot.github.errors import GitHubError
from bot.resources import Resources
from bot.store.sign_ins import SignIns
from bot.web import buttons, errors, lists, overview, pull, setup, sign_in
from bot.web.access import Access
from bot.web.manifest import CALLBACK_PATH
from bot.web.visit import Visit

_REPOSITORY = "/<owner>/<repo>"
_PULL = f"{_REPOSITORY}/pull/<int(max=2147483647):number>"

View = Callable[..., ResponseReturnValue]

_PAGES: tuple[tuple[str, View], ...] = (
    ("/pulls", lists.pulls),
    (f"{_REPOSITORY}/pulls", lists.pulls),
    ("/overview", overview.overview),
    (f"{_REPOSITORY}/overview", overview.overview),
    (_PULL, pull.pull),
)
"""Each also answers as JSON, with `.json` at the end of its path."""

_ROUTES: tuple[tuple[str, str, View], ...] = (
    *(("GET", path + suffix, view) for path, view in _PAGES for suffix in ("", ".json")),
    ("GET", "/", lists.home),
    ("POST", f"{_PULL}/<command>", buttons.press),
    ("GET", "/auth/sign-in", sign_in.begin),
    ("GET", CALLBACK_PATH, sign_in.finish),
    ("POST", "/auth/sign-out", sign_in.sign_out),
    ("GET", "/setup", setup.ask),
    ("POST", "/setup", setup.confirm),
    ("GET", "/setup/created", setup.created),
    ("GET", "/setup/installed", setup.installed),
)


def register(app: Flask, resources: Resources) -> None:
    key = resources.memos.secret("pages")
    visit = partial(Visit, resources, Access(resources), SignIns(resources.database, key), key)

    def visiting(view: View) -> View:
        return lambda *arguments, **values: view(visit(), *arguments, **values)

    # No account can be named `-`, so the files hide no repository's pages.
    pages = Blueprint("pages", __name__, static_folder="static", static_url_path="/-")
    for method, path, view in _ROUTES:
        pages.add_url_rule(path, f"{method} {path}".replace(".", " "), visiting(view), methods=[method])
    pages.register_error_handler(GitHubError, visiting(errors.github_failed))
    pages.register_error_handler(SQLAlchemyError, visiting(errors.database_failed))
    app.register_blueprint(pages)
    app.register_error_handler(HTTPException, visiting(errors.refused))
    app.after_request(partial(_secured, github_url=resources.settings.github_url))


def _secured(response: Response, github_url: str) -> Response:
    # Only the set-up page sends a form elsewhere: the manifest, to GitHub.
    forms = f"'self' {github_url}/" if request.path == "/setup" else "'self'"
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        f"form-action {forms}; base-uri 'none'; frame-ancestors 'none'"
    )
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "strict-origin"
    response.headers["X-Robots-Tag"] = "noindex"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
