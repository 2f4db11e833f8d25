"""The call that is being answered: who makes it, on which repository, with what body, and for which page."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

import jwt
from flask import Response, current_app, g, jsonify, request
from pydantic import BaseModel, ConfigDict

from bot.demo.github.accounts import Token
from bot.demo.github.apps import App
from bot.demo.github.records import Json, RefusedError, found
from bot.demo.github.repository import HostedRepository

if TYPE_CHECKING:
    from bot.demo.github.stand_in import StandIn

API_PREFIX = "/api/v3"

T = TypeVar("T")


class Body(BaseModel):
    model_config = ConfigDict(strict=True)


B = TypeVar("B", bound=Body)


def github() -> StandIn:
    stand_in: StandIn = current_app.config["STAND_IN"]
    return stand_in


def raw_path() -> str:
    return str(request.environ["RAW_URI"]).partition("?")[0]


def body(model: type[B]) -> B:
    return model.model_validate_json(request.get_data() or b"{}")


def calling_app() -> App:
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    try:
        issuer = jwt.decode(value, options={"verify_signature": False}).get("iss")
        app = next(it for it in github().apps.values() if str(issuer) in (str(it.id), it.client_id))
        claims = jwt.decode(value, app.public_key, ["RS256"], options={"require": ["iat", "exp"]})
    except (jwt.PyJWTError, StopIteration):
        raise RefusedError(401, "A JSON web token could not be decoded") from None
    if scheme.lower() != "bearer" or claims["exp"] > time.time() + 600:
        raise RefusedError(401, "The JSON web token must be a Bearer token that lasts at most 10 minutes")
    return app


def token_named(value: str) -> Token:
    token = github().live_token(value)
    if not token:
        raise RefusedError(401, "Bad credentials")
    if token.installation and token.installation.suspended_at:
        raise RefusedError(403, "This installation has been suspended")
    return token


def visitor() -> Token | None:
    header = request.headers.get("Authorization")
    return token_named(header.partition(" ")[2]) if header else None


def caller() -> Token:
    if token := visitor():
        return token
    raise RefusedError(401, "Requires authentication")


def locate_repository(_: str | None, values: dict[str, Any] | None) -> None:
    assert values is not None
    g.named = values.pop("repository_id", None) or f"{values.pop('owner')}/{values.pop('repo')}".lower()


def visible_repository() -> HostedRepository:
    """The one in the path. What the caller may not see does not exist, and a former name redirects."""
    token, named = visitor(), g.named
    repository = found(github().repositories.get(named) if isinstance(named, int) else github().names.get(named))
    if repository.private and not (token and token.reaches(repository)):
        raise RefusedError(404, "Not Found")
    if named not in (repository.id, repository.full_name.lower()):
        query = request.query_string.decode()
        raise moved(_by_id(repository) + (f"?{query}" if query else ""))
    return repository


def repository_for(permission: str, level: str = "read") -> HostedRepository:
    repository = visible_repository()
    require(repository, permission, level)
    return repository


def require(repository: HostedRepository, permission: str, level: str = "read") -> None:
    if level == "read" and not repository.private:
        return
    token = caller()
    # Anyone may open an issue or a pull request on a public repository, or comment there.
    open_to_all = not token.app and not repository.private
    if not open_to_all and not token.may(repository, permission, level):
        needed = {"X-Accepted-GitHub-Permissions": f"{permission}={level}"}
        raise RefusedError(403, "Resource not accessible by integration", headers=needed)
    if level == "write":
        repository.refuse_if_archived()


def has_role(repository: HostedRepository, role: str) -> bool:
    """An installation has no role; its permissions alone decide."""
    token = caller()
    return token.installation is not None or repository.allows(token.account.login, role)


def require_role(repository: HostedRepository, role: str) -> None:
    if not has_role(repository, role):
        raise RefusedError(403, f"Must have {role} access to the repository.")


def moved(url: str) -> RefusedError:
    return RefusedError(301 if request.method == "GET" else 307, "Moved Permanently", headers={"Location": url})


def page(items: Sequence[T], describe: Callable[[T], Json], key: str | None = None) -> Response:
    size, number = page_size(), max(request.args.get("page", 1, type=int), 1)
    listed = [describe(item) for item in items[(number - 1) * size : number * size]]
    response = jsonify({"total_count": len(items), key: listed} if key else listed)
    if number * size < len(items):
        link_next(response, page=number + 1)
    return response


def page_size() -> int:
    return min(max(request.args.get("per_page", 30, type=int), 1), 100)


def link_next(response: Response, **position: int) -> None:
    url = _by_id(visible_repository()) if "named" in g else github().url + raw_path()
    response.headers["Link"] = f'<{url}?{urlencode({**request.args, **position})}>; rel="next"'


def _by_id(repository: HostedRepository) -> str:
    rest = raw_path().removeprefix(API_PREFIX).split("/")[3 if isinstance(g.named, int) else 4 :]
    return "/".join([f"{github().api_url}/repositories/{repository.id}", *rest])
