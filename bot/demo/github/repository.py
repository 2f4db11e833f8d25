"""A hosted repository."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bot.demo.github.accounts import DEFAULT_USER, ROLES, Account
from bot.demo.github.checks import Checks
from bot.demo.github.git import BareRepository, Files
from bot.demo.github.issues import Comment, Issue
from bot.demo.github.pulls import Pull
from bot.demo.github.records import Json, RefusedError, atomic, invalid, new_id

if TYPE_CHECKING:
    from bot.demo.github.apps import App
    from bot.demo.github.merge_queue import MergeGroup
    from bot.demo.github.stand_in import StandIn
    from bot.demo.github.workflows import WorkflowRun

_LONGEST_LABEL = 50


class HostedRepository:
    def __init__(self, github: StandIn, owner: Account, name: str, *, private: bool, default_branch: str) -> None:
        self.github = github
        self.id = new_id()
        self.owner = owner
        self.name = name
        self.private = private
        self.default_branch = default_branch
        self.archived = False
        self.has_pull_requests = True
        self.squash_merge_commit_title = "COMMIT_OR_PR_TITLE"
        self.parent: HostedRepository | None = None
        self.collaborators: dict[str, str] = {}
        """A login's role: read, triage, write, maintain or admin."""
        self.git = BareRepository(github.folder / f"{self.id}.git", default_branch)
        self.branches: dict[str, str] = {}
        self.labels: dict[str, int] = {}
        self.issues: dict[int, Issue] = {}
        """Pull requests too: they share the numbers."""
        self.comments: dict[int, Comment] = {}
        self.checks = Checks(self)
        self.workflow_runs: dict[int, WorkflowRun] = {}
        self.merge_groups: list[MergeGroup] = []

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def html_url(self) -> str:
        return f"{self.github.url}/{self.full_name}"

    @property
    def api_url(self) -> str:
        return f"{self.github.api_url}/repos/{self.full_name}"

    @property
    def clone_url(self) -> str:
        return f"{self.html_url}.git"

    @property
    def pulls(self) -> list[Pull]:
        return [it for it in list(self.issues.values()) if isinstance(it, Pull)]

    def role(self, login: str) -> str:
        if login.lower() == self.owner.login.lower():
            return "admin"
        return next((role for name, role in self.collaborators.items() if name.lower() == login.lower()), "none")

    def allows(self, login: str, role: str) -> bool:
        return ROLES.index(self.role(login)) >= ROLES.index(role)

    @atomic
    def push(
        self,
        branch: str,
        files: Files,
        message: str = "feat: change something",
        *,
        force: bool = False,
        author: str = DEFAULT_USER,
        parent: str | None = None,
    ) -> str:
        """Adds one commit and returns its id. A new branch starts at the default one, and so does a forced push,
        which drops what the branch held. `parent`, a branch or a commit, says where to start instead."""
        tip = self.branches.get(branch)
        start = parent or (tip if tip and not force else self.default_branch)
        sha = self.git.commit(branch, self.branches.get(start, parent or tip), files, message, author)
        self.branch_moved(branch, sha, author)
        return sha

    @atomic
    def set_branch(self, branch: str, target: str | None, *, by: str = DEFAULT_USER) -> None:
        """Points a branch at a commit or another branch's tip, or deletes it."""
        sha = self.branches.get(target, target) if target else None
        self.git.run("update-ref", *([f"refs/heads/{branch}", sha] if sha else ["-d", f"refs/heads/{branch}"]))
        self.branch_moved(branch, sha, by)

    @atomic
    def notice_pushes(self, by: str = DEFAULT_USER) -> None:
        """After git itself has written to the bare repository."""
        branches = self.git.branches()
        for branch in sorted(branches.keys() | self.branches.keys()):
            self.branch_moved(branch, branches.get(branch), by)

    def branch_moved(self, branch: str, sha: str | None, by: str) -> None:
        before = self.branches.pop(branch, None)
        if sha:
            self.branches[branch] = sha
        if sha == before:
            return
        ends = {"before": before or "0" * 40, "after": sha or "0" * 40, "created": not before, "deleted": not sha}
        commits = [{"id": sha, **self.git.touched(before, sha)}] if before and sha else []
        forced = bool(before and sha and not self.git.holds(sha, before))
        self.announce("push", by, {"ref": f"refs/heads/{branch}", "commits": commits, "forced": forced, **ends})
        if sha:
            self.checks.request_suite(sha, by)
        for pull in [*self.pulls, *(self.parent.pulls if self.parent else ())]:
            if pull.state == "open" and pull.source is self and pull.branch == branch:
                pull.follow(sha, by)

    @atomic
    def open_pull(
        self,
        branch: str,
        title: str,
        body: str | None = None,
        *,
        author: str = DEFAULT_USER,
        draft: bool = False,
        base: str | None = None,
        source: HostedRepository | None = None,
    ) -> Pull:
        """`branch` is `owner:branch` for a fork's. A fork that has this repository's owner is given as `source`."""
        owner, _, name = branch.rpartition(":")
        source = source or self._in_network(owner or self.owner.login)
        base = base or self.default_branch
        if not source or name not in source.branches or base not in self.branches:
            raise invalid("head or base is invalid")
        if any(it.state == "open" and (it.source, it.branch, it.base) == (source, name, base) for it in self.pulls):
            raise invalid(f"A pull request already exists for {source.owner.login}:{name}.")
        head, tip = source.branches[name], self.branches[base]
        if head == tip or (self.git.has_commit(head) and self.git.holds(tip, head)):
            raise invalid(f"No commits between {base} and {name}")
        pull = Pull(self, title, body, self.github.user(author), source=source, branch=name, base=base, draft=draft)
        pull.announce("opened", author)
        return pull

    @atomic
    def open_issue(
        self, title: str, body: str | None = None, *, author: str = DEFAULT_USER, labels: Iterable[str] = ()
    ) -> Issue:
        names = [self.create_label(label) for label in labels]
        issue = Issue(self, title, body, self.github.user(author))
        issue.announce("opened", author)
        for name in names:
            issue.add_label(name, by=author)
        return issue

    @atomic
    def create_label(self, name: str) -> str:
        """The label's name as the repository spells it: letter case makes no new label."""
        if not 0 < len(name) <= _LONGEST_LABEL:
            raise invalid(f"name must have 1 to {_LONGEST_LABEL} characters")
        name = next((it for it in self.labels if it.lower() == name.lower()), name)
        self.labels.setdefault(name, new_id())
        return name

    @atomic
    def fork(self, owner: str, name: str | None = None) -> HostedRepository:
        full_name = f"{self.github.user(owner).login}/{name or self.name}"
        fork = self.github.create_repository(full_name, {}, private=self.private, default_branch=self.default_branch)
        fork.parent = self
        fork.git.run("fetch", "--quiet", str(self.git.path), "+refs/heads/*:refs/heads/*")
        fork.branches = dict(self.branches)
        return fork

    @atomic
    def rename(self, name: str, *, by: str = DEFAULT_USER) -> None:
        """The old name redirects until another repository takes it."""
        former, self.name = self.name, name
        self.github.names[self.full_name.lower()] = self
        self.announce("repository", by, {"action": "renamed", "changes": {"repository": {"name": {"from": former}}}})

    @atomic
    def delete(self, *, by: str = DEFAULT_USER) -> None:
        """A fork's pull requests lose their head repository. They stay open, as some on GitHub do."""
        self.announce("repository", by, {"action": "deleted"})
        del self.github.repositories[self.id]
        self.github.names = {name: it for name, it in self.github.names.items() if it is not self}
        for pull in self.parent.pulls if self.parent else ():
            if pull.source is self:
                pull.source = None

    def announce(self, event: str, sender: str, fields: Json, only: App | None = None) -> None:
        """Sends a webhook to each App that is installed here and hears of such events."""
        common = {"repository": self.json(), "sender": self.github.user(sender).json()}
        if self.owner.type == "Organization":
            common["organization"] = {"login": self.owner.login, "id": self.owner.id}
        for app in [only] if only else self.github.apps.values():
            if (installation := app.installation_for(self)) and app.hears(installation, event):
                self.github.deliveries.send(app, event, {**fields, **common, "installation": {"id": installation.id}})

    def refuse_if_archived(self) -> None:
        if self.archived:
            raise RefusedError(403, "Repository was archived so is read-only.")

    def label_json(self, name: str) -> Json:
        return {"id": self.labels[name], "name": name, "color": "ededed", "default": False}

    def brief(self) -> Json:
        return {"id": self.id, "name": self.name, "full_name": self.full_name, "private": self.private}

    def json(self) -> Json:
        return self.brief() | {
            "owner": self.owner.json(),
            "url": self.api_url,
            "html_url": self.html_url,
            "clone_url": self.clone_url,
            "default_branch": self.default_branch,
            "visibility": "private" if self.private else "public",
            "fork": self.parent is not None,
            "archived": self.archived,
        }

    def _in_network(self, owner: str) -> HostedRepository | None:
        network = (it for it in self.github.repositories.values() if self in (it, it.parent))
        return next((it for it in network if it.owner.login.lower() == owner.lower()), None)
