"""The SecOps gate: runs the scanners side by side, and asks the rules what the change introduced."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from bot import folders
from bot.gates.policy import policy_edit_findings
from bot.gates.secops import local
from bot.gates.secops.code import CodeScan, scan_code
from bot.gates.secops.leaks import ChangeSecrets, SecretScan
from bot.gates.secops.optional import Failures, OptionalScanners
from bot.gates.secops.remarks import what_ran
from bot.gates.secops.settings import BaseSettings, DecisionRecords, base_settings
from bot.gates.secops.start import started_scanner
from bot.report.text import by_urgency
from rules.change import Description
from rules.policy.model import Policy
from rules.secops.allowlist import Allowlist
from rules.secops.blind_spots import pointers, settings_edits, unscanned
from rules.secops.code import code_findings
from rules.secops.decisions import checklist
from rules.secops.leaks import Leaks, Sighting
from rules.verdict import ChecklistItem, Finding, Gate, Mask, Verdict, masked
from scanners.blobs import BlobCache, BlobScanner, ScanError, SettingsError
from scanners.git import history
from scanners.git.change import Change
from scanners.git.repository import GitError, Repository
from scanners.sast import built_in
from scanners.sast.semgrep import Semgrep
from scanners.secrets.scanner import SecretScanError, SecretScanner
from scanners.sightings import BuiltInSecrets


class SecopsGate:
    """Built once for each process, and safe to share between its threads."""

    def __init__(
        self,
        *,
        key: bytes,
        cache_folder: Path,
        semgrep_rules: tuple[str, ...] = (),
        external: bool = True,
        scanner: SecretScanner | None = None,
    ) -> None:
        self._key = key
        self._semgrep_rules = semgrep_rules
        self._external = external
        self._scanner = scanner or SecretScanner(cache_folder)
        self._cache = BlobCache()

    @classmethod
    def local(cls) -> "SecopsGate":
        """The command line's gate. It reads the two scanner settings that the server does."""
        folder = folders.cache_folder()
        return cls(
            key=local.finding_key(folder),
            cache_folder=folder,
            semgrep_rules=local.semgrep_rules(),
            external=local.external_scanners(),
            scanner=started_scanner(folder),
        )

    def warm(self) -> None:
        self._scanner.warm()

    def mask(self, text: str) -> str:
        return self._scanner.mask(text)

    def mask_for(self, change: Change, description: Description, policy: Policy | None = None) -> Mask:
        """Masks by pattern, and by the values in this change. Given the policy, those that gitleaks finds too."""
        if policy and policy.secops.enabled:
            with suppress(ScanError, SecretScanError):  # `judge` reports it
                gitleaks = self._optional(base_settings(change.repository, change.base, policy.secops)).gitleaks()
                return self._scanner.masker(self._secrets_of(change, description, gitleaks).known())
        return self._scanner.masker(self._secrets_of(change, description).known())

    def secrets(
        self, change: Change, description: Description, policy: Policy, waived: Collection[str] = ()
    ) -> tuple[Finding, ...]:
        """The built-in rules' secret findings, as `judge` gives them. Raises `SecretScanError`."""
        found = self._secrets_of(change, description)
        leaks = self._leaks(base_settings(change.repository, change.base, policy.secops))
        findings = found.findings(leaks, waived)
        return masked(findings, cache(self._scanner.masker(found.known()))) if findings else ()

    def staged_secrets(self, repository: Repository, policy: Policy) -> tuple[Finding, ...]:
        """The secrets that committing the index would add."""
        head, files = history.staged(repository)
        scan = self._secret_scan(repository)
        found = scan.with_old_versions(files, scan.sightings([file.new for file in files]))
        findings = self._leaks(base_settings(repository, head, policy.secops)).at_head(files, found)
        return masked(tuple(findings), cache(self.mask))

    def judge(self, change: Change, description: Description, policy: Policy, waived: Collection[str] = ()) -> Verdict:
        """`waived` lets a secret that was waived as harmless stay waived once only the history holds it."""
        try:
            return self._judge(
                change, description, base_settings(change.repository, change.base, policy.secops), waived
            )
        except (GitError, ScanError, SecretScanError) as error:
            return Verdict(Gate.SECOPS, error=str(error), retry=True)

    def _judge(self, change: Change, description: Description, base: BaseSettings, waived: Collection[str]) -> Verdict:
        edited = tuple(settings_edits(change.files, base.paths, self._key))
        failures = Failures(repairing=bool(edited or policy_edit_findings(change)))
        optional = self._optional(base)
        found, scans = self._scan(change, description, optional, failures)
        mask = cache(self._scanner.masker(found.known()))
        leaked = found.findings(self._leaks(base), waived)
        weaknesses = [each for scan in scans for each in scan.introduced]
        gaps = [*found.gaps(), *pointers(change.files), *(gap for scan in scans for gap in scan.gaps)]
        findings = (
            *leaked,
            *code_findings(weaknesses, leaked, base.policy, mask, self._key),
            *unscanned(gaps, self._key),
            *edited,
        )
        verdict = Verdict(
            Gate.SECOPS,
            tuple(by_urgency(findings)),
            remarks=(*what_ran(change, found, scans, base.policy.exclude), *optional.skipped, *failures.remarks),
            checklist=self._checklist(change, base),
        )
        return masked(failures.applied_to(verdict), mask)

    def _scan(
        self, change: Change, description: Description, optional: OptionalScanners, failures: Failures
    ) -> tuple[ChangeSecrets, list[CodeScan]]:
        """Runs every scanner at once, and gives the results of those that did not fail."""
        gitleaks, semgrep, scans = [], [], []
        with failures.kept():
            optional.base.allowlist()
            gitleaks = optional.gitleaks()
        with failures.kept():
            semgrep = optional.semgrep()
        found = self._secrets_of(change, description)
        with ThreadPoolExecutor(thread_name_prefix="secops") as pool:
            scan = partial(scan_code, cache=self._cache, change=change, exclude=optional.base.policy.exclude)
            slowest = [_with_a_head_start(scanner, pool.submit(scan, scanner)) for scanner in semgrep]
            running = [*(pool.submit(scan, scanner) for scanner in built_in.SCANNERS), *slowest]
            second_opinions = [pool.submit(found.scan.readings, scanner, found.blobs) for scanner in gitleaks]
            found.known()  # the built-in secret rules run in this thread meanwhile
            for opinion in second_opinions:
                with failures.kept():
                    opinion.result()
                    found = self._secrets_of(change, description, gitleaks)
            for each in running:
                with failures.kept():
                    scans.append(each.result())
        return found, scans

    def _optional(self, base: BaseSettings) -> OptionalScanners:
        return OptionalScanners(base, self._external, self._semgrep_rules)

    def _secret_scan(self, repository: Repository, others: Sequence[BlobScanner[Sighting]] = ()) -> SecretScan:
        return SecretScan(self._cache, repository, (BuiltInSecrets(self._scanner), *others))

    def _secrets_of(
        self, change: Change, description: Description, others: Sequence[BlobScanner[Sighting]] = ()
    ) -> ChangeSecrets:
        return ChangeSecrets(self._secret_scan(change.repository, others), change, description)

    def _leaks(self, base: BaseSettings) -> Leaks:
        try:
            allowlist = base.allowlist()
        except SettingsError:  # `judge` reports it; until then nothing is allowed
            allowlist = Allowlist()
        return Leaks(base.policy, allowlist, self._key)

    def _checklist(self, change: Change, base: BaseSettings) -> tuple[ChecklistItem, ...]:
        readings = self._cache.scan(DecisionRecords(), change.repository, base.decision_blobs())
        records = (record for reading in readings.values() for record in reading.found)
        return checklist(records, [path for file in change.files for path in file.paths])


def _with_a_head_start(semgrep: Semgrep, scan: Future[CodeScan]) -> Future[CodeScan]:
    """semgrep ends last. Beside scanners that hold the interpreter, laying out its files takes many times as long."""
    scan.add_done_callback(lambda _: semgrep.started.set())
    semgrep.started.wait()
    return scan
