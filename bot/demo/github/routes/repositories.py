"""A repository's details, permissions, branches and files."""

import base64
from pathlib import PurePosixPath

from flask import Blueprint, request

from bot.demo.github.records import Json, RefusedError, found
from bot.demo.github.routes.call import caller, github, repository_for, require_role, visitor

routes = Blueprint("repositories", __name__)

_LARGEST_INLINE_FILE = 2**20
_RIGHTS = {"pull": "read", "triage": "triage", "push": "write", "maintain": "maintain", "admin": "admin"}
_LEGACY_ROLES = {"triage": "read", "maintain": "write"}


@routes.get("")
def get_repository() -> Json:
    repository, token = repository_for("metadata"), visitor()
    details = repository.json() | {"has_pull_requests": repository.has_pull_requests}
    if token:
        login = token.account.login
        rights = {right: repository.allows(login, role) for right, role in _RIGHTS.items()}
        details["permissions"] = rights | {"pull": not token.installation}
        if token.may(repository, "contents", "write") and (token.installation or rights["push"]):
            details["squash_merge_commit_title"] = repository.squash_merge_commit_title
    return details


@routes.get("/collaborators/<login>/permission")
def get_permission(login: str) -> Json:
    repository = repository_for("metadata")
    if not caller().reaches(repository):
        raise RefusedError(403, "Must have push access to view collaborator permission.")
    require_role(repository, "write")
    account = github().find_account(login)
    if not account or account.type == "Organization":
        raise RefusedError(404, f"{login} is not a user")
    role = repository.role(login)
    if role == "none" and not repository.private:
        role = "read"
    return {"permission": _LEGACY_ROLES.get(role, role), "role_name": role, "user": account.json()}


@routes.get("/git/ref/heads/<path:branch>")
def get_branch(branch: str) -> Json:
    repository = repository_for("contents")
    if not repository.branches:
        raise RefusedError(409, "Git Repository is empty.")
    return {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": found(repository.branches.get(branch))}}


@routes.get("/contents/<path:path>")
def get_content(path: str) -> Json | list[Json]:
    repository = repository_for("contents")
    revision = request.args.get("ref", repository.default_branch)
    kind, content = found(repository.git.read(revision, path))
    if kind == "tree":
        listing = repository.git.run("ls-tree", "-z", f"{revision}:{path}").decode().split("\0")[:-1]
        entries = (entry.split("\t", 1) for entry in listing)
        return [_entry("dir" if " tree " in meta else "file", f"{path}/{name}") for meta, name in entries]
    inline = len(content) <= _LARGEST_INLINE_FILE
    return _entry("file", path) | {
        "size": len(content),
        "encoding": "base64" if inline else "none",
        "content": base64.encodebytes(content).decode() if inline else "",
    }


def _entry(kind: str, path: str) -> Json:
    return {"type": kind, "name": PurePosixPath(path).name, "path": path}
