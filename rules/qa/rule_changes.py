"""What a pull request does to the rules and the criteria themselves, whatever their tests say."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rules.change import Blob
from rules.qa.business_rule import BusinessRule, Rules
from rules.qa.findings import about_rule, finding, listed, named
from rules.verdict import Finding, Severity, Verdict
from rules.wording import counted


@dataclass(frozen=True)
class UnreadableFile:
    blob: Blob
    reason: str

    @property
    def description(self) -> str:
        return f"`{self.blob.path}` {self.reason}"


@dataclass(frozen=True)
class RuleFiles:
    """What the rules files of one commit hold."""

    rules: Rules
    unreadable: tuple[UnreadableFile, ...] = ()
    strays: tuple[BusinessRule, ...] = ()
    """The lines that open with an id where no rule is read."""


def changed_rules(before: Rules, after: Rules) -> list[BusinessRule]:
    changed = []
    for key, statements in after.items():
        known = {rule.text for rule in before.get(key, ())}
        changed += [rule for rule in statements if rule.text not in known]
    return changed


def judge_unreadable(files: Iterable[UnreadableFile]) -> Iterator[Finding]:
    for file in files:
        yield finding(
            "rules-unreadable", Severity.BLOCK, f"{file.description}, so its rules are not known.",
            "Save it as UTF-8 Markdown, in several files if it is large.",
            accepted=[file.blob.oid], path=file.blob.path,
        )  # fmt: skip


def judge_strays(before: RuleFiles, after: RuleFiles) -> Iterator[Finding]:
    known = {*after.rules, *(stray.key for stray in before.strays)}
    by_path: dict[str | None, list[BusinessRule]] = {}
    for stray in after.strays:
        if stray.key not in known:
            known.add(stray.key)
            by_path.setdefault(stray.path, []).append(stray)
    for path, strays in by_path.items():
        ids = [stray.id for stray in strays]
        yield finding(
            "rule-not-read", Severity.NOTE,
            f"No test is asked for {named(ids)}: an id that opens a table's row or a paragraph is not read as a rule.",
            f"If it is a rule, write it as a list item or a heading, such as `- {ids[0]}: Its text.`",
            accepted=ids, path=path, line=strays[0].line,
        )  # fmt: skip


def judge_rule_files(before: Rules, after: Rules) -> Iterator[Finding]:
    for key, statements in before.items():
        if key not in after:
            rule = statements[0]
            yield finding(
                "rule-deleted", Severity.SIGNOFF, f"`{rule.id}` was deleted, or is no longer in a rules file.",
                "A maintainer confirms that the rule no longer holds.",
                accepted=[each.statement for each in statements], path=rule.path, excerpt=rule.text or None,
            )  # fmt: skip
    for rule in changed_rules(before, after):
        statements = after[rule.key]
        old = {each.text for each in before.get(rule.key, ())}
        first = next((each for each in statements if each.text in old), statements[0])
        if len(statements) > len(old) and rule is not first:
            seen = f"is already the id of another rule ({first.path}:{first.line}), whose tests would seem to cover it"
            yield about_rule(rule, "duplicate-rule", Severity.BLOCK, seen, "Give it its own id.")


def judge_vanished_criteria(criteria: Sequence[BusinessRule], earlier: Sequence[Verdict]) -> Iterator[Finding]:
    """Criteria go by their text, since deleting one renumbers those below it."""
    present = {(rule.id.partition(".")[0], rule.text) for rule in criteria}
    rows = (row for verdict in earlier for row in verdict.matrix if row.rule_id.startswith("#"))
    seen = {(row.rule_id.partition(".")[0], row.text): row for row in rows}
    if gone := [key for key in seen if key not in present]:
        yield finding(
            "criteria-vanished", Severity.SIGNOFF,
            f"{counted(len(gone), 'acceptance criterion was', 'acceptance criteria were')} removed, reworded or "
            "unlinked while this pull request was open.",
            "Restore the text and the link, or have a maintainer accept the new scope.",
            accepted=map(" ".join, gone), excerpt=listed([f"{seen[key].rule_id}: {key[1]}" for key in gone]),
        )  # fmt: skip
