"""GitHub's recent webhooks arrived."""

from collections.abc import Iterator
from http import HTTPStatus

from bot.credentials import public_url
from bot.doctor.diagnosis import Diagnosis, Level
from bot.doctor.working_app import WorkingApp
from bot.github.errors import NotFoundError
from bot.settings import Settings

_RECENT = 50
_POLL = "With no public URL, run `prgate serve --poll`."
_CURES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "Make the App's webhook secret and PRGATE_WEBHOOK_SECRET the same.",
    HTTPStatus.NOT_FOUND: "Make the App's webhook URL end in /webhook.",
    HTTPStatus.METHOD_NOT_ALLOWED: "Make the App's webhook URL end in /webhook.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "Let the proxy in front of prgate pass bodies of up to 25 MB.",
    HTTPStatus.SERVICE_UNAVAILABLE: "See that prgate is running, and that its database can be written.",
}
_UNREACHED = f"See that prgate is running, and that GitHub can reach the App's webhook URL. {_POLL}"


def check(settings: Settings, app: WorkingApp) -> Iterator[Diagnosis]:
    if not app.credentials.webhook_secret:
        level = Level.FAULT if public_url(settings, app.credentials) else Level.WARNING
        cure = f"Give the App a webhook secret, and set PRGATE_WEBHOOK_SECRET. {_POLL}"
        yield Diagnosis(level, "There is no webhook secret, so no delivery is accepted.", cure)
        return
    try:
        recent = app.github.deliveries(_RECENT)
    except NotFoundError:  # an App that has no webhook
        recent = ()
    failed = [each for each in recent if not each.accepted]
    if not recent:
        yield Diagnosis(Level.WARNING, "GitHub has sent nothing of late.", f"See that the webhook is active. {_POLL}")
    elif not failed:
        yield Diagnosis(Level.OK, f"Each of the last {len(recent)} was accepted.")
    elif recent[0].accepted:
        seen = f"{len(failed)} of the last {len(recent)} failed ({failed[0].status}), but the latest was accepted."
        yield Diagnosis(Level.WARNING, seen, "Nothing, unless it goes on: prgate catches up with what it missed.")
    else:
        latest = recent[0]
        seen = f"The latest ({latest.event}, {latest.delivered_at:%Y-%m-%d %H:%M %Z}) failed: {latest.status}."
        yield Diagnosis(Level.FAULT, seen, _CURES.get(latest.status_code, _UNREACHED))
