"""The pull requests in review."""

from http import HTTPStatus
from typing import Annotated, Any

from flask import abort, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import Field, TypeAdapter, ValidationError

from bot.report.review import steps
from bot.store.listing import Position, Selection, page_of
from bot.store.tables import PullRow
from bot.web.rendering import timestamp
from bot.web.visit import Visit
from rules.sequence import Status

FILTERS = {
    "open": ("Open", Selection()),
    "needs_person": ("Needs a person", Selection(only_for_person=True)),
    "awaiting_format": ("At format", Selection(status=Status.AWAITING_FORMAT)),
    "awaiting_qa": ("At QA", Selection(status=Status.AWAITING_QA)),
    "awaiting_secops": ("At SecOps", Selection(status=Status.AWAITING_SECOPS)),
    "awaiting_user": ("Approved", Selection(status=Status.AWAITING_USER)),
    "blocked": ("Blocked", Selection(status=Status.BLOCKED)),
    "merged": ("Merged", Selection("merged")),
    "closed": ("Closed", Selection("closed")),
}

_POSITION = TypeAdapter(
    tuple[bool, Annotated[float, Field(allow_inf_nan=False)], Annotated[int, Field(ge=0, lt=2**63)]]
)


def home(visit: Visit) -> ResponseReturnValue:
    if visit.viewer:
        return pulls(visit)
    return visit.page("welcome.html", is_set_up=visit.resources.credentials is not None)


def pulls(visit: Visit, owner: str | None = None, repo: str | None = None) -> ResponseReturnValue:
    scope = visit.scope(owner, repo)
    status = request.args.get("status", "open").strip().lower()
    if status not in FILTERS:
        abort(HTTPStatus.BAD_REQUEST, f"`status` is one of: {', '.join(FILTERS)}.")
    start = _start()
    with visit.resources.database.read() as session:
        page = page_of(session, scope.names, FILTERS[status][1], start)
    following = None
    if page.following:
        following = "{}?status={}&from={:d}_{!r}_{}".format(request.path, status, *page.following)
    if visit.wants_json:
        listed = [pull_json(scope.names[each.repository_id], each) for each in page.pulls]
        return jsonify(repositories=list(scope.names.values()), pulls=listed, next=following)
    return visit.page(
        "pulls.html",
        scope=scope,
        filters=FILTERS,
        status=status,
        pulls=page.pulls,
        is_first_page=start is None,
        following=following,
    )


def pull_json(repository: str, pull: PullRow) -> dict[str, Any]:
    copied = ("number", "state", "title", "author", "draft", "branch", "head", "status", "next_action", "needs_person")
    return {
        "repository": repository,
        **{name: getattr(pull, name) for name in copied},
        "base": pull.base_ref,
        "observe": pull.terms.observe,
        "waiting": pull.waiting,
        "changed_at": timestamp(pull.changed_at),
        "steps": steps(pull.glance, pull.waiting) if pull.glance else (),
    }


def _start() -> Position | None:
    if "from" not in request.args:
        return None
    try:
        return Position(*_POSITION.validate_python(request.args["from"].split("_")))
    except ValidationError:
        abort(HTTPStatus.BAD_REQUEST, "`from` is not a place in the list. Go back to the first page.")
