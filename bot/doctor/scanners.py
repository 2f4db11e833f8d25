"""git and each scanner can run."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bot.doctor.diagnosis import Diagnosis, Level
from bot.settings import Settings
from rules.verdict import digest
from scanners.blobs import ScanError
from scanners.sast.program import bundled, folder_of, run
from scanners.sast.semgrep_rules import load_rules
from scanners.secrets.scanner import SecretScanError, SecretScanner

_AGAIN = "Install prgate again."


def check(settings: Settings) -> Iterator[Diagnosis]:
    yield _version("git", "Install git.")
    yield _secret_rules()
    for name in ("ruff", "zizmor"):
        yield _version(bundled(name), _AGAIN)
    for name in ("gitleaks", "semgrep"):
        if not settings.external_scanners:
            yield Diagnosis(Level.SKIPPED, f"{name} is turned off by PRGATE_EXTERNAL_SCANNERS.")
        elif shutil.which(name):
            yield _version(name, f"Install {name} again, or take it off prgate's PATH.")
        else:
            yield Diagnosis(Level.WARNING, f"{name} is not installed.", "It is optional. To add it, put it on PATH.")
    try:
        load_rules(settings.semgrep_rules, ())
    except ScanError as error:
        yield Diagnosis(Level.FAULT, str(error), "Correct PRGATE_SEMGREP_RULES, or the file that it names.")


def _version(program: str, cure: str) -> Diagnosis:
    # semgrep would otherwise ask its makers whether there is a newer release.
    quiet = ["--disable-version-check"] if program == "semgrep" else []
    try:
        with folder_of({}) as folder:
            output = run([program, "--version", *quiet], folder)
    except ScanError as error:
        return Diagnosis(Level.FAULT, str(error), cure)
    if output.status:
        return Diagnosis(Level.FAULT, f"{output.name} ends with status {output.status}.", cure)
    return Diagnosis(Level.OK, f"{output.name} {output.stdout.strip().removeprefix(output.name).strip()}")


def _secret_rules() -> Diagnosis:
    value = digest("a made-up key")[:40]
    try:
        with tempfile.TemporaryDirectory() as folder:
            masked = SecretScanner(Path(folder)).mask(f'STRIPE_KEY = "sk_live_{value}"')
    except SecretScanError as error:
        return Diagnosis(Level.FAULT, str(error), _AGAIN)
    if value in masked:
        return Diagnosis(Level.FAULT, "The secret rules missed a made-up key.", _AGAIN)
    return Diagnosis(Level.OK, "The secret rules find a made-up key.")
