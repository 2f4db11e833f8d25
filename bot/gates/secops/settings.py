"""What the base branch tells the SecOps gate: its scanners' settings and its decision records."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from posixpath import normpath

from rules.change import Blob
from rules.secops import decisions
from rules.secops.allowlist import Allowlist
from rules.secops.decisions import DecisionRecord
from rules.secops.policy import SecopsPolicy
from scanners.blobs import File, Reading, SettingsError
from scanners.git.repository import Repository, text
from scanners.sast.semgrep_rules import is_rule_file
from scanners.sast.source import decoded

GITLEAKS_FILES = (".gitleaks.toml", ".gitleaksignore")
_USUAL_SEMGREP_RULES = (".semgrep.yml", ".semgrep.yaml", ".semgrep")


@dataclass(frozen=True)
class BaseSettings:
    repository: Repository
    policy: SecopsPolicy
    entries: tuple[Blob, ...]
    gitleaks_toml: bytes | None
    gitleaksignore: bytes | None
    link_targets: tuple[str, ...]
    """Where those two really are, if they are links."""

    @property
    def paths(self) -> tuple[str, ...]:
        """The files and folders that steer a scanner."""
        return GITLEAKS_FILES + self.link_targets + _semgrep_paths(self.policy)

    def allowlist(self) -> Allowlist:
        try:
            return _parsed(self.gitleaks_toml, self.gitleaksignore)
        except ValueError as error:
            raise SettingsError(f"On the base branch, {error}") from error

    def semgrep_files(self) -> list[File]:
        blobs = [each for each in self._below(_semgrep_paths(self.policy)) if is_rule_file(each.path)]
        for path in self.policy.semgrep_rules or ():
            if not any(_is_below(blob.path, (path,)) for blob in blobs):
                raise SettingsError(f"`secops.semgrep_rules` names {path}, where the base branch has no rule file.")
        contents = dict(self.repository.blobs(blob.oid for blob in blobs))
        return [File(blob.path, contents[blob.oid]) for blob in blobs]

    def decision_blobs(self) -> list[Blob]:
        return self._below(self.policy.adrs)

    def _below(self, paths: tuple[str, ...]) -> list[Blob]:
        return [each for each in self.entries if _is_below(each.path, paths) and not each.is_link]


@lru_cache(maxsize=64)
def base_settings(repository: Repository, base: str, policy: SecopsPolicy) -> BaseSettings:
    """`base` is the id of a commit or tree, so the answer never goes stale."""
    entries = repository.tree(base, *GITLEAKS_FILES, *_semgrep_paths(policy), *policy.adrs)
    present = {entry.path for entry in entries}
    toml, ignore = (repository.read(base, path) if path in present else None for path in GITLEAKS_FILES)
    links = repository.blobs(entry.oid for entry in entries if entry.is_link and entry.path in GITLEAKS_FILES)
    return BaseSettings(repository, policy, entries, toml, ignore, tuple(normpath(text(to)) for _, to in links))


class DecisionRecords:
    name = "decision records"

    def view(self, blob: Blob) -> str | None:
        return blob.path if blob.path.lower().endswith(decisions.SUFFIXES) else None

    def read(self, files: Sequence[File]) -> list[Reading[DecisionRecord]]:
        records = (decisions.security_record(file.path, decoded(file.data)) for file in files)
        return [Reading((record,) if record else ()) for record in records]


_parsed = lru_cache(maxsize=64)(Allowlist.parse)


def _semgrep_paths(policy: SecopsPolicy) -> tuple[str, ...]:
    return _USUAL_SEMGREP_RULES if policy.semgrep_rules is None else policy.semgrep_rules


def _is_below(path: str, roots: tuple[str, ...]) -> bool:
    return f"{path}/".startswith(tuple(f"{root}/" for root in roots))
