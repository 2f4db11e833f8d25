"""What the stand-in answers over HTTP. As on GitHub Enterprise Server, the API is under /api/v3."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Blueprint, Flask

from bot.demo.github.routes import (
    actions,
    apps,
    checks,
    exchange,
    git,
    issues,
    manifests,
    pulls,
    repositories,
    sign_in,
    views,
)
from bot.demo.github.routes.call import API_PREFIX, locate_repository

if TYPE_CHECKING:
    from bot.demo.github.stand_in import StandIn

__all__ = ["API_PREFIX", "create_site"]

_repository = Blueprint("repository", __name__)
_repository.url_value_preprocessor(locate_repository)
for _resource in (repositories, pulls, issues, checks, actions):
    _repository.register_blueprint(_resource.routes)


def create_site(github: StandIn) -> Flask:
    site = Flask("bot.demo.github", static_folder=None)
    site.config["STAND_IN"] = github
    exchange.attach(site)
    site.register_blueprint(apps.routes, url_prefix=API_PREFIX)
    site.register_blueprint(_repository, url_prefix=f"{API_PREFIX}/repos/<owner>/<repo>")
    site.register_blueprint(_repository, url_prefix=f"{API_PREFIX}/repositories/<int:repository_id>", name="by_id")
    for routes in (manifests.routes, sign_in.routes, views.routes, git.routes, actions.storage):
        site.register_blueprint(routes)
    return site
