"""Which weaknesses a change introduces, and which of those block."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rules.change import Blob, ChangedFile
from rules.secops.kinds import CREDENTIALS, SHELL_INJECTION
from rules.secops.policy import SecopsPolicy
from rules.secops.weakness import Confidence, Weakness
from rules.verdict import Finding, Mask, Severity, finding_id

EXCERPT_LENGTH = 300
_LAYOUT = str.maketrans("", "", " \t\r\n,;'\"`\\")
_TEST_CODE = re.compile(
    r"(?i:(?:^|/)(?:tests?|testing|__tests__|specs?|e2e|testdata|fixtures|__fixtures__|__mocks__|benchmarks?)/)"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest)\.py$|[._-](?:test|spec)\.\w+$|(?:Tests?|(?<![A-Z])IT)\.java$"
)
_RELEASE_SCRIPT = re.compile(r"(?:scripts?|tools|extra|hack|build|ci)/(?:.*[/_-])?(?:release|publish|changelog)[/._-]")


def is_test_code(path: str) -> bool:
    return bool(_TEST_CODE.search(path))


def is_judged_harder(old_path: str, new_path: str) -> bool:
    """Whether a file's move takes it out of a place where less blocks."""
    return any(place(old_path) and not place(new_path) for place in (_TEST_CODE.search, _RELEASE_SCRIPT.match))


def without_layout(code: str) -> str:
    """What a formatter leaves as it was."""
    return code.translate(_LAYOUT)


@dataclass(frozen=True, eq=False)
class Placed:
    """A weakness in one version of a changed file."""

    weakness: Weakness
    path: str
    file: ChangedFile
    inherited_suppression: bool = False

    @property
    def confident(self) -> bool:
        """Tests misuse calls on purpose, and a release script's commands hold the values of whoever runs it."""
        is_own_command = self.weakness.kind == SHELL_INJECTION and _RELEASE_SCRIPT.match(self.path)
        is_lenient = is_own_command or is_test_code(self.path)
        return self.weakness.confidence >= (Confidence.CERTAIN if is_lenient else Confidence.LIKELY)

    @property
    def identity(self) -> Hashable:
        return self.weakness.kind.name, self.confident, without_layout(self.weakness.code + self.weakness.sources)


def introduced(files: Sequence[ChangedFile], found: Mapping[Blob, Sequence[Weakness]]) -> list[Placed]:
    """One scanner's weaknesses at the head, less those that the base had, in the same file or in one that lost them.

    Each old weakness excuses one new one, so a copy counts as introduced.
    """
    new = [Placed(each, file.new.path, file) for file in files if file.new for each in found.get(file.new, ())]
    old = [Placed(each, file.old.path, file) for file in files if file.old for each in found.get(file.old, ())]
    pairings: tuple[Callable[[Placed], Hashable], ...] = (
        lambda each: (each.identity, each.weakness.suppressed, each.file),
        lambda each: (each.identity, each.weakness.suppressed),
    )
    for key in pairings:
        new, old = _unpaired(new, old, key)
    # Taking a suppression away introduces nothing, while adding one needs a person.
    suppressed = [each for each in new if each.weakness.suppressed]
    plain, old = _unpaired([each for each in new if not each.weakness.suppressed], old, lambda each: each.identity)
    return plain + list(_with_inherited_suppressions(suppressed, old))


def _unpaired(
    new: list[Placed], old: list[Placed], key: Callable[[Placed], Hashable]
) -> tuple[list[Placed], list[Placed]]:
    waiting = defaultdict(list)
    for each in old:
        waiting[key(each)].append(each)
    left = [each for each in new if not ((partners := waiting[key(each)]) and partners.pop())]
    return left, [each for partners in waiting.values() for each in partners]


def _with_inherited_suppressions(suppressed: list[Placed], gone: list[Placed]) -> Iterator[Placed]:
    """A line that the base suppressed keeps that through a small edit."""
    before = defaultdict(list)
    for each in gone:
        if each.weakness.suppressed:
            before[each.file, each.weakness.kind.name].append(each.weakness)
    for each in suppressed:
        candidates = before[each.file, each.weakness.kind.name]
        earlier = next((old for old in candidates[:20] if _is_small_edit(old, each.weakness)), None)
        if earlier:
            candidates.remove(earlier)
        yield Placed(each.weakness, each.path, each.file, inherited_suppression=earlier is not None)


def _is_small_edit(old: Weakness, new: Weakness) -> bool:
    likeness = SequenceMatcher(None, old.code[:EXCERPT_LENGTH], new.code[:EXCERPT_LENGTH], autojunk=False)
    return new.confidence <= old.confidence and likeness.ratio() > 0.7


def code_findings(
    placed: Sequence[Placed], secrets: Sequence[Finding], policy: SecopsPolicy, mask: Mask, key: bytes
) -> Iterator[Finding]:
    """`secrets` are the findings of the secret scanners, which a code rule about credentials would repeat."""
    leaks = {(each.path, each.line) for each in secrets if each.severity is not Severity.NOTE}
    copies: Counter[tuple[str, ...]] = Counter()
    for each in _shown_once(placed):
        weakness, kind = each.weakness, each.weakness.kind
        # A rule about credentials may match one that `mask` does not know.
        confidential = kind.family == CREDENTIALS
        if confidential and (each.path, weakness.line) in leaks:
            continue
        code = mask(weakness.code)
        ruling = _ruling(each, policy)
        rule = ruling.rule
        accepted = (kind.name, " ".join(f"{code} {mask(weakness.sources)}".split()), str(each.confident))
        copies[rule, each.path, *accepted] += 1
        copy = str(copies[rule, each.path, *accepted])
        identifier = finding_id(rule, each.path, *accepted, copy, key=key if confidential else b"")
        excerpt = None if confidential else code[:EXCERPT_LENGTH] + "…" * (len(code) > EXCERPT_LENGTH)
        yield Finding(identifier, rule, ruling.severity, ruling.message, ruling.fix, each.path, weakness.line, excerpt)


@dataclass(frozen=True)
class _Ruling:
    rule: str
    severity: Severity
    message: str
    fix: str


def _ruling(placed: Placed, policy: SecopsPolicy) -> _Ruling:
    kind = placed.weakness.kind
    rule = f"secops/{kind.name}"
    seen = f"{kind.message} ({f'CWE-{kind.cwe}, ' if kind.cwe else ''}found by {placed.weakness.scanner})."
    blocks = placed.confident or policy.block == "all"
    if placed.inherited_suppression:
        message = f"{seen} The base branch suppresses it, and this change edits it."
        return _Ruling(rule, Severity.NOTE, message, kind.fix)
    if placed.weakness.suppressed and (blocks or not is_test_code(placed.path)):
        message = f"{seen} This change adds a comment that suppresses it."
        fix = f"{kind.fix} Or ask a maintainer to sign it off."
        return _Ruling("secops/suppression", Severity.SIGNOFF, message, fix)
    return _Ruling(rule, Severity.BLOCK if blocks else Severity.NOTE, seen, kind.fix)


def _shown_once(placed: Sequence[Placed]) -> list[Placed]:
    """Of two scanners' reports of one flaw, the more confident stays, or else the first."""
    reporter: dict[Hashable, str] = {}
    kept = []
    for each in sorted(placed, key=lambda each: not each.confident):
        weakness = each.weakness
        marks: list[Hashable] = [
            (each.path, line, weakness.kind.family) for span in weakness.spans for line in span if weakness.kind.family
        ]
        same_text = (each.path, weakness.line, without_layout(weakness.code))
        if all(reporter.get(mark, weakness.scanner) == weakness.scanner for mark in marks or [same_text]):
            reporter.update(dict.fromkeys([*marks, same_text], weakness.scanner))
            kept.append(each)
    return sorted(kept, key=lambda each: (each.path, each.weakness.line))
