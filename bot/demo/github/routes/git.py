"""git over HTTP, through `git http-backend`."""

from flask import Blueprint, Response, request

from bot.demo.github.accounts import Token
from bot.demo.github.records import RefusedError, atomic, found
from bot.demo.github.repository import HostedRepository
from bot.demo.github.routes.call import github, token_named

routes = Blueprint("git", __name__)

_CHALLENGE = {"WWW-Authenticate": 'Basic realm="GitHub"'}


@routes.get("/<owner>/<repo>/info/refs")
@routes.post("/<owner>/<repo>/<any('git-upload-pack', 'git-receive-pack'):service>")
def serve(owner: str, repo: str, service: str | None = None) -> Response:
    pushing = (service or request.args.get("service")) == "git-receive-pack"
    repository, token = _admit(f"{owner}/{repo.removesuffix('.git')}", pushing=pushing)
    environment = {
        "GIT_PROJECT_ROOT": str(repository.git.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{service or 'info/refs'}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": request.query_string.decode(),
        "CONTENT_TYPE": request.content_type or "",
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
    }
    output = repository.git.run("http-backend", stdin=request.get_data(), environment=environment)
    if token and pushing and service:
        repository.notice_pushes(token.account.login)
    head, _, content = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Response(content, headers.pop("Status", "200 OK"), headers)


@atomic
def _admit(full_name: str, *, pushing: bool) -> tuple[HostedRepository, Token | None]:
    repository, given = github().names.get(full_name.lower()), request.authorization
    if repository and not given and not pushing and not repository.private:
        return repository, None
    if not given or given.type != "basic" or not github().live_token(given.password or ""):
        raise RefusedError(401, "Invalid username or token.", headers=_CHALLENGE)
    token, repository = token_named(given.password or ""), found(repository)
    if repository.private and not token.reaches(repository):
        raise RefusedError(404, "Repository not found.")
    if pushing:
        repository.refuse_if_archived()
        writer = token.installation is not None or repository.allows(token.account.login, "write")
        allowed = writer and token.may(repository, "contents", "write")
    else:
        allowed = not repository.private or token.may(repository, "contents", "read")
    if not allowed:
        raise RefusedError(403, "Write access to repository not granted.")
    return repository, token
