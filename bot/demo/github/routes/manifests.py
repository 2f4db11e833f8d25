"""Making an App from a manifest, and installing it."""

from typing import Literal

from flask import Blueprint, render_template, request
from pydantic import ConfigDict, Field
from werkzeug import Response

from bot.demo.github.apps import App
from bot.demo.github.deliveries import is_loopback
from bot.demo.github.records import Json, found, invalid
from bot.demo.github.routes.call import API_PREFIX, Body, github
from bot.demo.github.routes.codes import Codes, back_to

routes = Blueprint("manifests", __name__)

_CODES = Codes[App]("manifest_codes", seconds=3600)


class Hook(Body):
    url: str
    active: bool = True


class Manifest(Body):
    model_config = ConfigDict(extra="forbid")

    url: str
    name: str = ""
    description: str = ""
    hook_attributes: Hook | None = None
    redirect_url: str
    callback_urls: list[str] = Field(default=[], max_length=10)
    setup_url: str | None = None
    setup_on_update: bool = False
    public: bool = False
    default_events: list[str] = Field(default=[])
    default_permissions: dict[str, Literal["read", "write"]] = Field(default={})
    request_oauth_on_install: bool = False


@routes.post("/settings/apps/new")
@routes.post("/organizations/<organization>/settings/apps/new")
def create_app(organization: str | None = None) -> Response | str:
    """Asks first, and creates the App when the page's own form comes back."""
    manifest = Manifest.model_validate_json(request.form["manifest"])
    hook, owner = manifest.hook_attributes, organization or github().user(github().browser_user).login
    if hook and github().refuse_local_hooks and is_loopback(hook.url):
        raise invalid("Hook url is not supported because it isn't reachable over the public Internet")
    if manifest.default_events and not hook:
        raise invalid("Hook url cannot be blank")
    if "owner" not in request.form:
        return render_template(
            "page.html",
            heading="Create GitHub App",
            notes=[f"{name}: {level}" for name, level in manifest.default_permissions.items()],
            hidden={"manifest": request.form["manifest"]},
            app_name=manifest.name,
            buttons=[("owner", owner, f"Create GitHub App for {owner}")],
        )
    app = github().create_app(
        hook.url if hook and hook.active else None,
        name=request.form.get("name", manifest.name),
        owner=owner,
        permissions=manifest.default_permissions,
        events=manifest.default_events,
        callback_urls=manifest.callback_urls,
        setup_url=manifest.setup_url,
        public=manifest.public,
        install=False,
    )
    if not app.webhook_url:
        app.webhook_secret = None
    github().deliveries.send(app, "ping", {"zen": "Keep it simple.", "hook": {"type": "App", "app_id": app.id}})
    return back_to(manifest.redirect_url, code=_CODES.issue(app), state=request.args.get("state"))


@routes.post(f"{API_PREFIX}/app-manifests/<code>/conversions")
def convert(code: str) -> tuple[Json, int]:
    app = found(_CODES.redeem(code))
    keys = {"pem": app.private_key, "client_secret": app.client_secret, "webhook_secret": app.webhook_secret}
    return app.json() | keys, 201


@routes.get("/apps/<slug>")
@routes.get("/apps/<slug>/installations/new")
def offer_installation(slug: str) -> str:
    app = _app(slug)
    accounts = [it for it in github().accounts.values() if it is app.owner or (app.public and it.type != "Bot")]
    buttons = [("account", account.login, f"Install on {account.login}") for account in accounts]
    return render_template("page.html", heading=f"Install {app.name}", buttons=buttons)


@routes.post("/apps/<slug>")
@routes.post("/apps/<slug>/installations/new")
def install(slug: str) -> Response | str:
    app = _app(slug)
    installation = app.install(request.form["account"])
    if not app.setup_url:
        return render_template("page.html", heading=f"{app.name} is installed on {installation.account.login}")
    state = request.args.get("state")
    return back_to(app.setup_url, installation_id=installation.id, setup_action="install", state=state)


def _app(slug: str) -> App:
    return found(next((app for app in github().apps.values() if app.slug == slug), None))
