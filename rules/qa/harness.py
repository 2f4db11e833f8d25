"""Changes to what runs the tests. Such a change can write any report it likes, so a person looks at it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rules.qa.command import recipes_run, scripts_of
from rules.qa.findings import finding, listed
from rules.qa.suite_policy import Suite
from rules.verdict import Finding, Severity

_SETTINGS = re.compile(
    r"conftest\.py|\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|package\.json|pom\.xml|"
    r"build\.gradle(?:\.kts)?|(?:vite|vitest|jest)\.config\.\w+|\.mocharc\.\w+|(?:GNUm|m|M)akefile"
)
_FILTER = re.compile(r"deselect|modifyitems|collect_ignore|testNamePattern|(?<![\w-])-(?:k|m|t|run|skip)[ =\"']")
_HOOK = re.compile(
    r"(?m)^([ \t]*)(?:async +)?def +pytest_(runtest_makereport|runtest_logreport|sessionfinish|unconfigure|"
    r"report_teststatus|runtest_call|runtest_protocol|runtestloop|pyfunc_call|cmdline_main)\b.*\n"
    r"(?:(?:\1[ \t)].*|[ \t]*|[ \t]*#.*)\n)*"
)
_REPLACES_THE_RUN = ("runtest_protocol", "runtestloop", "pyfunc_call", "cmdline_main")
_SETS_A_RESULT = re.compile(
    r"\.(?:outcome|exitstatus|testsfailed|longrepr|excinfo)\s*=(?!=)|force_(?:result|exception)|xmlpath|\.xml\b|"
    r"""setattr\([^,]*,\s*["'](?:outcome|exitstatus)|(?:return|=)\s*\(?["']passed["']"""
)
_FORCES = re.compile(
    r"(?<!self)\.(?:_?obj|runtest)\s*=(?!=)|\bos\._exit\(|pytest\.exit\(.*\b0\)|\bxmlpath\b|"
    r"""setattr\(.*["'.](?:_?obj|runtest)["']|(?<![.\w])to(?:Be|Equal|StrictEqual|Throw)\s*[:(]|"""
    r"""specname\s*=\s*["']pytest_(?:runtest|pyfunc|sessionfinish)|\b(?:globalThis|global)\.expect\s*=(?!=)"""
)
_SHARED_SETUP = re.compile(r"conftest\.py|(?:site|user)customize\.py|.*[sS]etup.*\.[cm]?[jt]s")


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def added(self) -> list[str]:
        known = set(self.old.splitlines())
        return [line for line in self.new.splitlines() if line not in known]


def may_steer(path: str, scripts: Sequence[str]) -> bool:
    """Whether a changed file has to be read for `judge_harness` and `narrows`."""
    name = posixpath.basename(path)
    return path in scripts or path.endswith(".py") or bool(_SETTINGS.fullmatch(name) or _SHARED_SETUP.fullmatch(name))


def narrows(edits: Sequence[Edit]) -> bool:
    """Whether the change adds something that picks among tests to a runner's settings."""
    return any(_FILTER.search(line) for edit in edits if _SETTINGS.fullmatch(edit.name) for line in edit.added)


def judge_harness(edits: Sequence[Edit], suites: Sequence[Suite]) -> Iterator[Finding]:
    scripts = {path for suite in suites for path in scripts_of(suite)}
    reports = [name for suite in suites for path in suite.junit if (name := posixpath.basename(path)).endswith(".xml")]
    for edit in edits:
        if edit.path in scripts:
            if edit.old != edit.new:
                yield _signoff("command-changed", edit, "is run by the test command", [edit.new], edit.added)
        elif changed := _changed_recipes(edit, suites):
            yield _signoff("command-changed", edit, "changes what the test command runs", changed, changed)
        elif forcing := _gained_forcing(edit, reports):
            yield _signoff("results-forced", edit, "gains code that can set the tests' results", forcing, forcing)


def _signoff(name: str, edit: Edit, seen: str, accepted: list[str], shown: list[str]) -> Finding:
    return finding(
        name, Severity.SIGNOFF, f"`{edit.path}` {seen}, so the report is only as true as this change to it.",
        "Undo the change, or have a maintainer confirm that failing tests still fail.",
        accepted=accepted, path=edit.path, excerpt=listed("\n".join(shown).splitlines()) or None,
    )  # fmt: skip


def _changed_recipes(edit: Edit, suites: Sequence[Suite]) -> list[str]:
    """As they are now."""
    old, new = (recipes_run(edit.path, text, suites) for text in (edit.old, edit.new))
    return [] if old == new else new or ["(nothing)"]


def _gained_forcing(edit: Edit, reports: Sequence[str]) -> list[str]:
    known = set(_forcing(edit.name, edit.old, reports))
    return [part for part in _forcing(edit.name, edit.new, reports) if part not in known]


def _forcing(name: str, source: str, reports: Sequence[str]) -> list[str]:
    hooks = _HOOK.finditer(source + "\n") if "def pytest_" in source else ()
    parts = [hook[0].strip() for hook in hooks if _can_force(hook[2], hook[0])]
    lines = map(str.strip, source.splitlines() if _SHARED_SETUP.fullmatch(name) else ())
    code = (line for line in lines if not line.startswith(("#", "//")))
    return parts + [line for line in code if _FORCES.search(line) or any(_quotes(line, each) for each in reports)]


def _quotes(line: str, file_name: str) -> bool:
    return bool(re.search(rf"""["'/]{re.escape(file_name)}["']""", line))


def _can_force(hook: str, code: str) -> bool:
    """A hook that only watches, such as one that saves a screenshot of a failure, cannot."""
    if _SETS_A_RESULT.search(code) or _FORCES.search(code):
        return True
    if "yield" in code:
        return "except" in code and hook in (*_REPLACES_THE_RUN, "runtest_call")
    return hook in _REPLACES_THE_RUN
