"""The settings that gitleaks is given, for files that it knows only by number."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from rules.secops.gitleaks_settings import GitleaksSettings, Rule
from scanners.blobs import File
from scanners.secrets.names import Role
from scanners.secrets.places import Place
from scanners.secrets.readings import base64_texts
from scanners.secrets.values import SHORTEST_GENERATED, belief_in

END_MARK = "prgate-read-to-here"
"""Every file ends with it, and a rule reports it: the proof that gitleaks read the file to its end."""

_GENERIC_RULE = "generic-api-key"
_ONLY_WORDS = re.sub(rb"[^\w.=+/-]", b" ", bytes(range(256)))
"""A table that leaves the bytes of which the generic rule makes values, and turns the rest into spaces."""
_MOST_BYTES_WEIGHED = 2**20
_ONLY_LETTERS = re.compile(rb"[A-Za-z_.-]+")
_LONGEST_WEIGHED = 150
_PERCENT_ESCAPE = re.compile(rb"%[\dA-Fa-f]{2}")
_HEX_RUN = re.compile(rb"[\dA-Fa-f]{32}")


def rules_toml(settings: GitleaksSettings, files: Mapping[str, File]) -> str:
    """`files` are by the names that gitleaks sees. Allowlists are left out, since `Allowlist` applies them."""
    use_default = settings.extend.use_default or not any(rule.regex for rule in settings.rules)
    rules = [
        _for_numbered_files(rule, files)
        for rule in settings.rules
        if rule.regex or rule.path or (use_default and (rule.entropy or rule.keywords))
    ]
    if use_default and all(rule["id"] != _GENERIC_RULE for rule in rules):
        # This one rule takes half of gitleaks' time, so it reads only the files where a report of it could count.
        names = (name for name, file in files.items() if _may_hold_a_key(file))
        rules.append({"id": _GENERIC_RULE, "path": _one_of(names)})
    mark = {"id": END_MARK, "regex": END_MARK, "keywords": [END_MARK]}
    return f"extend = {_toml({'useDefault': use_default})}\nrules = {_toml([*rules, mark])}\n"


def _for_numbered_files(rule: Rule, files: Mapping[str, File]) -> dict[str, Any]:
    table = rule.model_dump(by_alias=True, exclude={"allowlist", "allowlists"}, exclude_defaults=True)
    if rule.path:
        table["path"] = _one_of(name for name, file in files.items() if rule.covers(file.path))
    return table


def _one_of(names: Iterable[str]) -> str:
    return f"^(?:{'|'.join(names)})$"


def _may_hold_a_key(file: File) -> bool:
    """Whether any value that the generic rule can cut out of the file, or decode from it, may be believed a key."""
    if len(file.data) > _MOST_BYTES_WEIGHED or _PERCENT_ESCAPE.search(file.data):
        return True
    place = Place.of(file.path)
    words = set(file.data.translate(_ONLY_WORDS).split())
    for word in (each for each in words if len(each) >= SHORTEST_GENERATED[Role.KEY]):
        if len(word) > _LONGEST_WEIGHED or _HEX_RUN.search(word) or any(base64_texts(word)):
            return True
        # A value runs to the end of its word, from the start or from an equals sign. The rule drops one of letters.
        values = (word, *(word[sign.end() :] for sign in re.finditer(b"=", word)))
        if any(belief_in(each.decode(), Role.KEY, place) for each in values if not _ONLY_LETTERS.fullmatch(each)):
            return True
    return False


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
