"""Looks for secrets in a change: its files, each of its commits, and what its author wrote."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rules.change import Blob, ChangedFile, Description
from rules.secops.blind_spots import Gap
from rules.secops.edit import Edit
from rules.secops.leaks import Leaks, Sighting, Sightings, combined
from rules.secops.secret import Secret
from rules.verdict import Finding
from scanners.blobs import BlobCache, BlobScanner, File, Reading, gaps_in
from scanners.git.change import Change
from scanners.git.repository import Repository

_PATHS_IN_A_COMMAND = 500


@dataclass(frozen=True)
class SecretScan:
    """One repository, as one or more secret scanners see it."""

    cache: BlobCache
    repository: Repository
    scanners: Sequence[BlobScanner[Sighting]]

    def readings(self, scanner: BlobScanner[Sighting], blobs: Iterable[Blob | None]) -> dict[Blob, Reading[Sighting]]:
        return self.cache.scan(scanner, self.repository, blobs)

    def sightings(self, blobs: Collection[Blob | None]) -> dict[Blob, list[Sighting]]:
        found: dict[Blob, list[Sighting]] = {}
        for scanner in self.scanners:
            for blob, reading in self.readings(scanner, blobs).items():
                if reading.found:
                    found[blob] = combined(found.get(blob, ()), reading.found)
        return found

    def with_old_versions(self, files: Sequence[ChangedFile], new: Sightings) -> Sightings:
        """The old versions matter only where the new ones hold a secret, which is seldom."""
        return {**self.sightings([file.old for file in files]), **new} if new else new


@dataclass(frozen=True)
class _Text:
    """Something that the author wrote beside the files."""

    place: str
    content: str = field(repr=False)
    commit: str | None = None


@dataclass(frozen=True)
class ChangeSecrets:
    scan: SecretScan
    change: Change
    description: Description

    @cached_property
    def blobs(self) -> tuple[Blob, ...]:
        """Every version of a file that the change wrote, at its head or on the way there."""
        written = [*(file.new for file in self.change.files), *(edit.after for edit in self.change.edits)]
        return tuple(dict.fromkeys(filter(None, written)))

    def known(self) -> list[Secret]:
        """Every secret in the change, whether or not it is new or allowed."""
        return [each.secret for found in (*self._found.values(), *self._in_texts.values()) for each in found]

    def gaps(self) -> list[tuple[Blob, Gap]]:
        return gaps_in(self.scan.readings(self.scan.scanners[0], (file.new for file in self.change.files)))

    def findings(self, leaks: Leaks, waived: Collection[str]) -> tuple[Finding, ...]:
        files = self.change.files
        found = self.scan.with_old_versions(files, self._found)
        in_texts = (
            each for text, seen in self._in_texts.items() for each in leaks.in_text(text.place, seen, text.commit)
        )
        findings = [*leaks.at_head(files, found), *in_texts, *self._in_history(leaks, found, waived)]
        return tuple({finding.id: finding for finding in findings}.values())

    @cached_property
    def _found(self) -> Sightings:
        return self.scan.sightings(self.blobs)

    @cached_property
    def _in_texts(self) -> dict[_Text, Sequence[Sighting]]:
        texts = [
            _Text("title", self.description.title or ""),
            _Text("body", self.description.body or ""),
            *(_Text("commit message", commit.message, commit.sha) for commit in self.change.commits),
        ]
        readings = self.scan.scanners[0].read([File("", text.content.encode(errors="replace")) for text in texts])
        return {text: reading.found for text, reading in zip(texts, readings, strict=True)}

    def _in_history(self, leaks: Leaks, found: Sightings, waived: Collection[str]) -> Iterable[Finding]:
        at_either_end = set(_values(found, (blob for file in self.change.files for blob in (file.old, file.new))))
        history = self.change.edits
        suspects = [edit for edit in history if not at_either_end.issuperset(_values(found, [edit.after]))]
        if not suspects:
            return ()
        commits = {edit.commit for edit in suspects}
        parents = [old for edit in history if edit.commit in commits for old in edit.before]
        # The base may have gained the same secret since, as when an earlier part of this branch was squashed into it.
        on_base = self._on_base(suspects)
        found = {**self.scan.sightings([*parents, *on_base]), **found}
        return leaks.in_history(history, found, at_either_end.union(_values(found, on_base)), waived)

    def _on_base(self, suspects: Sequence[Edit]) -> list[Blob]:
        paths = sorted({edit.after.path for edit in suspects if edit.after})
        groups = (paths[start : start + _PATHS_IN_A_COMMAND] for start in range(0, len(paths), _PATHS_IN_A_COMMAND))
        return [blob for group in groups for blob in self.change.repository.tree(self.change.merge_base, *group)]


def _values(found: Sightings, blobs: Iterable[Blob | None]) -> Iterator[str]:
    return (each.value for blob in blobs if blob for each in found.get(blob, ()))
