"""What a gate answers: a verdict, made of findings."""

import hashlib
import hmac
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import StrEnum
from typing import Any, TypeVar, cast

T = TypeVar("T")
Mask = Callable[[str], str]
"""Returns the text with every secret in it replaced."""


class Gate(StrEnum):
    """The gates, in the order that a pull request passes them."""

    FORMAT = "format"
    QA = "qa"
    SECOPS = "secops"

    @property
    def label(self) -> str:
        return {"format": "format", "qa": "QA", "secops": "SecOps"}[self.value]


class Severity(StrEnum):
    BLOCK = "block"
    SIGNOFF = "signoff"
    NOTE = "note"


class Outcome(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    ERROR = "error"


def digest(*parts: object, key: bytes = b"") -> str:
    """A SHA-256 over JSON-like parts, in which no two lists of parts run together."""
    return hmac.new(key, json.dumps(parts, sort_keys=True).encode(), hashlib.sha256).hexdigest()


def finding_id(rule: str, path: str | None, *accepted: str, key: bytes = b"") -> str:
    """The id of a finding. `accepted` is everything that a waiver would accept, never a commit or a line number."""
    return digest(rule, path, *accepted, key=key)[:16]


@dataclass(frozen=True)
class Finding:
    """Every text is plain, not Markdown: the report makes it inert, keeping only `backticked` spans as code."""

    id: str
    rule: str
    severity: Severity
    message: str
    fix: str
    path: str | None = None
    line: int | None = None
    excerpt: str | None = None
    """What was seen, shown as a quotation: a failure's output, a line of code."""
    suggestion: str | None = None
    """The corrected text, where one can be derived."""


class Coverage(StrEnum):
    COVERED = "covered"
    FAILING = "failing"
    UNCOVERED = "uncovered"
    MANUAL = "manual"


@dataclass(frozen=True)
class MatrixTest:
    name: str
    result: str
    """`passed`, `failed`, `skipped`, `not run` or `no assertion`."""
    path: str | None = None
    line: int | None = None
    model_reason: str | None = None
    """Set when a model, not an id, matched this test to the rule."""


@dataclass(frozen=True)
class MatrixRow:
    rule_id: str
    text: str
    coverage: Coverage
    tests: tuple[MatrixTest, ...] = ()
    path: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class ChecklistItem:
    """A security decision record that the reviewer should hold the change against."""

    title: str
    path: str
    touched: bool


@dataclass(frozen=True)
class Verdict:
    gate: Gate
    findings: tuple[Finding, ...] = ()
    error: str | None = None
    """Why the gate could not judge, and the cure."""
    retry: bool = False
    """Whether the error may pass by itself."""
    excused: bool = False
    """A rejection that is not the author's doing, such as a red base, and so costs no correction."""
    remarks: tuple[str, ...] = ()
    """Plain sentences on what was and was not checked."""
    matrix: tuple[MatrixRow, ...] = ()
    checklist: tuple[ChecklistItem, ...] = ()
    log: str = ""
    """The end of the suite's output."""
    failed_tests: tuple[str, ...] = ()
    """Kept so that a later verdict can tell a deleted test from one deleted because it failed."""

    def outcome(self, waived: Collection[str] = ()) -> Outcome:
        if self.error is not None:
            return Outcome.ERROR
        return Outcome.CHANGES_REQUESTED if self.open(Severity.BLOCK, waived) else Outcome.APPROVED

    def open(self, severity: Severity, waived: Collection[str] = ()) -> tuple[Finding, ...]:
        return tuple(f for f in self.findings if f.severity is severity and f.id not in waived)


@dataclass(frozen=True)
class Waiting:
    """A gate that has no answer yet."""

    reason: str
    needs_person: bool = False


def masked(value: T, mask: Mask) -> T:
    """A copy of a verdict, or of any nest of frozen dataclasses and tuples, with `mask` applied to its texts."""
    if type(value) is str:
        return cast(T, mask(str(value)))
    if isinstance(value, tuple):
        return cast(T, tuple(masked(item, mask) for item in value))
    if is_dataclass(value) and not isinstance(value, type):
        texts: dict[str, Any] = {f.name: masked(getattr(value, f.name), mask) for f in fields(value) if f.name != "id"}
        return replace(value, **texts)
    return value
