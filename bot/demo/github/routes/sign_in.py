"""Signing a user in to an App. There are no passwords: the page has a button for each user."""

import base64
import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from flask import Blueprint, jsonify, render_template, request
from werkzeug import Response

from bot.demo.github.accounts import Account
from bot.demo.github.apps import USER_TOKEN_SECONDS, App
from bot.demo.github.records import Json, RefusedError, found
from bot.demo.github.routes.call import github
from bot.demo.github.routes.codes import Codes, back_to

routes = Blueprint("sign_in", __name__, url_prefix="/login/oauth")

_REFRESH_TOKEN_SECONDS = 184 * 24 * 3600


@dataclass(frozen=True)
class Consent:
    app: App
    user: Account
    redirect_uri: str
    challenge: str | None


_CODES = Codes[Consent]("sign_in_codes", seconds=600)


@routes.route("/authorize", methods=["GET", "POST"])
def authorize() -> Response | str:
    asked = request.args
    app = found(_app(asked.get("client_id")))
    callback = asked.get("redirect_uri") or next(iter(app.callback_urls), "")
    if callback not in app.callback_urls:
        raise RefusedError(400, "The redirect_uri is not associated with this application.")
    challenge = asked.get("code_challenge")
    if challenge and asked.get("code_challenge_method") != "S256":
        raise RefusedError(400, "The code_challenge_method must be S256.")
    if request.method == "GET":
        buttons = [("login", user.login, f"Continue as {user.login}") for user in github().people()]
        return render_template("page.html", heading=f"Authorize {app.name}", buttons=[*buttons, ("", "", "Cancel")])
    if "login" not in request.form:
        return back_to(callback, error="access_denied", state=asked.get("state"))
    user = found(github().find_account(request.form["login"]))
    if not app.admits(user):
        raise RefusedError(404, "This App is private to its owner.")
    return back_to(callback, code=_CODES.issue(Consent(app, user, callback, challenge)), state=asked.get("state"))


@routes.post("/access_token")
def exchange() -> Response:
    """Even an error comes with status 200, and only those who ask for JSON get it."""
    answer = _grant(request.get_json(silent=True) or request.values)
    if "application/json" in request.headers.get("Accept", ""):
        return jsonify(answer)
    return Response(urlencode(answer), mimetype="application/x-www-form-urlencoded")


def _grant(given: Mapping[str, str]) -> Json:
    basic = request.authorization
    app = _app(basic.username if basic else given.get("client_id"))
    if not app or app.client_secret != (basic.password if basic else given.get("client_secret")):
        return _error("incorrect_client_credentials")
    consent = _CODES.redeem(given.get("code", ""))
    if not consent or consent.app is not app or consent.challenge not in (None, _challenge(given)):
        return _error("bad_verification_code")
    if given.get("redirect_uri", consent.redirect_uri) != consent.redirect_uri:
        return _error("redirect_uri_mismatch")
    return _tokens(app, consent.user)


def _challenge(given: Mapping[str, str]) -> str:
    digest = hashlib.sha256(given.get("code_verifier", "").encode()).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def _tokens(app: App, user: Account) -> Json:
    return {
        "access_token": app.user_token(user.login),
        "expires_in": USER_TOKEN_SECONDS,
        "refresh_token": f"ghr_{secrets.token_hex(38)}",
        "refresh_token_expires_in": _REFRESH_TOKEN_SECONDS,
        "scope": "",
        "token_type": "bearer",
    }


def _error(name: str) -> Json:
    return {"error": name, "error_description": name.replace("_", " ").capitalize()}


def _app(client_id: str | None) -> App | None:
    return next((app for app in github().apps.values() if app.client_id == client_id), None)
