"""The policy's keys for running tests."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rules.globs import matches
from rules.policy.section import GateSection, Section
from rules.verdict import digest

ONLY_SUITE = "tests"
"""The name of the suite that the flat keys, or a workflow, stand for."""


def _inside_repository(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or "\0" in text:
        raise ValueError(f"`{text}` leaves its folder. Write a relative path without `..`")
    return str(path)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("a NUL character cannot be passed to a program")
    return text


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    """YAML reads `CI: true` and `PORT: 80` as a flag and a number."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


_Text = Annotated[str, Field(min_length=1)]
_Path = Annotated[_Text, AfterValidator(_inside_repository)]
_Paths = Annotated[tuple[_Path, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
Globs = Annotated[tuple[_Text, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
_Argument = Annotated[
    str, BeforeValidator(_as_text, json_schema_input_type=str | bool | float), AfterValidator(_without_nul)
]
_Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class _RunKeys(Section):
    directory: _Path = "."
    """The folder that `setup` and `command` start in, and that `junit` is relative to."""
    setup: _Argument = ""
    """A shell command that installs dependencies. It reaches public addresses through a proxy; the tests reach none."""
    setup_inputs: Globs = ()
    """The files that `setup` reads, as globs from the repository's root. It then sees only these, and its result is
    kept until one changes. By default, the whole tree."""
    command: _Argument = ""
    """A shell command that runs the tests and writes JUnit XML."""
    junit: _Paths = ()
    """The report that `command` writes: a path, a glob, or a list of them."""
    env: dict[_Variable, _Argument] = Field(default_factory=dict)
    """Variables for `setup` and `command`. Every pull request can read them, so put no secret here."""
    timeout: int | None = Field(None, gt=0, strict=True)
    """The seconds that `command` may take. The server's own limit still holds."""


class Suite(_RunKeys):
    name: _Text = ONLY_SUITE
    """How findings name this suite."""
    paths: Globs = ()
    """Globs from the repository's root. The suite runs only when the change touches one; by default, always."""

    @cached_property
    def digest(self) -> str:
        """Of the settings that bear on a run, so that renaming a suite runs nothing again."""
        return digest(self.model_dump(mode="json", exclude={"name", "paths"}))

    @property
    def subject(self) -> str:
        """How a sentence about it opens."""
        return "The suite" if self.name == ONLY_SUITE else f"The suite `{self.name}`"

    def is_touched(self, paths: Iterable[str]) -> bool:
        return not self.paths or any(map(self.covers, paths))

    def covers(self, path: str) -> bool:
        """Whether a change to `path` calls for this suite. What it installs from counts, even outside `paths`."""
        return not self.paths or matches(path, (*self.paths, *self.setup_inputs))


class SuitesSection(_RunKeys, GateSection):
    suites: tuple[Suite, ...] = ()
    """Several suites, for a monorepo, in place of `command`."""
    source: Literal["sandbox", "actions"] = "sandbox"
    """`actions` runs nothing on the server, and takes the results of `workflow`."""
    workflow: _Text | None = None
    """With `source: actions`, the workflow that runs the tests: its file, such as `ci.yml`, or its name."""
    artifacts: Globs = ()
    """With `source: actions`, the names of the artifacts that hold JUnit XML, as globs."""
    wait_minutes: int = Field(60, gt=0, strict=True)
    """With `source: actions`, how long the workflow may take to start before QA is an error."""

    @cached_property
    def all_suites(self) -> tuple[Suite, ...]:
        """The suites that can be run, however they were written."""
        if not self.command:
            return self.suites
        return (Suite(**{key: getattr(self, key) for key in _RunKeys.model_fields}),)

    @model_validator(mode="after")
    def _suites_can_run(self) -> Self:
        stated = [key for key in _RunKeys.model_fields if getattr(self, key) != getattr(_RunKeys(), key)]
        if stated and self.suites:
            raise ValueError(f"`{stated[0]}` has no effect beside `suites`. Move it into a suite")
        if stated and not self.command:
            raise ValueError(f"`{stated[0]}` needs `command`, the shell command that runs the tests")
        names = [suite.name for suite in self.all_suites]
        for suite in self.all_suites:
            where = f"the suite `{suite.name}`" if self.suites else "the suite"
            if names.count(suite.name) > 1:
                raise ValueError(f"two suites are named `{suite.name}`. Give each its own `name`")
            if not suite.command:
                raise ValueError(f"{where} needs `command`, the shell command that runs the tests")
            if not suite.junit:
                raise ValueError(f"{where} needs `junit`, the path of the JUnit XML that its command writes")
            if suite.setup_inputs and not suite.setup:
                raise ValueError(f"{where} has `setup_inputs` but no `setup`")
        return self

    @model_validator(mode="after")
    def _source_has_its_keys(self) -> Self:
        if self.source == "actions" and not self.workflow:
            raise ValueError("`source: actions` needs `workflow`, such as `ci.yml`")
        if self.source != "actions" and (self.workflow or self.artifacts):
            raise ValueError("`workflow` and `artifacts` need `source: actions`")
        return self
