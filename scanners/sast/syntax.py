"""prgate's own code rules, matched by ast-grep in this process."""

from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import re2
from ast_grep_py import SgNode, SgRoot

from rules.change import Blob
from rules.secops.blind_spots import Gap
from rules.secops.weakness import Weakness
from rules.verdict import Severity
from scanners.blobs import File, Reading
from scanners.sast.languages import go, java, javascript, python
from scanners.sast.rule import Rule, lines_of, weakness_at
from scanners.sast.source import MAX_MATCHES, TOO_MANY_MATCHES, Source, read_sources, reading

_LANGUAGES = {
    "python": (python.RULES, (".py", ".pyw")),
    "javascript": (javascript.RULES, (".js", ".jsx", ".mjs", ".cjs")),
    "typescript": (javascript.RULES, (".ts", ".mts", ".cts")),
    "tsx": (javascript.RULES, (".tsx",)),
    "go": (go.RULES, (".go",)),
    "java": (java.RULES, (".java",)),
}
_BY_SUFFIX = {suffix: language for language, (_, suffixes) in _LANGUAGES.items() for suffix in suffixes}


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())


class SyntaxRules:
    name = "ast-grep"

    def view(self, blob: Blob) -> str | None:
        return None if blob.is_link else language_of(blob.path)

    def read(self, files: Sequence[File]) -> list[Reading[Weakness]]:
        return read_sources(files, lambda sources: map(self._read, sources))

    def _read(self, source: Source) -> Reading[Weakness]:
        language = language_of(source.path)
        assert language
        # Most files hold nothing that a rule could match, and need no parsing.
        rules = [rule for rule in _LANGUAGES[language][0] if all(each.search(source.encoded) for each in _signs(rule))]
        if not rules:
            return Reading()
        root = SgRoot(source.text, language).root()
        matches = [(rule, node) for rule in rules for node in root.find_all(kind=rule.node, regex=rule.text)]
        weaknesses = (
            weakness_at(node, weight, rule.kind, self.name, source)
            for rule, node in matches[:MAX_MATCHES]
            if _is_its_own_match(rule, node) and (weight := rule.weigh(node))
        )
        return reading(dict.fromkeys(weaknesses), TOO_MANY_MATCHES if len(matches) > MAX_MATCHES else self._gap(root))

    def _gap(self, root: SgNode) -> Gap | None:
        error = root.find(kind="ERROR")
        if error is None:
            return None
        return Gap(f"{self.name} read around a syntax error on line {lines_of(error).start}", Severity.NOTE)


def _is_its_own_match(rule: Rule, node: SgNode) -> bool:
    """In `eval(a).trim(b)` and `log(db.query(a))` the text of both calls matches, and only one is meant."""
    given = node.field("arguments")
    if given is None:
        return True
    text = node.text()
    opening = len(text[: len(text) - len(given.text())].encode())
    return any(match.start() <= opening < match.end() for match in _compiled(rule.text).finditer(text.encode()))


@cache
def _signs(rule: Rule) -> tuple[Any, ...]:
    return tuple(_compiled(each) for each in (rule.text.removeprefix("^").removesuffix("$"), rule.needs) if each)


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode())
