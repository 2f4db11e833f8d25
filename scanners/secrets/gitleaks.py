"""Runs the real gitleaks over blobs, in a folder where nothing of the change can steer it."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from rules.change import Blob
from rules.secops.gitleaks_settings import GitleaksSettings
from rules.secops.secret import Secret
from scanners.secrets.error import SecretScanError
from scanners.secrets.names import Role
from scanners.secrets.places import Place
from scanners.secrets.providers import CONTEXTUAL_RULES, belief_in_token, title_of
from scanners.secrets.readings import readings
from scanners.secrets.values import Belief, belief_in

TIMEOUT_SECONDS = 600

# gitleaks skips a file whose first bytes look like an archive's or a program's.
_FIRST_LINE = b" " * 600 + b"\n"
# Every file ends with this mark, and a rule reports it: the proof that gitleaks read the file to its end.
_END_MARK = "prgate-read-to-here"


class _Leak(BaseModel):
    rule: str = Field(alias="RuleID")
    file: str = Field(alias="File")
    line: int = Field(alias="StartLine")
    value: str = Field(alias="Secret", repr=False)


def gitleaks_installed() -> bool:
    return shutil.which("gitleaks") is not None


def scan_with_gitleaks(blobs: Iterable[tuple[Blob, bytes]], config: bytes | None) -> dict[Blob, tuple[Secret, ...]]:
    """What the rules of `config`, the base's `.gitleaks.toml`, find in each blob. `Allowlist` applies the rest."""
    try:
        settings = GitleaksSettings.parse(config)
    except ValueError as error:
        raise SecretScanError(str(error)) from error
    try:
        with tempfile.TemporaryDirectory(prefix="prgate-gitleaks-") as name:
            folder = Path(name)
            (folder / "rules.toml").write_text(_rules(settings), encoding="utf-8")
            files = _write(blobs, folder / "blobs")
            leaks = _run(folder) if files else []
    except OSError as error:
        raise SecretScanError(f"gitleaks could not run: {error}") from error
    if unread := files.keys() - {leak.file for leak in leaks if leak.rule == _END_MARK}:
        raise SecretScanError(f"gitleaks did not read {len(unread)} of the files, such as {files[min(unread)].path}.")
    found: dict[Blob, dict[Secret, None]] = {blob: {} for blob in files.values()}
    for leak in sorted(leaks, key=lambda leak: (leak.line, leak.rule, leak.value)):
        blob = files[leak.file]
        if leak.rule != _END_MARK and (belief := _belief_in(leak, blob.path, settings)):
            confident = belief is Belief.CONFIDENT
            found[blob][Secret(leak.rule, title_of(leak.rule), leak.value, leak.line - 1, "gitleaks", confident)] = None
    return {blob: tuple(secrets) for blob, secrets in found.items()}


def _write(blobs: Iterable[tuple[Blob, bytes]], folder: Path) -> dict[str, Blob]:
    """Files are numbered, since gitleaks skips some names and obeys others."""
    folder.mkdir()
    files: dict[str, Blob] = {}
    for blob, data in blobs:
        name = str(len(files))
        with (folder / name).open("wb") as file:
            file.writelines([_FIRST_LINE, next(readings(data)), f"\n\n{_END_MARK}\n".encode()])
        files[f"{folder.name}/{name}"] = blob
    return files


def _rules(settings: GitleaksSettings) -> str:
    """The team's rules without their paths, which numbered files cannot match; `_belief_in` applies those."""
    if settings.extend.path:
        raise SecretScanError(
            f".gitleaks.toml extends {settings.extend.path}, which prgate does not read. Move its rules into that file."
        )
    use_default = settings.extend.use_default or not any(rule.regex for rule in settings.rules)
    rules = [
        rule.model_dump(by_alias=True, exclude={"path", "allowlist", "allowlists"}, exclude_defaults=True)
        for rule in settings.rules
        if rule.regex or (use_default and not rule.path and (rule.entropy or rule.keywords))
    ]
    mark = {"id": _END_MARK, "regex": _END_MARK, "keywords": [_END_MARK]}
    return f"extend = {_toml({'useDefault': use_default})}\nrules = {_toml([*rules, mark])}\n"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _run(folder: Path) -> list[_Leak]:
    command = [
        "gitleaks", "dir", "blobs", "--config=rules.toml", "--ignore-gitleaks-allow", "--exit-code=0", "--no-banner",
        "--no-color", "--log-level=error", "--max-decode-depth=2", "--report-format=json", "--report-path=report.json",
    ]  # fmt: skip
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise SecretScanError(f"gitleaks did not finish in {TIMEOUT_SECONDS} seconds.") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise SecretScanError(f"gitleaks failed with status {done.returncode}: {reason}")
    try:
        return TypeAdapter(list[_Leak]).validate_json((folder / "report.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        # A validation error quotes its input, which here holds secrets.
        raise SecretScanError("gitleaks left no report that can be read.") from None


def _belief_in(leak: _Leak, path: str, settings: GitleaksSettings) -> Belief:
    rule = next((rule for rule in settings.rules if rule.id == leak.rule), None)
    if rule and not rule.covers(path):
        return Belief.HARMLESS
    if rule and rule.regex:
        return Belief.CONFIDENT
    place = Place.of(path)
    if leak.rule not in CONTEXTUAL_RULES:
        return belief_in_token(leak.rule, leak.value, place)
    # These rules raise most of gitleaks' false alarms. What deserves a block, the built-in rules find too.
    return Belief.HARMLESS if place.is_lock_file else min(Belief.POSSIBLE, belief_in(leak.value, Role.KEY, place))
