"""The tables. A change here needs a migration; times are seconds since the epoch."""

from dataclasses import dataclass

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from bot.store.columns import big, json_column, serial
from rules.events import Event
from rules.policy.model import Agent
from rules.qa.run import SuiteRun
from rules.sequence import Inputs, Standing
from rules.verdict import Verdict, Waiting


class RepositoryRow(SQLModel, table=True):
    __tablename__ = "repositories"

    id: int = big(primary_key=True, sa_column_kwargs={"autoincrement": False})
    installation_id: int = big(index=True)
    full_name: str = Field(index=True)
    private: bool = True
    active: bool = True
    """False once its installation is suspended or removed, or no longer includes it."""
    caught_up_at: float = 0
    """Comments and issues up to this time have been seen."""


@dataclass(frozen=True)
class WorkflowMark:
    """Which runs of a workflow count. GitHub starts none when the base changes, and a re-run keeps the old base."""

    base_ref: str = ""
    void: int = 0
    """Runs up to this one may have tested a merge into another base."""

    def moved(self, base_ref: str, latest_run: int) -> "WorkflowMark":
        return WorkflowMark(base_ref, self.void if self.base_ref in ("", base_ref) else max(self.void, latest_run))


@dataclass(frozen=True)
class Terms:
    """What a pull request was last judged under."""

    inputs: Inputs
    seen: str
    """A digest of the pull request as GitHub lists it, to notice a delivery that never came."""
    policy: str = ""
    merge_base: str = ""
    issues: tuple[int, ...] = ()
    agent: Agent | None = None
    observe: bool = False
    uses_actions: bool = False
    workflow: WorkflowMark = WorkflowMark()


class PullRow(SQLModel, table=True):
    __tablename__ = "pulls"
    __table_args__ = (
        UniqueConstraint("repository_id", "number"),
        Index("ix_pulls_head", "repository_id", "head"),
        Index("ix_pulls_listing", "repository_id", "state", "needs_person", "changed_at"),
        Index("ix_pulls_status", "repository_id", "state", "status", "needs_person", "changed_at"),
        Index("ix_pulls_changed", "repository_id", "state", "changed_at"),
        Index("ix_pulls_period", "repository_id", "created_at", "first_pass"),
    )

    id: int = serial()
    repository_id: int = big(foreign_key="repositories.id")
    number: int
    state: str = "open"
    """`open`, `closed` or `merged`."""
    title: str = ""
    author: str = ""
    draft: bool = False
    branch: str = ""
    base_ref: str = ""
    head: str = ""
    head_since: float = 0
    """When the head was first seen, on GitHub's clock."""
    updated_at: float = 0
    """On GitHub's clock."""
    terms: Terms = json_column(Terms)
    terms_since: float = 0
    waiting: Waiting | None = json_column(Waiting, default=None)
    failures: int = 0
    """How many times in a row a gate could not judge."""
    read_at: float = 0
    """When the judge that last wrote here began to read GitHub."""
    judged_at: float = 0
    """The same, for the last judge that finished."""

    # Derived from the events with every write, so that a list needs to read no events.
    status: str = "awaiting_format"
    next_action: str = "run"
    needs_person: bool = False
    glance: Standing | None = json_column(Standing, default=None)
    """The standing without its findings, matrix and log."""
    first_pass: bool | None = None
    """Whether it got through with no rejection; None until that is known."""
    created_at: float = 0
    changed_at: float = 0

    # GitHub matches the store when these three are equal.
    revision: int = 0
    checks_revision: int = 0
    comments_revision: int = 0


class EventRow(SQLModel, table=True):
    __tablename__ = "events"

    id: int = serial()
    pull_id: int = big(foreign_key="pulls.id", index=True)
    at: float
    event: Event = json_column(Event, discriminator="kind")
    cause: str | None = Field(default=None, unique=True)
    """The comment or delivery behind it, so that a repeat adds nothing."""


class TallyRow(SQLModel, table=True):
    """The figures of one verdict, for the overview."""

    __tablename__ = "tallies"
    __table_args__ = (Index("ix_tallies_period", "repository_id", "at"),)

    id: int = serial()
    repository_id: int = big(foreign_key="repositories.id")
    at: float
    gate: str
    outcome: str
    counted: bool
    seconds: float
    """From when its inputs were first seen."""
    rules: tuple[str, ...] = json_column(tuple[str, ...])
    """The rules of its blocks and sign-offs, each once."""


class MergeGroupRow(SQLModel, table=True):
    __tablename__ = "merge_groups"

    repository_id: int = big(primary_key=True, foreign_key="repositories.id")
    head: str = Field(primary_key=True)
    active: bool = True
    observe: bool = False
    verdict: Verdict | None = json_column(Verdict, default=None)
    """None while it waits."""
    ref: str = ""
    base_ref: str = ""
    created_at: float = 0


class PostRow(SQLModel, table=True):
    """Something sent to GitHub. It is written before the call, so an unsettled row means "look before you repeat"."""

    __tablename__ = "posts"

    subject: str = Field(primary_key=True)
    """A commit or an issue of a repository."""
    name: str = Field(primary_key=True)
    content: str = ""
    """A digest of what was sent, or a label's name."""
    token: str = ""
    """Sent along with a create, to know its result by."""
    remote_id: int | None = big(default=None)
    settled: bool = False
    final: bool = False
    """A check run that is completed, and so cannot be reopened."""


class CommandRow(SQLModel, table=True):
    """A comment with slash commands that was taken up."""

    __tablename__ = "commands"

    comment_id: int = big(primary_key=True, sa_column_kwargs={"autoincrement": False})
    pull_id: int = big(foreign_key="pulls.id", index=True)
    login: str
    head: str
    at: float
    done: bool = False


class SuiteRow(SQLModel, table=True):
    __tablename__ = "suites"

    key: str = Field(primary_key=True)
    """Repository, tree and settings."""
    settings: str
    commit: str
    base: str
    head: str
    """With `base`, the change that asked for the run, whose secrets are masked in its output."""
    as_of: int = big()
    """The newest event when it was asked for: a later recheck sets it aside."""
    fresh: bool = False
    """A recheck asked for it, so no kept set-up is used either."""
    run: SuiteRun | None = json_column(SuiteRun, default=None)
    used_at: float = Field(index=True)


class WaitRow(SQLModel, table=True):
    """A job to run again when a suite has its result. A suite that nothing waits for stops."""

    __tablename__ = "waits"

    waiter: str = Field(primary_key=True)
    key: str = Field(primary_key=True, index=True)
    job: str


class WorkerRow(SQLModel, table=True):
    __tablename__ = "workers"

    id: str = Field(primary_key=True)
    seen_at: float
    """On the database's clock."""


class MemoRow(SQLModel, table=True):
    """A value that, once written, stays: a key of this server's, or a model's answer."""

    __tablename__ = "memos"

    key: str = Field(primary_key=True)
    value: str


class SignInRow(SQLModel, table=True):
    __tablename__ = "sign_ins"

    id: str = Field(primary_key=True)
    """A digest of the cookie."""
    login: str
    token: str
    """Their GitHub token, encrypted with a key that takes the cookie to work out."""
    expires_at: float = Field(index=True)
