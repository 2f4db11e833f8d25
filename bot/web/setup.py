"""Creates the App through GitHub's manifest flow, for whoever opens the link that `prgate serve` printed.

The right to do so is a file in the data folder, beside where the keys will go, so that every process agrees on it.
Its name is a digest: first of the link's token, then of the cookie that the token was traded for.
"""

import json
import secrets
import shutil
import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from flask import abort, redirect, request
from flask.typing import ResponseReturnValue

from bot.credentials import Credentials, save_credentials
from bot.github.browser_flows import convert_manifest
from bot.github.errors import GitHubError
from bot.github.grants import OPTIONAL
from bot.jobs.kinds import Survey
from bot.jobs.queue import Ticket
from bot.resources import Resources
from bot.web.manifest import Choices
from bot.web.setup_fields import read_organisation, read_public_url
from bot.web.visit import SETUP_COOKIE, Visit
from rules.verdict import digest

_COOKIE_SECONDS = 24 * 3600
_SURVEY_GAP_SECONDS = 300


def setup_link(resources: Resources, local_url: str) -> str | None:
    """A new link, which ends any earlier one. None once there are credentials."""
    shutil.rmtree(_folder(resources), ignore_errors=True)
    if resources.credentials:
        return None
    token = secrets.token_urlsafe(32)
    _folder(resources).mkdir(mode=0o700)
    _permit(resources, "link", token).touch()
    return f"{local_url.rstrip('/')}/setup?token={token}"


def ask(visit: Visit) -> ResponseReturnValue:
    if token := request.args.get("token"):
        cookie = secrets.token_urlsafe(32)
        with suppress(FileNotFoundError):  # of two browsers with one link, only the first can rename it
            _permit(visit.resources, "link", token).rename(_permit(visit.resources, "browser", cookie))
            visit.set_cookie(SETUP_COOKIE, cookie, _COOKIE_SECONDS)
        return redirect("/setup")
    _demand_permit(visit)
    return _form(visit, {"public_url": visit.resources.settings.public_url or ""}, {})


def confirm(visit: Visit) -> ResponseReturnValue:
    permit, settings, cookie = _demand_permit(visit), visit.resources.settings, visit.cookie(SETUP_COOKIE)
    typed, answers, problems = visit.form(cookie), {}, {}
    for name, read in (("public_url", read_public_url), ("organisation", read_organisation)):
        try:
            answers[name] = read(typed.get(name, ""), settings.github_url)
        except ValueError as error:
            problems[name] = str(error)
    if problems:
        return _form(visit, typed, problems), HTTPStatus.UNPROCESSABLE_ENTITY
    optional = tuple(each for each in OPTIONAL if each.permission in typed)
    choices = Choices(settings.public_url or answers["public_url"], answers["organisation"], optional)
    permit.write_text(choices.public_url or "", encoding="utf-8")
    manifest = choices.manifest(
        request.origin or request.host_url.rstrip("/"), for_other_accounts=bool(settings.accounts)
    )
    state = visit.proof("state", cookie)
    return visit.page("setup/confirm.html", choices=choices, manifest=json.dumps(manifest), state=state)


def created(visit: Visit) -> ResponseReturnValue:
    permit, resources = _demand_permit(visit), visit.resources
    visit.demand_proof(request.args.get("state", ""), "state", visit.cookie(SETUP_COOKIE))
    try:
        app = convert_manifest(resources.settings.api_url, request.args.get("code", ""))
    except GitHubError as error:
        cure = "Reload to try again." if error.transient else "Delete the App on GitHub, and start again at `/setup`."
        abort(HTTPStatus.BAD_GATEWAY, f"{error} {cure}")
    credentials = Credentials(
        app.id,
        app.pem.get_secret_value(),
        app.webhook_secret.get_secret_value() if app.webhook_secret else None,
        app.client_id,
        app.client_secret.get_secret_value(),
        permit.read_text(encoding="utf-8") or None,
    )
    save_credentials(resources.settings, credentials)
    shutil.rmtree(_folder(resources))
    visit.set_cookie(SETUP_COOKIE, "", 0)
    return visit.page("setup/install.html", app_url=app.html_url, polls=not resources.public_url, sign_in_url=None)


def installed(visit: Visit) -> ResponseReturnValue:
    """Anyone can come here, so nothing in the address is believed, and the survey is rationed."""
    resources = visit.resources
    if resources.credentials is None:
        abort(HTTPStatus.NOT_FOUND)
    resources.queue.put(Ticket(Survey()), once=f"installed:{time.time() // _SURVEY_GAP_SECONDS:.0f}")
    return visit.page("setup/done.html", polls=resources.public_url is None)


def _form(visit: Visit, typed: dict[str, str], problems: dict[str, str]) -> str:
    return visit.page(
        "setup/ask.html",
        csrf=visit.proof("form", visit.cookie(SETUP_COOKIE)),
        typed=typed,
        problems=problems,
        optional=OPTIONAL,
        url_is_fixed=visit.resources.settings.public_url is not None,
    )


def _demand_permit(visit: Visit) -> Path:
    if visit.resources.credentials:
        abort(HTTPStatus.GONE, "prgate is set up, so this page is closed.")
    permit = _permit(visit.resources, "browser", visit.cookie(SETUP_COOKIE))
    if not permit.exists():
        abort(HTTPStatus.FORBIDDEN, "A set-up link works once, in one browser. Restart `prgate serve` for a new one.")
    return permit


def _permit(resources: Resources, holder: str, secret: str) -> Path:
    return _folder(resources) / digest(holder, secret)


def _folder(resources: Resources) -> Path:
    return resources.settings.data_dir / "setup"
