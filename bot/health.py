"""`/healthz` says that the process answers, and `/readyz` that it can take a delivery."""

from http import HTTPStatus

from flask import Blueprint, Response, jsonify
from sqlalchemy.exc import SQLAlchemyError

from bot.resources import Resources


def health(resources: Resources) -> Blueprint:
    blueprint = Blueprint("health", __name__)

    @blueprint.get("/healthz")
    def alive() -> Response:
        return jsonify(status="ok")

    @blueprint.get("/readyz")
    def ready() -> tuple[Response, HTTPStatus]:
        if problem := _problem(resources):
            return jsonify(status="unready", reason=problem), HTTPStatus.SERVICE_UNAVAILABLE
        return jsonify(status="ok"), HTTPStatus.OK

    return blueprint


def _problem(resources: Resources) -> str | None:
    if resources.stopping.is_set():
        return "it is shutting down"
    if resources.credentials is None:
        return "the GitHub App is not set up"
    try:
        resources.database.clock()
    except SQLAlchemyError:
        return "the database does not answer"
    return "the database cannot be written" if resources.cut_off.is_set() else None
