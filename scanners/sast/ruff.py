"""A chosen set of ruff's security rules, for Python. Those that fire on ordinary code are left out."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import PurePath

from ast_grep_py import SgNode, SgRoot
from pydantic import TypeAdapter
from pydantic.dataclasses import dataclass

from rules.change import Blob
from rules.secops import kinds
from rules.secops.blind_spots import Gap
from rules.secops.weakness import Confidence, Weakness
from scanners.blobs import File, Reading, ScanError
from scanners.sast.language import SCRIPT, read_code, view_of
from scanners.sast.nodes import arguments
from scanners.sast.program import bundled, folder_of, run
from scanners.sast.rule import Weigh, Weight, weakness_at
from scanners.sast.source import MAX_MATCHES, TOO_MANY_MATCHES, Source, reading
from scanners.sast.values import value_of
from scanners.sast.weights import always, fed_from_outside, hashed, injected, unless_the_user_asks


def _spliced(node: SgNode) -> Weight | None:
    """ruff also reports SQL that is built from constants."""
    built = [each for each in arguments(node) if each.kind() not in ("tuple", "list", "dictionary")] or [node]
    return None if all(value_of(each).is_fixed for each in built) else Weight(Confidence.POSSIBLE)


_LIKELY, _POSSIBLE = always(Confidence.LIKELY), always(Confidence.POSSIBLE)
RULES: dict[str, tuple[kinds.Kind, Weigh]] = {
    "S102": (kinds.CODE_INJECTION, injected()),
    "S103": (kinds.OPEN_PERMISSIONS, _POSSIBLE),
    "S201": (kinds.DEBUGGER_EXPOSED, _POSSIBLE),
    "S202": (kinds.UNSAFE_ARCHIVE, _POSSIBLE),
    "S301": (kinds.UNSAFE_DESERIALISATION, fed_from_outside),
    "S302": (kinds.UNSAFE_DESERIALISATION, fed_from_outside),
    "S303": (kinds.WEAK_HASH, hashed),
    "S304": (kinds.WEAK_CIPHER, _LIKELY),
    "S305": (kinds.WEAK_CIPHER, _LIKELY),
    "S306": (kinds.UNSAFE_TEMPORARY_FILE, _POSSIBLE),
    "S307": (kinds.CODE_INJECTION, injected()),
    "S308": (kinds.UNESCAPED_HTML, injected(confidence=Confidence.POSSIBLE)),
    "S314": (kinds.UNSAFE_XML, _POSSIBLE),
    "S318": (kinds.UNSAFE_XML, _POSSIBLE),
    "S323": (kinds.TLS_UNVERIFIED, unless_the_user_asks),
    "S324": (kinds.WEAK_HASH, hashed),
    "S501": (kinds.TLS_UNVERIFIED, unless_the_user_asks),
    "S502": (kinds.OLD_PROTOCOL, _LIKELY),
    "S505": (kinds.WEAK_KEY, _LIKELY),
    "S506": (kinds.UNSAFE_DESERIALISATION, _LIKELY),
    "S507": (kinds.HOST_KEY_UNVERIFIED, _POSSIBLE),
    "S602": (kinds.SHELL_INJECTION, injected()),
    "S605": (kinds.SHELL_INJECTION, injected()),
    "S608": (kinds.SQL_INJECTION, _spliced),
    "S611": (kinds.SQL_INJECTION, _POSSIBLE),
    "S701": (kinds.UNESCAPED_HTML, _POSSIBLE),
}
# ruff has to report this file, or it read nothing.
_CANARY = "canary.py"


@dataclass(frozen=True)
class _Position:
    row: int
    column: int


@dataclass(frozen=True)
class _Diagnostic:
    code: str | None
    filename: str
    location: _Position
    end_location: _Position


_REPORT = TypeAdapter(list[_Diagnostic])


class Ruff:
    name = "ruff"

    def view(self, blob: Blob) -> str | None:
        return view if (view := view_of(blob)) in ("python", SCRIPT) else None

    def read(self, files: Sequence[File]) -> list[Reading[Weakness]]:
        return read_code(files, ["python"], self._read)

    def _read(self, sources: list[Source]) -> Iterator[Reading[Weakness]]:
        texts = {f"{number}.py": source.text for number, source in enumerate(sources)} | {_CANARY: "exec(a)\n"}
        command = [
            bundled("ruff"), "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero",
            "--target-version=py314", f"--select={','.join(RULES)}", "--output-format=json", "--", *texts,
        ]  # fmt: skip
        with folder_of(texts) as folder:
            output = run(command, folder)
        by_file: dict[str, list[_Diagnostic]] = {name: [] for name in texts}
        for diagnostic in output.report(_REPORT):
            by_file[PurePath(diagnostic.filename).name].append(diagnostic)
        if not by_file.pop(_CANARY) or "Failed to lint" in output.stderr:
            raise ScanError("ruff ended without reading the files.", retry=True)
        return map(self._reading, sources, by_file.values())

    def _reading(self, source: Source, diagnostics: list[_Diagnostic]) -> Reading[Weakness]:
        if error := next((each for each in diagnostics if each.code not in RULES), None):
            return Reading(gap=Gap(f"ruff stopped at a syntax error on line {error.location.row}", is_broken=True))
        if len(diagnostics) > MAX_MATCHES:
            return Reading(gap=TOO_MANY_MATCHES)
        if not diagnostics:
            return Reading()
        root = SgRoot(source.text, "python").root()
        children = cache(SgNode.named_children)
        found = []
        for diagnostic in diagnostics:
            kind, weigh = RULES[str(diagnostic.code)]
            node = _reported(root, diagnostic, children)
            if weight := weigh(node):
                found.append(weakness_at(node, weight, kind, self.name, source))
        return reading(found)


def _reported(root: SgNode, diagnostic: _Diagnostic, children: Callable[[SgNode], list[SgNode]]) -> SgNode:
    """ruff often marks only a call's name or one argument, while a waiver has to accept the whole call."""
    start, end = ((each.row - 1, each.column - 1) for each in (diagnostic.location, diagnostic.end_location))
    path = [root]
    while inner := _around(children(path[-1]), start, end):
        path.append(inner)
    for node in reversed(path):
        if node.kind() == "call":
            return node
        if node.kind().endswith(("statement", "definition", "block")):
            break
    return path[-1]


def _around(children: list[SgNode], start: tuple[int, int], end: tuple[int, int]) -> SgNode | None:
    at = bisect_right(children, start, key=lambda child: ((first := child.range().start).line, first.column))
    return children[at - 1] if at and ((last := children[at - 1].range().end).line, last.column) >= end else None
