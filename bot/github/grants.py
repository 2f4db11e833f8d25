"""The permissions that the App asks GitHub for, and what each is for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grant:
    permission: str
    level: str
    purpose: str

    def __str__(self) -> str:
        return f"{self.permission}: {self.level}"

    def is_in(self, permissions: dict[str, str]) -> bool:
        return permissions.get(self.permission) in (self.level, "write", "admin")


REQUIRED = (
    Grant("checks", "write", "post the checks"),
    Grant("contents", "read", "fetch the code and the policy"),
    Grant("pull_requests", "write", "comment on, label and retitle pull requests"),
    Grant("issues", "read", "read linked issues, and hear slash commands"),
    Grant("merge_queues", "read", "check merge groups"),
    Grant("metadata", "read", "look up who may run a command"),
)
OPTIONAL = (
    Grant("issues", "write", "comment on issues that break the format"),
    Grant("actions", "read", "read test reports from GitHub Actions, for `qa.source: actions`"),
)
