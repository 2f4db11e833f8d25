"""`POST /webhook`: verify, commit, answer."""

import hmac
from http import HTTPStatus
from urllib.parse import parse_qs

from flask import Blueprint, Response, request
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import RequestEntityTooLarge

from bot.logs import log
from bot.metrics import DELIVERIES
from bot.resources import Resources
from bot.signature import signature
from bot.webhooks.events import job_for
from bot.webhooks.intake import Intake

MAX_BYTES = 25 * 2**20


def receiver(resources: Resources) -> Blueprint:
    blueprint = Blueprint("webhook", __name__)
    intake = Intake(resources)

    @blueprint.post("/webhook")
    def webhook() -> Response:
        status, reason = _receive(resources, intake)
        DELIVERIES.labels(status.value).inc()
        return Response(f"{reason}\n", status, mimetype="text/plain")

    return blueprint


def _receive(resources: Resources, intake: Intake) -> tuple[HTTPStatus, str]:
    secret = resources.credentials.webhook_secret if resources.credentials else None
    if not secret:
        return HTTPStatus.UNAUTHORIZED, "This server has no webhook secret, so it accepts nothing."
    body = _body()
    if body is None:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The body is over 25 MB."
    claimed = request.headers.get("X-Hub-Signature-256", "")
    if not hmac.compare_digest(claimed.encode(), signature(secret, body).encode()):
        return HTTPStatus.UNAUTHORIZED, "X-Hub-Signature-256 is missing or does not match the webhook secret."
    event, delivery = request.headers.get("X-GitHub-Event"), request.headers.get("X-GitHub-Delivery", "")[:100]
    if not event or not delivery:
        return HTTPStatus.BAD_REQUEST, "X-GitHub-Event and X-GitHub-Delivery are required."
    if request.mimetype == "application/x-www-form-urlencoded" and body.startswith(b"payload="):
        body = parse_qs(body.decode(errors="replace")).get("payload", [""])[0].encode()
    return _store(resources, intake, event, delivery, body)


def _body() -> bytes | None:
    # One byte over, since a chunked body is cut at the limit without an error.
    request.max_content_length = MAX_BYTES + 1
    try:
        body = request.get_data()
    except RequestEntityTooLarge:
        return None
    return body if len(body) <= MAX_BYTES else None


def _store(resources: Resources, intake: Intake, event: str, delivery: str, body: bytes) -> tuple[HTTPStatus, str]:
    try:
        job = job_for(event, body, delivery)
    except ValidationError as error:
        first = error.errors()[0]
        return HTTPStatus.BAD_REQUEST, f"The body is malformed at /{'/'.join(map(str, first['loc']))}: {first['msg']}."
    if job is None:
        return HTTPStatus.ACCEPTED, "Nothing to do."
    try:
        intake.commit(delivery, job)
    except SQLAlchemyError as error:
        log.error("delivery not stored", delivery=delivery, error=str(error))
        resources.cut_off.set()
        return HTTPStatus.SERVICE_UNAVAILABLE, "The database cannot be written. prgate catches up once it can."
    return HTTPStatus.ACCEPTED, "Queued."
