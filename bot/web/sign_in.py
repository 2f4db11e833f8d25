"""Signing in through GitHub, and out again."""

import re
import secrets
from http import HTTPStatus

from flask import abort, redirect, request
from flask.typing import ResponseReturnValue

from bot.github.browser_flows import OAuthFlow
from bot.github.errors import GitHubError
from bot.store.sign_ins import Viewer
from bot.web.manifest import CALLBACK_PATH
from bot.web.visit import SIGN_IN_COOKIE, Visit

_FLOW_COOKIE = "prgate-flow"
"""A random value, from which the state and the PKCE verifier derive, followed by the path to return to."""
_FLOW_SECONDS = 600
_SIGN_IN_SECONDS = 8 * 3600
# A browser reads `//host` and `/\host` as another site. Going back into a flow's own steps would repeat them.
_RETURN_PATH = re.compile(r"/(?!/|auth/[\w-]+(?:\?|$)|setup/?\w*(?:\?|$))[\w./?=&%+-]{0,500}", re.ASCII)


def begin(visit: Visit) -> ResponseReturnValue:
    back = request.args.get("next", "")
    cookie = secrets.token_hex(32) + (back if _RETURN_PATH.fullmatch(back) else "/")
    url = _flow(visit).authorize_url(visit.proof("state", cookie), visit.proof("verifier", cookie))
    visit.set_cookie(_FLOW_COOKIE, cookie, _FLOW_SECONDS)
    return redirect(url)


def finish(visit: Visit) -> ResponseReturnValue:
    cookie = visit.cookie(_FLOW_COOKIE)
    visit.demand_proof(request.args.get("state", ""), "state", cookie)
    visit.set_cookie(_FLOW_COOKIE, "", 0)
    if "code" not in request.args:
        abort(HTTPStatus.FORBIDDEN, "GitHub did not sign you in: the request was cancelled or refused there.")
    try:
        grant = _flow(visit).exchange(request.args["code"], visit.proof("verifier", cookie))
        token = grant.access_token.get_secret_value()
        viewer = Viewer(visit.access.client(token).user().login, token)
    except GitHubError as error:
        abort(HTTPStatus.BAD_GATEWAY if error.transient else HTTPStatus.FORBIDDEN, str(error))
    seconds = min(grant.expires_in or _SIGN_IN_SECONDS, _SIGN_IN_SECONDS)
    visit.sign_ins.end(visit.cookie(SIGN_IN_COOKIE))
    visit.set_cookie(SIGN_IN_COOKIE, visit.sign_ins.begin(viewer, seconds), seconds)
    return redirect("/" + cookie.partition("/")[2])


def sign_out(visit: Visit) -> ResponseReturnValue:
    if visit.viewer:
        visit.form(visit.cookie(SIGN_IN_COOKIE))
        visit.sign_ins.end(visit.cookie(SIGN_IN_COOKIE))
        visit.set_cookie(SIGN_IN_COOKIE, "", 0)
    return redirect("/", HTTPStatus.SEE_OTHER)


def _flow(visit: Visit) -> OAuthFlow:
    resources, keys = visit.resources, visit.resources.credentials
    if not (keys and keys.client_id and keys.client_secret):
        abort(HTTPStatus.NOT_IMPLEMENTED, "Sign-in is off: set `PRGATE_CLIENT_ID` and `PRGATE_CLIENT_SECRET`.")
    origin = resources.public_url or request.host_url.rstrip("/")
    return OAuthFlow(resources.settings.github_url, keys.client_id, keys.client_secret, origin + CALLBACK_PATH)
