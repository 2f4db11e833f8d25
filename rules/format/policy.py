"""The policy's `format` section."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from rules.format.scripts import language_named
from rules.markdown import heading_key
from rules.policy.section import GateSection, PresetValues, Section

_STRICT_TYPES = ("feat", "fix", "chore", "docs", "refactor", "test", "style", "perf")


class _Prose(Section):
    language: str = "any"
    """`en`, `ru`, `any`, or the name of a script, such as `Greek`, `Han` or `Japanese`."""

    @field_validator("language")
    @classmethod
    def _known_language(cls, name: str) -> str:
        return language_named(name)


class _Headings(Section):
    headings: tuple[str, ...] = ()
    """The headings that the body must have, each with visible content under it."""

    @field_validator("headings", mode="before")
    @classmethod
    def _no_blank_heading(cls, headings: Any) -> Any:
        if isinstance(headings, list) and not all(each is not None and heading_key(str(each)) for each in headings):
            raise ValueError("a heading has no words. In YAML `#` opens a comment, so write `What`, not `## What`")
        return headings


class TitlePolicy(_Prose):
    types: tuple[Annotated[str, Field(pattern=r"^[\w-]+$")], ...] = (*_STRICT_TYPES, "build", "ci", "revert")
    """The types that may open a title or a commit's subject."""
    scopes: tuple[Annotated[str, Field(pattern=r"^[^(),]+$", coerce_numbers_to_str=True)], ...] = ()
    """The scopes allowed. By default, any."""
    scope_required: bool = False
    """Whether a scope must be given."""
    several_scopes: bool = True
    """Whether scopes may be joined with commas, as in `fix(cart,billing): …`."""
    breaking: bool = True
    """Whether `!` may mark a breaking change."""
    max_length: int = Field(100, ge=1, strict=True)
    """The most characters in the whole line."""
    max_description: int | None = Field(None, ge=1, strict=True)
    """The most characters after the colon and its space."""
    case: Literal["any", "lower"] = "any"
    """`lower` refuses a description that opens with a capitalised word."""

    @field_validator("types")
    @classmethod
    def _some_type(cls, types: tuple[str, ...]) -> tuple[str, ...]:
        if not types:
            raise ValueError("no title could pass. List at least one type, or leave the key out")
        return types


class BodyPolicy(_Prose, _Headings):
    linked_issue: bool = False
    """Whether a pull request must close an issue of its repository, as in `Closes #31`."""


class IssuesPolicy(_Headings):
    check: bool = False
    """Whether the App checks issues, and keeps a comment and a label on those that need an edit."""
    label: str = Field("needs-format", min_length=1, max_length=50)
    """The label on an issue that needs an edit."""
    max_description: int | None = Field(None, ge=1, strict=True)
    """Replaces `title.max_description` for issues."""


class FormatPolicy(GateSection):
    title: TitlePolicy = Field(default_factory=TitlePolicy)
    """The rules for titles and for commits' subjects."""
    body: BodyPolicy = Field(default_factory=BodyPolicy)
    """The rules for a pull request's body. Its `language` holds for issues too."""
    commits: Literal["squash", "all", "none"] = "squash"
    """Which of a pull request's commits are judged: what a squash merge would land, all, or none."""
    single_line: bool = False
    """Whether an authored commit's message must be its subject alone."""
    issues: IssuesPolicy = Field(default_factory=IssuesPolicy)
    """Where issues differ from pull requests."""

    @field_validator("commits", mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        return "none" if value is False else value.strip().casefold() if isinstance(value, str) else value


def _strict(language: str, pull_headings: list[str], issue_headings: list[str]) -> dict[str, Any]:
    return {
        # The description's limit is the one that binds; 256 is GitHub's own limit on a title.
        "title": {
            "types": _STRICT_TYPES,
            "scope_required": True,
            "max_length": 256,
            "max_description": 72,
            "language": "en",
        },
        "body": {"headings": pull_headings, "language": language},
        "single_line": True,
        "issues": {"headings": issue_headings, "max_description": 80},
    }


PRESETS: PresetValues = {
    "strict": _strict("en", ["What", "Why"], ["Context", "Task", "Acceptance criteria"]),
    "strict-ru": _strict("ru", ["Что сделано", "Почему"], ["Контекст", "Задача", "Критерии приемки"]),
}
