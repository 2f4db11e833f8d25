"""Where the links on prgate's pages lead in the demo. As there are no passwords, anyone may look."""

from flask import Blueprint, render_template

from bot.demo.github.records import found
from bot.demo.github.repository import HostedRepository
from bot.demo.github.routes.call import github

routes = Blueprint("views", __name__, url_prefix="/<owner>/<repo>")


@routes.get("/pull/<int:number>")
def show_pull(owner: str, repo: str, number: int) -> str:
    pull = found(next((it for it in _repository(owner, repo).pulls if it.number == number), None))
    checks = [f"{name}: {run.conclusion or run.status}" for name, run in sorted(pull.checks().items())]
    comments = [(comment.author.login, comment.body) for comment in pull.comments]
    return render_template("page.html", heading=pull.title, notes=checks, texts=comments)


@routes.get("/blob/<revision>/<path:path>")
def show_file(owner: str, repo: str, revision: str, path: str) -> str:
    _, content = found(_repository(owner, repo).git.read(revision, path))
    return render_template("page.html", heading=path, texts=[(revision, content.decode(errors="replace"))])


def _repository(owner: str, repo: str) -> HostedRepository:
    return found(github().names.get(f"{owner}/{repo}".lower()))
