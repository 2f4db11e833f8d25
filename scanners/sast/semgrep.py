"""Runs the real semgrep over blobs, with rules from the operator or the base branch."""

import json
import re
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field, TypeAdapter

from rules.change import Blob
from rules.secops.blind_spots import Gap
from rules.secops.kinds import CREDENTIALS, Kind
from rules.secops.weakness import Confidence, Weakness
from rules.verdict import Severity
from scanners.blobs import File, Reading, ScanError, SettingsError
from scanners.sast.language import language_of
from scanners.sast.program import folder_of, run
from scanners.sast.semgrep_rules import SemgrepRules
from scanners.sast.source import MAX_BYTES, Source, read_sources, reading

# semgrep ends well when no rule applies to any file, and also when it read nothing. This rule tells the two apart.
_CANARY = "prgate-canary"
_CANARY_RULE = json.dumps(
    {
        "id": _CANARY,
        "languages": ["regex"],
        "severity": "INFO",
        "message": _CANARY,
        "pattern-regex": _CANARY,
        "paths": {"include": [_CANARY]},
    }
)
_NOT_CODE = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|whl|woff2?|[ot]tf|mp[34]|wasm|so|dll|exe)$")
_ABOUT_CREDENTIALS = re.compile(r"(?i)secret|password|credential|token|api-?key|private-?key")
_NAME_BYTES = 200
_MAX_DEPTH = 16


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Result(_Part):
    check_id: str
    path: str
    line: int = Field(validation_alias=AliasPath("start", "line"))
    last_line: int = Field(validation_alias=AliasPath("end", "line"))
    start: int = Field(validation_alias=AliasPath("start", "offset"))
    end: int = Field(validation_alias=AliasPath("end", "offset"))
    message: str = Field(validation_alias=AliasPath("extra", "message"))
    severity: str = Field(validation_alias=AliasPath("extra", "severity"))
    metadata: dict[str, Any] = Field({}, validation_alias=AliasPath("extra", "metadata"))


class _Error(_Part):
    level: str
    type: Any
    message: str = ""
    path: str | None = None

    @property
    def gap(self) -> Gap:
        kind = self.type[0] if isinstance(self.type, list) else self.type
        if kind == "PartialParsing":
            return Gap("semgrep read around a syntax error", Severity.NOTE)
        return Gap(f"semgrep gave up on it ({kind})", is_broken="syntax" in str(kind).lower())


class _Report(_Part):
    results: list[_Result]
    errors: list[_Error]


def semgrep_installed() -> bool:
    return shutil.which("semgrep") is not None


@dataclass(frozen=True)
class Semgrep:
    rules: SemgrepRules
    started: threading.Event = field(default_factory=threading.Event)
    """Set once its files are laid out, after which it needs this process no more until it ends."""
    name = "semgrep"

    def view(self, blob: Blob) -> tuple[str, str] | None:
        return None if blob.is_link or _NOT_CODE.search(blob.path) else (self.rules.digest, blob.path)

    def read(self, files: Sequence[File]) -> list[Reading[Weakness]]:
        readings = read_sources(files, self._read)
        too_large = Reading[Weakness](gap=Gap("it is too large for semgrep", Severity.NOTE))
        # A large file that is not code in a language that prgate knows is most likely data, and needs no person.
        return [
            too_large if len(file.data) > MAX_BYTES and not language_of(file) else each
            for file, each in zip(files, readings, strict=True)
        ]

    def _read(self, sources: list[Source]) -> Iterator[Reading[Weakness]]:
        named = _named(sources)
        report = self._run({name: source.text for name, source in named.items()} | {_CANARY: _CANARY})
        gaps = {error.path: error.gap for error in sorted(report.errors, key=lambda each: each.gap.severity)}
        by_file: dict[str, list[_Result]] = {}
        for result in report.results:
            if result.check_id != _CANARY:
                by_file.setdefault(result.path, []).append(result)
        for name, source in named.items():
            results = sorted(by_file.get(name, ()), key=lambda each: (each.start, each.check_id))
            yield reading((self._weakness(source, result) for result in results), gaps.get(name))

    def _run(self, texts: dict[str, str]) -> _Report:
        rules = f'{{"rules": [{", ".join([*self.rules.entries, _CANARY_RULE])}]}}'
        command = [
            "semgrep", "scan", "--experimental", "--metrics=off", "--disable-version-check", "--disable-nosem",
            "--no-git-ignore", "--max-target-bytes=0", "--no-rewrite-rule-ids", "--project-root=.", "--json", "--quiet",
            "--config=../rules.json", *(f"--config={name}" for name in self.rules.remote), "--", *texts,
        ]  # fmt: skip
        with folder_of({"rules.json": rules} | {f"files/{name}": text for name, text in texts.items()}) as folder:
            # semgrep reads a script's language from its first line only if the file may be run.
            for name in (name for name, text in texts.items() if text.startswith("#!")):
                (folder / "files" / name).chmod(0o700)
            self.started.set()
            output = run(command, folder / "files")
        # After a failure too, the report is what says which rule is wrong.
        report = output.report(TypeAdapter(_Report), despite_status=output.stdout.startswith("{"))
        if fault := next((each for each in report.errors if each.level == "error" and each.path not in texts), None):
            message = f"semgrep cannot use its rules: {' '.join(fault.message.split())}"
            raise SettingsError(message, retry=bool(self.rules.remote))
        if output.status or all(result.check_id != _CANARY for result in report.results):
            raise ScanError("semgrep ended without reading the files.", retry=True)
        return report

    def _weakness(self, source: Source, result: _Result) -> Weakness:
        cwe = re.search(r"(?i)CWE-(\d+)", str(result.metadata.get("cwe")))
        message = self.rules.messages.get(result.check_id, result.message)
        kind = Kind(
            f"semgrep/{result.check_id}",
            int(cwe[1]) if cwe else CREDENTIALS if _ABOUT_CREDENTIALS.search(result.check_id) else None,
            " ".join(message.split()).rstrip("."),
            "Change the code as the rule advises.",
        )
        is_grave = result.severity in ("ERROR", "HIGH", "CRITICAL")
        is_sure = str(result.metadata.get("confidence", "HIGH")).upper() == "HIGH"
        confidence = Confidence.CERTAIN if is_grave and is_sure else Confidence.POSSIBLE
        code = source.encoded[result.start : result.end].decode(errors="replace")
        return source.weakness(kind, confidence, self.name, range(result.line, result.last_line + 1), code)


def _named(sources: list[Source]) -> dict[str, Source]:
    """Each file under its own path, which rules may ask for, unless that path could escape, steer or collide."""
    named: dict[str, Source] = {}
    files, folders = {_CANARY}, set[str]()
    for number, source in enumerate(sources):
        name = source.path
        steps = name.casefold().split("/")
        above = {"/".join(steps[:depth]) for depth in range(1, len(steps))}
        is_unsafe = len(steps) > _MAX_DEPTH or any(
            step in ("", ".", "..", ".git", ".semgrepignore", ".gitignore") or len(step.encode()) > _NAME_BYTES
            for step in steps
        )
        if is_unsafe or name.startswith(_CANARY) or {name.casefold(), *above} & files or name.casefold() in folders:
            name = f"{_CANARY}-{number}{PurePosixPath(name).suffix[:20]}"
        else:
            files.add(name.casefold())
            folders |= above
        named[name] = source
    return named
