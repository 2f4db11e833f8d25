"""What the scanners did not see, or would stop seeing: files left unread, and edits to their settings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rules import globs
from rules.change import Blob, ChangedFile
from rules.secops.code import is_test_code
from rules.verdict import Finding, Severity, finding_id

UNSCANNED = "secops/unscanned"
SETTINGS_EDITED = "secops/settings-edited"
_OTHER_CODE = re.compile(
    r"(?i)\.(?:ipynb|astro|rb|php|rs|cs|fs|vb|kts?|scala|groovy|swift|mm?|c|h|cc|[ch]pp|cxx|dart|exs?|erl|clj|hs|lua"
    r"|p[lm]|r|jl|zig|sol|(?:ba|z)?sh|ps1|bat)$"
)


@dataclass(frozen=True)
class Gap:
    """Why a scanner did not read all of a file."""

    reason: str
    severity: Severity = Severity.SIGNOFF
    """A note where the scanner read what can be read, as around a syntax error."""
    is_broken: bool = False
    """The file is not valid in its language, as tests' fixtures often are on purpose."""

    def needs_person(self, path: str) -> bool:
        return self.severity is Severity.SIGNOFF and not (self.is_broken and is_test_code(path))


def pointers(files: Iterable[ChangedFile]) -> Iterator[tuple[Blob, Gap]]:
    for blob in (file.new for file in files):
        if blob and blob.is_submodule:
            yield blob, Gap("it is a submodule, whose code is in another repository", Severity.NOTE)
        elif blob and blob.is_link:
            yield blob, Gap("it is a link, and links are not followed", Severity.NOTE)


def edited_code(files: Iterable[ChangedFile]) -> Iterator[Blob]:
    """Edited files that may be programs in a language that prgate has no rules for."""
    for file in files:
        new = file.new
        is_edited = new and not new.is_link and not (file.old and file.old.oid == new.oid)
        if new and is_edited and (new.mode == "100755" or _OTHER_CODE.search(new.path)):
            yield new


def unscanned(gaps: Iterable[tuple[Blob, Gap]], key: bytes) -> Iterator[Finding]:
    """One finding for each file. Its id is keyed, since a blob's id could confirm a guess at a secret in it."""
    by_blob: dict[Blob, dict[Gap, None]] = {}
    for blob, gap in gaps:
        by_blob.setdefault(blob, {})[gap] = None
    for blob, its_gaps in by_blob.items():
        severity = Severity.SIGNOFF if any(gap.needs_person(blob.path) for gap in its_gaps) else Severity.NOTE
        yield Finding(
            finding_id(UNSCANNED, blob.path, blob.oid, key=key),
            UNSCANNED,
            severity,
            f"This file was not fully scanned: {'; '.join(gap.reason for gap in its_gaps)}.",
            "Mend it if it is broken. Otherwise a reviewer has to read it, unless `secops.exclude` lists it.",
            blob.path,
        )


def settings_edits(files: Iterable[ChangedFile], settings: tuple[str, ...], key: bytes) -> Iterator[Finding]:
    """`settings` are the files and folders that steer a scanner once they are on the base branch."""
    for file in files:
        if any(path in settings or globs.matches(path, settings) for path in file.paths):
            versions = (f"{blob.path} {blob.oid}" if blob else "" for blob in (file.old, file.new))
            yield Finding(
                finding_id(SETTINGS_EDITED, file.path, *versions, key=key),
                SETTINGS_EDITED,
                Severity.SIGNOFF,
                "This change edits a scanner's settings. They have no effect on it, but steer every later scan.",
                "Ask a maintainer to sign the edit off.",
                file.path,
            )
