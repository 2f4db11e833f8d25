"""Runs the real gitleaks over blobs, in a folder where nothing of the change can steer it."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pydantic import BaseModel, Field, TypeAdapter

from rules.change import Blob
from rules.secops.gitleaks_settings import GitleaksSettings
from rules.secops.secret import Secret
from scanners.blobs import File, ScanError
from scanners.sast.program import folder_of, run
from scanners.secrets.error import SecretScanError
from scanners.secrets.gitleaks_rules import END_MARK, rules_toml
from scanners.secrets.names import Role
from scanners.secrets.places import Place
from scanners.secrets.providers import CONTEXTUAL_RULES, belief_in_token, title_of
from scanners.secrets.readings import readings
from scanners.secrets.values import Belief, belief_in

# gitleaks skips a file whose first bytes look like an archive's or a program's.
_FIRST_LINE = b" " * 600 + b"\n"
_LAST_LINE = f"\n\n{END_MARK}\n".encode()
# Its heap is so small that Go would otherwise spend a tenth of the run collecting it.
_GO_SETTINGS = {"GOGC": "400"}


class _Leak(BaseModel):
    rule: str = Field(alias="RuleID")
    file: str = Field(alias="File")
    line: int = Field(alias="StartLine")
    value: str = Field(alias="Secret", repr=False)


def gitleaks_installed() -> bool:
    return shutil.which("gitleaks") is not None


def scan_with_gitleaks(blobs: Iterable[tuple[Blob, bytes]], config: bytes | None) -> dict[Blob, tuple[Secret, ...]]:
    """What the rules of `config`, the base's `.gitleaks.toml`, find in each blob. `Allowlist` applies the rest.

    Raises `SecretScanError` for settings that cannot be used, and `ScanError` for a run that went wrong.
    """
    settings, contents = _usable(config), dict(blobs)
    # Files are numbered, since gitleaks skips some names and obeys others.
    named = {f"blobs/{number}": blob for number, blob in enumerate(contents)}
    files = {name: File(blob.path, next(readings(contents[blob]))) for name, blob in named.items()}
    found: dict[Blob, dict[Secret, None]] = {blob: {} for blob in contents}
    for leak in _leaks_in(files, settings) if files else ():
        if secret := _secret(leak, files[leak.file], settings):
            found[named[leak.file]][secret] = None
    return {blob: tuple(secrets) for blob, secrets in found.items()}


def _usable(config: bytes | None) -> GitleaksSettings:
    try:
        settings = GitleaksSettings.parse(config)
    except ValueError as error:
        raise SecretScanError(str(error)) from error
    if settings.extend.path:
        raise SecretScanError(
            f".gitleaks.toml extends {settings.extend.path}, which prgate does not read. Move its rules into that file."
        )
    return settings


def _leaks_in(files: Mapping[str, File], settings: GitleaksSettings) -> list[_Leak]:
    command = [
        "gitleaks", "dir", "blobs", "--config=rules.toml", "--ignore-gitleaks-allow", "--exit-code=0", "--no-banner",
        "--no-color", "--log-level=error", "--max-decode-depth=2", "--report-format=json", "--report-path=report.json",
    ]  # fmt: skip
    contents = {name: b"".join([_FIRST_LINE, file.data, _LAST_LINE]) for name, file in files.items()}
    with folder_of({"rules.toml": rules_toml(settings, files), "report.json": "", **contents}) as folder:
        output = run(command, folder, _GO_SETTINGS)
        if not output.status:
            output = replace(output, stdout=(folder / "report.json").read_text(encoding="utf-8"))
    leaks = output.report(TypeAdapter(list[_Leak]))
    if unread := files.keys() - {leak.file for leak in leaks if leak.rule == END_MARK}:
        message = f"gitleaks did not read {len(unread)} of the files, such as {files[min(unread)].path}."
        raise ScanError(message, retry=True)
    # A rule with only a path reports no value, and does so for each part of a large file.
    once = {(each.line if each.value else 0, each.rule, each.value, each.file): each for each in leaks}
    return [once[key] for key in sorted(once) if once[key].rule != END_MARK]


def _secret(leak: _Leak, file: File, settings: GitleaksSettings) -> Secret | None:
    title = title_of(leak.rule)
    if not leak.value:
        # A rule with a path and no pattern takes the whole file for the secret.
        return Secret(leak.rule, title, hashlib.sha256(file.data).hexdigest(), 1, "gitleaks")
    belief = _belief_in(leak, file.path, settings)
    return (
        Secret(leak.rule, title, leak.value, leak.line - 1, "gitleaks", belief is Belief.CONFIDENT) if belief else None
    )


def _belief_in(leak: _Leak, path: str, settings: GitleaksSettings) -> Belief:
    rule = next((rule for rule in settings.rules if rule.id == leak.rule), None)
    if rule and not rule.covers(path):  # gitleaks 8.20 gives a default rule no new path
        return Belief.HARMLESS
    if rule and rule.regex:
        return Belief.CONFIDENT
    place = Place.of(path)
    if leak.rule not in CONTEXTUAL_RULES:
        return belief_in_token(leak.rule, leak.value, place)
    # These rules raise most of gitleaks' false alarms. What deserves a block, the built-in rules find too.
    return Belief.HARMLESS if place.is_lock_file else min(Belief.POSSIBLE, belief_in(leak.value, Role.KEY, place))
