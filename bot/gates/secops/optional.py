"""Which of the optional scanners run, and what becomes of a scanner that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from bot.gates.secops.settings import BaseSettings
from rules.secops.leaks import Sighting
from rules.verdict import Verdict
from scanners.blobs import BlobScanner, ScanError, SettingsError
from scanners.sast.semgrep import Semgrep, semgrep_installed
from scanners.sast.semgrep_rules import load_rules
from scanners.secrets.gitleaks import gitleaks_installed
from scanners.secrets.scanner import SecretScanError
from scanners.sightings import Gitleaks


@dataclass
class OptionalScanners:
    base: BaseSettings
    external: bool
    operators_rules: tuple[str, ...]
    skipped: list[str] = field(default_factory=list)
    """A sentence for each scanner that was left out, with how to enable it."""

    def gitleaks(self) -> list[BlobScanner[Sighting]]:
        return [Gitleaks(self.base.gitleaks_toml)] if self._runs("gitleaks", gitleaks_installed()) else []

    def semgrep(self) -> list[Semgrep]:
        if not self._runs("semgrep", semgrep_installed()):
            return []
        if rules := load_rules(self.operators_rules, self.base.semgrep_files()):
            return [Semgrep(rules)]
        self._skip("semgrep", "has no rules", "Name some in `secops.semgrep_rules` or PRGATE_SEMGREP_RULES.")
        return []

    def _runs(self, name: str, installed: bool) -> bool:
        policy = self.base.policy
        if name in policy.skip:
            self._skip(name, "is listed in `secops.skip`", "Take it out of that list to enable it.")
        elif not self.external and name not in policy.require:
            self._skip(name, "is turned off by PRGATE_EXTERNAL_SCANNERS", "List it in `secops.require` to enable it.")
        elif not installed:
            self._skip(name, "is not installed", "Put it on prgate's PATH to enable it.")
        else:
            return True
        return False

    def _skip(self, name: str, reason: str, cure: str) -> None:
        if name in self.base.policy.require:
            raise ScanError(f"`secops.require` names {name}, but it {reason}. {cure}")
        self.skipped.append(f"Skipped {name}: it {reason}. {cure}")


@dataclass
class Failures:
    """One scanner's failure makes the verdict an error, and leaves the other scanners' findings in it."""

    repairing: bool
    """Whether the change edits the settings. It could not mend broken ones if they kept it from being judged."""
    errors: list[ScanError] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @contextmanager
    def kept(self) -> Iterator[None]:
        try:
            yield
        except SecretScanError as error:
            self.errors.append(ScanError(str(error), retry=True))
        except ScanError as error:
            if self.repairing and isinstance(error, SettingsError) and not error.retry:
                self.remarks.append(f"Left out broken settings, which this change may be mending. {error}")
            else:
                self.errors.append(error)

    def applied_to(self, verdict: Verdict) -> Verdict:
        if not self.errors:
            return verdict
        return replace(verdict, error=" ".join(map(str, self.errors)), retry=any(each.retry for each in self.errors))
