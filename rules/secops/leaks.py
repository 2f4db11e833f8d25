"""Which secrets a change introduces, and what each asks of its author."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from rules.change import Blob, ChangedFile
from rules.secops.allowlist import Allowlist
from rules.secops.edit import Edit
from rules.secops.policy import SecopsPolicy
from rules.secops.secret import Secret
from rules.verdict import Finding, Severity, finding_id

SECRET = "secops/secret"
SUPPRESSED = "secops/secret-suppression"
IN_HISTORY = "secops/secret-in-history"
_ROTATE = "If it has been pushed, revoke it and issue a new one."


@dataclass(frozen=True)
class Sighting:
    """A secret, with what allowlists and suppressions read of its surroundings."""

    secret: Secret
    line_text: str = field(repr=False)
    suppressed: bool = False

    @property
    def value(self) -> str:
        """The same however a key of several lines is indented, and whatever ends its lines."""
        return "".join(self.secret.value.split())

    @property
    def state(self) -> tuple[str, bool, bool]:
        return self.value, self.suppressed, self.secret.confident

    @property
    def excuses(self) -> Iterable[tuple[str, bool, bool]]:
        """The states that are nothing new where the base had this sighting.

        Taking a suppression away introduces nothing, while adding one needs a person. A doubtful value, such as a
        test's password, is new once it is put to real use.
        """
        return product([self.value], {False, self.suppressed}, {False, self.secret.confident})


Sightings = Mapping[Blob, Sequence[Sighting]]


@dataclass(frozen=True)
class Leaks:
    """Turns sightings into findings."""

    policy: SecopsPolicy
    allowlist: Allowlist
    key: bytes = field(repr=False)

    def at_head(self, files: Sequence[ChangedFile], found: Sightings) -> Iterator[Finding]:
        """Secrets that a changed file gains, unless they moved there from another."""
        moved = {
            excused
            for file in files
            for kept in [_values(found, file.new)]
            for each in _in(found, file.old)
            if each.value not in kept
            for excused in each.excuses
        }
        for file in files:
            had = {excused for each in _in(found, file.old) for excused in each.excuses}
            gained = [
                each
                for each in _in(found, file.new)
                if each.state not in had and each.state not in moved and not self._allowed(each, file.path, None)
            ]
            yield from (self._in_file(each, file.path) for each in _each_value_once(gained))

    def in_history(
        self, edits: Sequence[Edit], found: Sightings, elsewhere: Collection[str], waived: Collection[str]
    ) -> Iterator[Finding]:
        """Secrets that a commit brought, other than the values `elsewhere`: those at the head or on the base."""
        inherited: dict[str, set[str]] = {}
        for edit in edits:
            inherited.setdefault(edit.commit, set()).update(*(_values(found, old) for old in edit.before))
        # A secret that was waived as harmless while it stood at the head is no less harmless for being removed.
        harmless = {
            each.value: identifier
            for edit in edits
            for each in _in(found, edit.after)
            for rule in (SECRET, SUPPRESSED)
            if edit.after and waived and (identifier := self._id(rule, edit.after.path, each)) in waived
        }
        reported = set(elsewhere)
        for edit in edits:
            for each in _each_value_once(_in(found, edit.after)):
                if each.value in reported or each.value in inherited[edit.commit] or not edit.after:
                    continue
                if not self._allowed(each, edit.after.path, edit.commit):
                    reported.add(each.value)
                    finding = self._gone(each, edit.after.path, edit.commit)
                    yield replace(finding, id=harmless.get(each.value, finding.id))

    def in_text(self, place: str, sightings: Iterable[Sighting], commit: str | None = None) -> Iterator[Finding]:
        """`place` is `title`, `body` or `commit message`."""
        where = f"The message of commit {commit[:7]}" if commit else f"The {place}"
        remove = "Reword the commit and push the branch again." if commit else f"Edit it out of the {place}."
        for each in _each_value_once(each for each in sightings if not self._allowed(each, "", commit)):
            identifier = finding_id(SECRET, None, place, each.value, key=self.key)
            message = f"{where} holds {_named(each)}."
            yield Finding(identifier, SECRET, self._severity(each, Severity.BLOCK), message, f"{remove} {_ROTATE}")

    def _allowed(self, sighting: Sighting, path: str, commit: str | None) -> bool:
        return self.allowlist.allows(sighting.secret, path=path, line_text=sighting.line_text, commit=commit)

    def _in_file(self, sighting: Sighting, path: str) -> Finding:
        message = f"This line holds {_named(sighting)}."
        fix = f"Remove it, and read it from the environment or a secret store. {_ROTATE}"
        rule, severity = SECRET, self._severity(sighting, Severity.BLOCK)
        if sighting.suppressed:
            rule, severity = SUPPRESSED, self._severity(sighting, Severity.SIGNOFF)
            message += " This change adds it, or the comment that suppresses it."
            fix += " If it opens nothing, ask a maintainer to sign it off."
        return Finding(self._id(rule, path, sighting), rule, severity, message, fix, path, sighting.secret.line)

    def _gone(self, sighting: Sighting, path: str, commit: str) -> Finding:
        return Finding(
            self._id(IN_HISTORY, path, sighting),
            IN_HISTORY,
            self._severity(sighting, Severity.SIGNOFF),
            f"Commit {commit[:7]} added {_named(sighting)}, on line {sighting.secret.line}. "
            "It is gone from the head, but is still in the branch's history.",
            "Rotate it: revoke it and issue a new one. Then ask a maintainer to sign it off.",
            path,
        )

    def _id(self, rule: str, path: str, sighting: Sighting) -> str:
        return finding_id(rule, path, sighting.value, key=self.key)

    def _severity(self, sighting: Sighting, if_real: Severity) -> Severity:
        return if_real if sighting.secret.confident or self.policy.block == "all" else Severity.NOTE


def _named(sighting: Sighting) -> str:
    secret = sighting.secret
    return f"{'a secret' if secret.confident else 'what may be a secret'}: {secret.title} (found by {secret.scanner})"


def _in(found: Sightings, blob: Blob | None) -> Sequence[Sighting]:
    return found.get(blob, ()) if blob else ()


def _values(found: Sightings, blob: Blob | None) -> set[str]:
    return {each.value for each in _in(found, blob)}


def _each_value_once(sightings: Iterable[Sighting]) -> list[Sighting]:
    """The gravest sighting of each value."""
    gravest: dict[str, Sighting] = {}
    for each in sorted(sightings, key=lambda each: (not each.secret.confident, each.suppressed, each.secret.line)):
        gravest.setdefault(each.value, each)
    return list(gravest.values())


def combined(first: Sequence[Sighting], second: Sequence[Sighting]) -> list[Sighting]:
    """Two scanners' sightings in one text. Where both saw a secret, however each cut it, the first's stands."""
    on_line: dict[int, list[str]] = {}
    for each in first:
        on_line.setdefault(each.secret.line, []).extend("".join(text.split()) for text in each.secret.spellings)
    values = {each.value for each in first}
    return [
        *first,
        *(
            each
            for each in second
            if each.value not in values
            and not any(each.value in seen or seen in each.value for seen in on_line.get(each.secret.line, ()))
        ),
    ]
