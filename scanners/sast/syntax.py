"""prgate's own code rules, matched by ast-grep in this process."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import re2
from ast_grep_py import SgNode, SgRoot

from rules.change import Blob
from rules.secops.blind_spots import Gap
from rules.secops.weakness import Weakness
from rules.verdict import Severity
from scanners.blobs import File, Reading
from scanners.sast.language import code_in, read_code, view_of
from scanners.sast.languages import go, java, javascript, python
from scanners.sast.rule import LOCAL_NAME, Rule, lines_of, weakness_at
from scanners.sast.source import MAX_MATCHES, TOO_MANY_MATCHES, Source, reading

_RULES = {
    "python": python.RULES,
    "javascript": javascript.RULES,
    "typescript": javascript.RULES,
    "tsx": javascript.RULES,
    "component": javascript.RULES,
    "go": go.RULES,
    "java": java.RULES,
}
_MOST_NAMES = 200


class SyntaxRules:
    name = "ast-grep"

    def view(self, blob: Blob) -> str | None:
        return view_of(blob)

    def read(self, files: Sequence[File]) -> list[Reading[Weakness]]:
        return read_code(files, _RULES, lambda sources: map(self._read, sources))

    def _read(self, source: Source) -> Reading[Weakness]:
        language, source = code_in(source)
        # Most files hold nothing that a rule could match, and need no parsing.
        rules = [each for rule in _RULES[language] if (each := _for_file(rule, source.encoded))]
        if not rules:
            return Reading()
        root = SgRoot(source.text, language).root()
        matches = [(rule, node) for rule in rules for node in root.find_all(kind=rule.node, regex=rule.text)]
        weaknesses = (
            weakness_at(node, weight, rule.kind, self.name, source)
            for rule, node in matches[:MAX_MATCHES]
            if _is_its_own_match(rule, node) and (weight := rule.weigh(node))
        )
        return reading(
            dict.fromkeys(weaknesses),
            TOO_MANY_MATCHES if len(matches) > MAX_MATCHES else self._gap(root, source, rules, matches),
        )

    def _gap(self, root: SgNode, source: Source, rules: list[Rule], matches: list[tuple[Rule, SgNode]]) -> Gap | None:
        errors = root.find_all(kind="ERROR")
        if not errors:
            return None
        # The parser may give up on the line after an error too.
        lines = {line for span in set(map(lines_of, errors)) for line in (*span, span.stop)}
        text = "\n".join(line for number, line in enumerate(source.lines, 1) if number in lines).encode()
        read = {rule for rule, node in matches if lines_of(node).start in lines}
        error = f"a syntax error on line {min(lines)}"
        if hidden := next((rule for rule in rules if rule not in read and _could_match(rule, text)), None):
            return Gap(f"{error} keeps {self.name} from judging what may be {hidden.kind.name}", is_broken=True)
        return Gap(f"{self.name} read around {error}", Severity.NOTE)


def _is_its_own_match(rule: Rule, node: SgNode) -> bool:
    """In `eval(a).trim(b)` and `log(db.query(a))` the text of both calls matches, and only one is meant."""
    given = node.field("arguments")
    if given is None:
        return True
    text = node.text()
    opening = len(text[: len(text) - len(given.text())].encode())
    return any(match.start() <= opening < match.end() for match in _compiled(rule.text).finditer(text.encode()))


def _for_file(rule: Rule, data: bytes) -> Rule | None:
    """The rule with the file's own names in it, if the file's text could match."""
    if rule.needs and not _compiled(rule.needs).search(data):
        return None
    if rule.names:
        names = {name.decode() for match in _compiled(rule.names).finditer(data) for name in match.groups() if name}
        # No identifier is spelt like the mark, so without names that part of the rule matches nothing.
        either = "|".join(sorted(names)[:_MOST_NAMES]).replace("$", r"\$") or LOCAL_NAME
        rule = replace(rule, text=rule.text.replace(LOCAL_NAME, f"(?:{either})"))
    return rule if _could_match(rule, data) else None


def _could_match(rule: Rule, data: bytes) -> bool:
    return bool(_compiled(rule.text.removeprefix("^").removesuffix("$")).search(data))


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode())
