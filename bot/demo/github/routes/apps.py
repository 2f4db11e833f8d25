"""The App, its installations, tokens and deliveries; and the user behind a token."""

import time
from datetime import UTC, datetime

from flask import Blueprint, Response, jsonify, request
from pydantic import Field

from bot.demo.github.accounts import Token, grants
from bot.demo.github.apps import Installation
from bot.demo.github.records import Json, RefusedError, found, timestamp
from bot.demo.github.repository import HostedRepository
from bot.demo.github.routes.call import Body, body, caller, calling_app, github, link_next, page, page_size

routes = Blueprint("apps", __name__)


class Narrowing(Body):
    repositories: list[str] = Field(default=[], max_length=500)
    repository_ids: list[int] = Field(default=[], max_length=500)
    permissions: dict[str, str] = Field(default={})


@routes.get("/app")
def get_app() -> Json:
    return calling_app().json()


@routes.get("/app/installations")
def list_installations() -> Response:
    return page(list(calling_app().installations.values()), Installation.json)


@routes.get("/app/installations/<int:installation_id>")
def get_installation(installation_id: int) -> Json:
    return found(calling_app().installations.get(installation_id)).json()


@routes.post("/app/installations/<int:installation_id>/access_tokens")
def mint_token(installation_id: int) -> tuple[Json, int]:
    app = calling_app()
    installation, asked = found(app.installations.get(installation_id)), body(Narrowing)
    if installation.suspended_at:
        raise RefusedError(403, "This installation has been suspended")
    if not all(grants(installation.permissions, name, level) for name, level in asked.permissions.items()):
        raise RefusedError(422, "The permissions requested are not granted to this installation.")
    ids = {it.name: it.id for it in installation.repositories}
    chosen = frozenset([*asked.repository_ids, *(ids.get(name, 0) for name in asked.repositories)])
    if not chosen.issubset(ids.values()):
        raise RefusedError(422, "There is at least one repository that is not accessible to the parent installation.")
    permissions = {"metadata": "read"} | (asked.permissions or installation.permissions)
    token = Token(app.bot, app, installation, permissions, chosen or None, time.time() + github().token_seconds)
    return {
        "token": github().issue_token(token),
        "expires_at": timestamp(datetime.fromtimestamp(token.expires, UTC)),
        "permissions": permissions,
        "repository_selection": "selected" if chosen else installation.selection,
    }, 201


@routes.get("/installation/repositories")
def list_repositories() -> Response:
    token = caller()
    if not token.installation:
        raise RefusedError(403, "You must authenticate with an installation access token.")
    reached = [it for it in token.installation.repositories if token.reaches(it)]
    return page(reached, HostedRepository.json, "repositories")


@routes.get("/app/hook/deliveries")
def list_deliveries() -> Response:
    app = calling_app()
    sent = [delivery for delivery in github().deliveries.sent if delivery.app is app]
    end = request.args.get("cursor", len(sent), type=int)
    start = max(end - page_size(), 0)
    response = jsonify([delivery.json() for delivery in reversed(sent[start:end])])
    if start:
        link_next(response, cursor=start)
    return response


@routes.get("/user")
def get_user() -> Json:
    token = caller()
    if token.installation:
        raise RefusedError(403, "Resource not accessible by integration")
    return token.account.json()


@routes.get("/user/installations")
def list_users_installations() -> Response:
    return page(list(_users_repositories()), Installation.json, "installations")


@routes.get("/user/installations/<int:installation_id>/repositories")
def list_users_repositories(installation_id: int) -> Response:
    listed = next((its for it, its in _users_repositories().items() if it.id == installation_id), None)
    return page(found(listed), HostedRepository.json, "repositories")


def _users_repositories() -> dict[Installation, list[HostedRepository]]:
    token = caller()
    if token.installation or not token.app:
        raise RefusedError(403, "You must authenticate with an access token authorized to a GitHub App.")
    reached = {it: list(filter(token.reaches, it.repositories)) for it in token.app.installations.values()}
    return {installation: repositories for installation, repositories in reached.items() if repositories}
