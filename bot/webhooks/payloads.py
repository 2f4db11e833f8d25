"""The few fields of a delivery that say where to look. The rest is read live from GitHub."""

from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field

from bot.jobs.kinds import Place

Id = Annotated[int, Field(ge=0, lt=2**63)]
Number = Annotated[int, Field(ge=0, lt=2**31)]
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Name = Annotated[str, Field(max_length=1024, pattern=r"^[^\x00-\x20]+$")]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    action: str | None = None
    installation_id: Id | None = Field(None, validation_alias=AliasPath("installation", "id"))


class RepositoryPayload(Payload):
    repository_id: Id = Field(validation_alias=AliasPath("repository", "id"))
    repository_name: Name = Field(validation_alias=AliasPath("repository", "full_name"))

    @property
    def place(self) -> Place:
        assert self.installation_id is not None
        return Place(self.installation_id, self.repository_id, self.repository_name)


class PullPayload(RepositoryPayload):
    number: Number = Field(validation_alias=AliasPath("pull_request", "number"))
    head: Sha = Field(validation_alias=AliasPath("pull_request", "head", "sha"))


class IssuePayload(RepositoryPayload):
    number: Number = Field(validation_alias=AliasPath("issue", "number"))


class CommentPayload(IssuePayload):
    pull: object = Field(None, validation_alias=AliasPath("issue", "pull_request"))
    comment_id: Id = Field(validation_alias=AliasPath("comment", "id"))
    body: str | None = Field(None, validation_alias=AliasPath("comment", "body"))


class RunPayload(RepositoryPayload):
    head: Sha = Field(
        validation_alias=AliasChoices(
            *(AliasPath(key, "head_sha") for key in ("check_run", "check_suite", "workflow_run"))
        )
    )
    sender: Name | None = Field(None, validation_alias=AliasPath("sender", "login"))


class MergeGroupPayload(RepositoryPayload):
    head: Sha = Field(validation_alias=AliasPath("merge_group", "head_sha"))
    ref: Name = Field(validation_alias=AliasPath("merge_group", "head_ref"))
    base_ref: Name = Field(validation_alias=AliasPath("merge_group", "base_ref"))


class PushedCommit(BaseModel):
    added: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class PushPayload(RepositoryPayload):
    ref: Name
    forced: bool = False
    commits: tuple[PushedCommit, ...] = ()


class AnyPayload(BaseModel):
    """Of an event that prgate does not use, all that is asked is a JSON object."""
