"""Gathers semgrep's rules into one JSON text, which semgrep loads many times faster than YAML."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import yaml

from rules.verdict import digest
from scanners.blobs import File, ScanError, SettingsError

MAX_JSON_LENGTH = 32 * 2**20
_SUFFIXES = (".yml", ".yaml", ".json")
_TEST_TARGET = re.compile(r"\.test(?:\.fixed)?\.ya?ml$")
_REMOTE = re.compile(r"[prs]/[\w./:-]+$|https://")


@dataclass(frozen=True, eq=False)
class SemgrepRules:
    entries: tuple[str, ...]
    """Each rule, as JSON."""
    messages: dict[str, str]
    """Each rule's message by its id, before semgrep fills matched code, and so perhaps a secret, into it."""
    remote: tuple[str, ...]
    """Registry names and addresses, which semgrep fetches itself."""

    def __bool__(self) -> bool:
        return bool(self.entries or self.remote)

    @cached_property
    def digest(self) -> str:
        return digest(self.entries, self.remote)


def is_rule_file(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES) and not _TEST_TARGET.search(path)


def load_rules(named_by_operator: Iterable[str], from_base: Iterable[File]) -> SemgrepRules:
    remote, files = [], list(from_base)
    for name in named_by_operator:
        if _REMOTE.match(name) and not Path(name).exists():
            remote.append(name)
        else:
            files.extend(_files_at(Path(name)))
    return _gathered(tuple(files), tuple(remote))


def _files_at(path: Path) -> list[File]:
    try:
        if not path.is_dir():
            return [File(str(path), path.read_bytes())]
        # A checkout of a rule collection has settings of its own in hidden files and folders.
        shown = (each for each in sorted(path.rglob("*")) if "/." not in f"/{each.relative_to(path)}")
        return [File(str(each), each.read_bytes()) for each in shown if is_rule_file(each.name)]
    except OSError as error:
        raise ScanError(f"The semgrep rules at {path} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=8)
def _gathered(files: tuple[File, ...], remote: tuple[str, ...]) -> SemgrepRules:
    entries: dict[str, None] = {}
    messages, room = {}, MAX_JSON_LENGTH
    for file in files:
        for rule in _rules_in(file):
            # Written piece by piece, since a few YAML aliases can stand for gigabytes.
            pieces = []
            try:
                for piece in json.JSONEncoder(default=str).iterencode(rule):
                    pieces.append(piece)
                    if (room := room - len(piece)) < 0:
                        raise SettingsError(f"The semgrep rules come to over {MAX_JSON_LENGTH // 2**20} MB.")
            except (TypeError, ValueError) as error:
                raise SettingsError(f"{file.path} holds a semgrep rule that is not plain data: {error}.") from error
            entries["".join(pieces)] = None
            messages[str(rule.get("id"))] = str(rule.get("message", ""))
    return SemgrepRules(tuple(entries), messages, remote)


def _rules_in(file: File) -> list[dict[str, Any]]:
    try:
        is_json = file.path.lower().endswith(".json")
        document = json.loads(file.data) if is_json else yaml.load(file.data, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SettingsError(
            f"The semgrep rules in {file.path} cannot be read: {' '.join(str(error).split())}"
        ) from error
    rules = document.get("rules") if isinstance(document, dict) else None
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise SettingsError(f"{file.path} is among the semgrep rules, but has no `rules:` list.")
    return rules
