"""The merge queue."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from bot.demo.github.checks import CheckRun
from bot.demo.github.records import atomic, now

if TYPE_CHECKING:
    from bot.demo.github.pulls import Pull

_QUEUE = "github-merge-queue[bot]"


class MergeGroup:
    """A pull request merged onto the group ahead of it, or onto its base."""

    def __init__(self, pull: Pull, *, squash: bool) -> None:
        self.pull = pull
        self.repository = repository = pull.repository
        ahead = [group for group in repository.merge_groups if group.pull.base == pull.base]
        self.base_sha: str = ahead[-1].head_sha if ahead else repository.branches[pull.base]
        self.head_sha: str = pull.merged_onto(self.base_sha, squash=squash)
        self.branch = f"gh-readonly-queue/{pull.base}/pr-{pull.number}-{self.base_sha}"
        repository.merge_groups.append(self)
        repository.set_branch(self.branch, self.head_sha, by=_QUEUE)
        pull.announce("enqueued", None)
        self._announce("checks_requested")

    def checks(self) -> dict[str, CheckRun]:
        return self.repository.checks.latest(self.head_sha)

    @atomic
    def destroy(self, reason: Literal["merged", "invalidated", "dequeued"] = "dequeued") -> None:
        if reason == "merged":
            self.repository.set_branch(self.pull.base, self.head_sha, by=_QUEUE)
            self.pull.merged_at = now()
            self.pull.close(by=_QUEUE)
        self.repository.merge_groups.remove(self)
        self.repository.set_branch(self.branch, None, by=_QUEUE)
        self._announce("destroyed", reason=reason)

    def _announce(self, action: str, **fields: object) -> None:
        tree, message = self.repository.git.line("show", "--no-patch", "--format=%T %B", self.head_sha).split(" ", 1)
        group = {
            "head_sha": self.head_sha,
            "head_ref": f"refs/heads/{self.branch}",
            "base_sha": self.base_sha,
            "base_ref": f"refs/heads/{self.pull.base}",
            "head_commit": {"id": self.head_sha, "tree_id": tree, "message": message, "timestamp": now()},
        }
        self.repository.announce("merge_group", _QUEUE, {"action": action, "merge_group": group, **fields})
