import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.change import Description
from rules.format.gate import pull_findings
from rules.policy.load import load_policy
from rules.verdict import Severity

STRICT = "preset: strict\nformat: {body: {headings: []}}"
SCOPED = "format: {title: {scopes: [search, orders]}}"


def judged(title, policy="", **description):
    return pull_findings(Description(title, **description), load_policy(policy))


@pytest.mark.parametrize(
    ("title", "policy"),
    [
        ("feat: add a wish list", ""),
        ("fix(api/v2): Handle a 404 (again): really.", ""),
        ("revert(search): rank by date", ""),
        ("feat!: drop XML", ""),
        ("feat(orders)!: drop XML", ""),
        ("docs: tidy up 🧹 ", ""),
        ("fix: 修复搜索", ""),
        ('Revert "feat(search): rank by date"', STRICT),
        ('Revert "Revert "an old subject"" (#12)', ""),
        ('Reapply "feat: rank by date"', ""),
        ("fix(search,orders): share a cache", SCOPED),
        ("fix(search, orders): share a cache", SCOPED),
        ("fix: share a cache", SCOPED),
        ("wip: try it", "format: {title: {types: [wip]}}"),
        ("fix: искать по дате", "format: {title: {case: lower}}"),
        ("fix: API keys expire", "format: {title: {case: lower}}"),
    ],
)
def test_a_conventional_title_passes(title, policy):
    assert judged(title, policy) == ()


@pytest.mark.parametrize(
    ("title", "policy", "cause", "suggestion"),
    [
        ("feat!(orders): drop XML", "", "`!` stands before the scope", "feat(orders)!: drop XML"),
        (" chore: tidy up 🧹", "", "invisible leading space", "chore: tidy up 🧹"),
        ("\u200bdocs: tidy up", "", "U+200B", "docs: tidy up"),
        ("✨ feat: add it", "", "`✨` stands before", "feat: add it"),
        (":bug: fix: mend it", "", "`:bug:` stands before", "fix: mend it"),
        ("[WIP] fix: mend it", "", "`[WIP]` stands before", "fix: mend it"),
        ("fix:mend it", "", "no space after", "fix: mend it"),
        ("fix:\u00a0mend it", "", "no-break space", "fix: mend it"),
        ("fix：mend it", "", "full-width", "fix: mend it"),
        ("fix (search): mend it", "", "stray space", "fix(search): mend it"),
        ("fix[search]: mend it", "", "square brackets", "fix(search): mend it"),
        ("fix(search) mend it", "", "no colon", "fix(search): mend it"),
        ("fix(): mend it", "", "scope is empty", "fix: mend it"),
        ("Fix: mend it", "", "Did you mean `fix`", "fix: mend it"),
        ("feature: add it", "", "Did you mean `feat`", "feat: add it"),
        ("fix(serch,orders): mend it", SCOPED, "`serch` is not among", "fix(search,orders): mend it"),
        ("fix(search,mail): mend it", SCOPED, "`mail` is not among", None),
        ("fix(a,b): mend it", "format: {title: {several_scopes: false}}", "only one", None),
        ("fix!: mend it", "format: {title: {breaking: false}}", "does not allow `!`", "fix: mend it"),
        ("fix: Искать быстрее", "format: {title: {case: lower}}", "capitalised", "fix: искать быстрее"),
        ("fix: mend it", STRICT, "scope is required", None),
        ("ci(jobs): cache it", STRICT, "not an allowed type", None),
        ("fix: ", "", "no description", None),
        ("fix: \u200b", "", "no description", None),
        ("fix: one\ntwo", "", "line break", None),
        ("", "", "empty", None),
        ("Add a wish list", "", "does not have the form", None),
        ("Merge branch 'main' into work", "", "does not have the form", None),
        ("fixup! fix: mend it", "", "must not land", None),
    ],
)
def test_one_slip_is_one_finding_with_its_cause_and_correction(title, policy, cause, suggestion):
    (finding,) = judged(title, policy)
    assert cause in finding.message
    assert (finding.severity, finding.suggestion) == (Severity.BLOCK, suggestion)


def test_every_problem_is_reported_at_once():
    rules = [finding.rule for finding in judged("Feature:" + "я" * 73, STRICT)]
    assert rules == [f"format/title-{name}" for name in ("syntax", "type", "scope", "length", "language")]


def test_one_suggestion_corrects_every_slip():
    assert {f.suggestion for f in judged("🐛 Bugfix!(Search):mend it", SCOPED)} == {"fix(search)!: mend it"}


@pytest.mark.parametrize("letter", ["a", "я", "🧹", unicodedata.normalize("NFD", "é")])
def test_length_is_counted_in_characters(letter):
    assert judged("fix: " + letter * 95) == ()
    assert "101 characters" in judged("fix: " + letter * 96)[0].message


def test_the_strict_limit_is_on_the_description_alone():
    opening = f"refactor({'s' * 30}): "
    assert judged(opening + "a" * 72, STRICT) == ()
    assert [finding.rule for finding in judged(opening + "a" * 73, STRICT)] == ["format/title-length"]


def test_a_title_that_outgrows_the_limit_when_squashed_gets_a_note():
    title = "fix: " + "a" * 90
    (note,) = judged(title, number=1234)
    assert note.severity is Severity.NOTE and "(#1234)" in note.message
    assert judged(title, number=1) == judged(title, "format: {commits: all}", number=1234) == ()


@pytest.mark.parametrize(
    ("author", "policy", "spared"),
    [
        ("Dependabot[bot]", "", True),
        ("dependabot", "", False),
        ("claude[bot]", "", False),
        ("dependabot[bot]", "bots: []", False),
        ("someone", "format: off", True),
    ],
)
def test_only_named_bots_are_spared(author, policy, spared):
    assert (judged("Bump it", policy, author=author) == ()) is spared


def test_a_waiver_covers_no_other_title():
    assert judged("one thing")[0].id == judged("one thing", number=5)[0].id != judged("another thing")[0].id


@given(st.lists(st.sampled_from(["fix", "Feat", "(", ")", "[", "]", "!", ":", "：", " ", ",", "a", "🐛", "\n"])))
def test_a_suggestion_passes_and_no_two_findings_share_an_id(pieces):
    findings = judged("".join(pieces))
    assert all(judged(finding.suggestion) == () for finding in findings if finding.suggestion)
    assert len({finding.id for finding in findings}) == len(findings)


@pytest.mark.parametrize("blank", ["\u200b", "\u2800", "\u3164", "\ufe0f"])
def test_a_scope_or_a_description_that_shows_nothing_is_not_there(blank):
    findings = pull_findings(
        Description(f"fix({blank}): {blank}"), load_policy("format: {title: {scope_required: on}}")
    )
    assert [finding.rule for finding in findings] == ["format/title-syntax", "format/title-scope"]
