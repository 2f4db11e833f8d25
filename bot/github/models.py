"""The parts of GitHub's answers that prgate uses, and what it writes. Unknown fields are ignored."""

import re
from datetime import datetime
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from bot.github.errors import GitHubError

ANNOTATIONS_PER_REQUEST = 50

Permission = Literal["admin", "write", "read", "none"]
Reaction = Literal["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"]
CheckStatus = Literal["queued", "in_progress", "completed"]
# GitHub counts `neutral` as passing, so only observe mode's checks, which have other names, end so.
Conclusion = Literal["success", "failure", "cancelled", "timed_out", "action_required", "neutral"]

Text = Annotated[str, BeforeValidator(lambda value: value or "")]
IsSet = Annotated[bool, BeforeValidator(bool)]
LabelNames = Annotated[
    tuple[str, ...], BeforeValidator(lambda labels: [it["name"] if isinstance(it, dict) else it for it in labels])
]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, hide_input_in_errors=True, defer_build=True)


M = TypeVar("M", bound=Model)


def read(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except ValueError as error:
        raise GitHubError(None, f"GitHub's answer is not as documented: {error}") from None


class Account(Model):
    id: int
    # An enterprise has a slug where users and organizations have a login.
    login: str = Field(validation_alias=AliasChoices("login", "slug"))
    type: str = "Enterprise"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot"


GHOST = Account(id=10137, login="ghost", type="User")
Author = Annotated[Account, BeforeValidator(lambda account: account or GHOST)]


class AppIdentity(Model):
    id: int
    slug: str
    owner: Account
    permissions: dict[str, str]
    events: tuple[str, ...]
    html_url: str

    @property
    def login(self) -> str:
        """The author of the App's comments."""
        return f"{self.slug}[bot]"


class Installation(Model):
    id: int
    account: Author
    suspended: IsSet = Field(default=False, validation_alias="suspended_at")
    permissions: dict[str, str]


class Delivery(Model):
    id: int
    guid: str
    event: str
    action: str | None
    delivered_at: datetime
    status: str
    status_code: int

    @property
    def accepted(self) -> bool:
        return 200 <= self.status_code < 300


class RepositoryName(Model):
    id: int
    full_name: str


class RepositoryDetails(RepositoryName):
    private: bool
    default_branch: str
    owner: Account
    archived: bool = False
    has_pull_requests: bool = True
    squash_merge_commit_title: str | None = None
    """PR_TITLE or COMMIT_OR_PR_TITLE. GitHub shows merge settings only to a token that may write contents."""


class Branch(Model):
    """One end of a pull request. A base's `sha` is a snapshot: neither the branch's tip nor the merge base."""

    ref: str
    sha: str
    repo: RepositoryName | None
    """None once a fork is deleted."""


class Base(Branch):
    repo: RepositoryDetails


class Pull(Model):
    number: int
    state: Literal["open", "closed"]
    merged: IsSet = Field(default=False, validation_alias="merged_at")  # lists leave `merged` out
    draft: bool = False
    title: str
    body: Text
    user: Author
    head: Branch
    base: Base
    labels: LabelNames
    updated_at: datetime
    html_url: str

    @property
    def is_fork(self) -> bool:
        return self.head.repo is None or self.head.repo.id != self.base.repo.id


class Issue(Model):
    number: int
    state: str
    title: str
    body: Text = ""
    user: Author
    labels: LabelNames
    is_pull: IsSet = Field(default=False, validation_alias="pull_request")
    updated_at: datetime
    html_url: str
    repository_url: str


class Comment(Model):
    id: int
    body: Text = ""
    user: Author
    created_at: datetime
    updated_at: datetime
    html_url: str
    issue_url: str

    @property
    def issue_number(self) -> int:
        return int(self.issue_url.rpartition("/")[2])


class CheckOutput(Model):
    title: Text = ""
    summary: Text = ""
    text: Text = ""
    annotations_count: int = 0


class CheckRun(Model):
    id: int
    name: str
    head_sha: str
    app_id: int | None = Field(default=None, validation_alias=AliasPath("app", "id"))
    external_id: Text = ""
    status: str
    conclusion: str | None
    details_url: str | None = None
    html_url: str | None = None
    output: CheckOutput


class Annotation(Model):
    path: str
    start_line: int = Field(ge=1)
    end_line: int = Field(ge=1)
    annotation_level: Literal["notice", "warning", "failure"]
    message: str
    title: str | None = None


class CheckRunDraft(Model):
    name: str
    head_sha: str
    status: CheckStatus
    conclusion: Conclusion | None = None
    title: str
    summary: str
    text: str | None = None
    details_url: str | None = None
    external_id: str | None = None

    @model_validator(mode="after")
    def _concluded_when_completed(self) -> Self:
        # GitHub completes any run that is sent a conclusion, whatever its status says.
        if (self.status == "completed") != (self.conclusion is not None):
            raise ValueError("a check run has a conclusion exactly when it is completed")
        return self


class WorkflowPull(Model):
    number: int
    base_ref: str = Field(validation_alias=AliasPath("base", "ref"))
    base_sha: str = Field(validation_alias=AliasPath("base", "sha"))


class WorkflowRun(Model):
    id: int
    attempt: int = Field(default=1, validation_alias="run_attempt")
    name: Text = ""
    path: Annotated[str, AfterValidator(lambda path: re.sub(r"(\.ya?ml)@.*", r"\1", path))]
    """Less the `@ref` that GitHub may add."""
    event: str
    head_sha: str
    status: str | None
    conclusion: str | None
    html_url: str
    started_at: datetime | None = Field(default=None, validation_alias="run_started_at")
    """Of the latest attempt."""
    pull_requests: Annotated[tuple[WorkflowPull, ...], BeforeValidator(lambda pulls: pulls or ())]
    """The open pull requests with this head, as they are now. Empty for a fork."""


class Artifact(Model):
    id: int
    name: str
    size_in_bytes: int
    expired: bool
    created_at: datetime | None = None
