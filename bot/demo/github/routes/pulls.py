"""Pull requests."""

from flask import Blueprint, Response, request

from bot.demo.github.pulls import Pull
from bot.demo.github.records import Json, found
from bot.demo.github.repository import HostedRepository
from bot.demo.github.routes.call import Body, body, caller, github, page, repository_for, require_role

routes = Blueprint("pulls", __name__)


class NewPull(Body):
    title: str
    head: str
    head_repo: str | None = None
    base: str
    body: str | None = None
    draft: bool = False


class PullEdit(Body):
    title: str | None = None
    body: str | None = None
    base: str | None = None


@routes.get("/pulls")
def list_pulls() -> Response:
    state = request.args.get("state", "open")
    pulls = [pull for pull in _repository().pulls if state in (pull.state, "all")]
    owner, colon, branch = request.args.get("head", "").partition(":")
    if colon:  # with no owner, GitHub ignores the filter
        pulls = [pull for pull in pulls if (pull.head_owner.login.lower(), pull.branch) == (owner.lower(), branch)]
    if request.args.get("direction") != "asc":
        pulls.reverse()
    return page(pulls, lambda pull: pull.api_json(listed=True))


@routes.post("/pulls")
def create_pull() -> tuple[Json, int]:
    repository, new = _repository("write"), body(NewPull)
    author, fork = caller().account.login, github().names.get((new.head_repo or "").lower())
    pull = repository.open_pull(
        new.head, new.title, new.body, author=author, draft=new.draft, base=new.base, source=fork
    )
    return pull.json(), 201


@routes.get("/pulls/<int:number>")
def get_pull(number: int) -> Json:
    return _pull(_repository(), number).api_json()


@routes.patch("/pulls/<int:number>")
def edit_pull(number: int) -> Json:
    pull, edit, editor = _pull(_repository("write"), number), body(PullEdit), caller().account
    if editor is not pull.author:
        require_role(pull.repository, "write")
    pull.edit(title=edit.title, body=edit.body, base=edit.base, by=editor.login)
    return pull.api_json()


def _repository(level: str = "read") -> HostedRepository:
    repository = repository_for("pull_requests", level)
    return found(repository if repository.has_pull_requests else None)


def _pull(repository: HostedRepository, number: int) -> Pull:
    issue = repository.issues.get(number)
    return found(issue if isinstance(issue, Pull) else None)
