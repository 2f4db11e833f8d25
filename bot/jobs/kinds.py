"""The jobs. Each holds ids only, never a title, a body or a token.

A queued job outlives an upgrade, so keep each `kind`, and give a new field a default.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bot.commands.parse import Invocation
from rules.verdict import digest


class Queue(StrEnum):
    """Separate queues keep slow work away from quick work."""

    JUDGE = "judge"
    SUITE = "suite"
    PUBLISH = "publish"
    UPKEEP = "upkeep"


@dataclass(frozen=True)
class Place:
    """A repository, and the installation that reaches it. Its name may be out of date."""

    installation_id: int
    repository_id: int
    name: str


@dataclass(frozen=True)
class Judge:
    place: Place
    number: int
    head: str | None = None
    """The head that the delivery announced."""
    hinted_at: float | None = None
    """When the delivery came. A judge that began later has done this one's work."""
    woken: bool = False
    """A suite that it waited for has ended."""
    kind: Literal["judge"] = "judge"


@dataclass(frozen=True)
class JudgeCommit:
    """Something that a gate reads changed for whatever has this head, such as a workflow's run."""

    place: Place
    head: str
    rerun_by: str | None = None
    """Who pressed GitHub's Re-run button."""
    cause: str | None = None
    kind: Literal["judge_commit"] = "judge_commit"


@dataclass(frozen=True)
class JudgeGroup:
    place: Place
    head: str
    ref: str
    base_ref: str
    woken: bool = False
    kind: Literal["judge_group"] = "judge_group"


@dataclass(frozen=True)
class JudgeIssue:
    place: Place
    number: int
    kind: Literal["judge_issue"] = "judge_issue"


@dataclass(frozen=True)
class Obey:
    """Carries out the slash commands in a new comment."""

    place: Place
    number: int
    comment_id: int
    commands: str
    """A digest of the commands as first written: anyone with write permission can edit another's comment."""
    kind: Literal["obey"] = "obey"


def commands_digest(commands: Iterable[Invocation]) -> str:
    return digest([(each.name, each.arguments) for each in commands])


@dataclass(frozen=True)
class RunSuite:
    place: Place
    key: str
    kind: Literal["suite"] = "suite"


@dataclass(frozen=True)
class PublishChecks:
    place: Place
    head: str
    kind: Literal["publish_checks"] = "publish_checks"


@dataclass(frozen=True)
class PublishComments:
    place: Place
    number: int
    kind: Literal["publish_comments"] = "publish_comments"


@dataclass(frozen=True)
class Notify:
    place: Place
    number: int
    kind: Literal["notify"] = "notify"


@dataclass(frozen=True)
class CatchUp:
    place: Place
    base_ref: str | None = None
    """Only if an open pull request goes into this branch."""
    kind: Literal["catch_up"] = "catch_up"


@dataclass(frozen=True)
class Survey:
    """Finds the repositories of one installation, or of all, and catches up with each."""

    installation_id: int | None = None
    kind: Literal["survey"] = "survey"


Single = (
    Judge
    | JudgeCommit
    | JudgeGroup
    | JudgeIssue
    | Obey
    | RunSuite
    | PublishChecks
    | PublishComments
    | Notify
    | CatchUp
    | Survey
)


@dataclass(frozen=True)
class Spread:
    """Deliveries that came together, stored as one job since that is several times quicker. It enqueues each."""

    deliveries: dict[str, Annotated[Single, Field(discriminator="kind")]]
    kind: Literal["spread"] = "spread"


Job = Single | Spread
JOB: TypeAdapter[Job] = TypeAdapter(Annotated[Job, Field(discriminator="kind")])


def place_in(job: Job) -> Place | None:
    return None if isinstance(job, Survey | Spread) else job.place


def route(job: Job) -> tuple[Queue, str]:
    """A job's queue, and its subject: jobs with the same subject in one repository run one at a time, in order."""
    match job:
        case Judge() | Obey() | JudgeIssue():
            return Queue.JUDGE, str(job.number)
        case JudgeCommit() | JudgeGroup():
            return Queue.JUDGE, job.head
        case Spread():
            return Queue.JUDGE, min(job.deliveries)
        case RunSuite():
            return Queue.SUITE, job.key
        case PublishChecks():
            return Queue.PUBLISH, job.head
        case PublishComments():
            return Queue.PUBLISH, str(job.number)
        case Notify():
            return Queue.UPKEEP, str(job.number)
        case CatchUp() | Survey():
            return Queue.UPKEEP, job.kind
