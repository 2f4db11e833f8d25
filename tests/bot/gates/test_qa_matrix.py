"""Business rules and acceptance criteria, against their tests."""

import pytest

from bot.gates.qa import judge_qa
from bot.gates.suites import Evidence
from rules.change import LinkedIssue
from rules.policy.load import load_policy
from rules.qa.run import SuiteResults
from rules.verdict import Coverage
from tests.qa_shop import Shop, report, results, seen, unmasked

RULES, FILE = "docs/rules.md", "tests/test_refund.py"
OLD = "- BR-1: A refund goes to the card that paid.\n- BR-2: Nobody has tested this.\n"
NEW = "- BR-4: A refund over 500 needs a manager.\n"
CARD, MANAGER = "tests.test_refund::test_card", "tests.test_refund::test_large_refund_needs_manager"
TESTS = """\
def test_card():
    \"\"\"BR-1\"\"\"
    assert refund(5).card == "visa"

def test_large_refund_needs_manager():
    assert refund(600).needs_manager
"""
GREEN = report(CARD, MANAGER)
ISSUE = LinkedIssue(31, "## Acceptance criteria\n- [ ] Large refunds wait.\n- [ ] The page looks calm.\n")


def claimed(line):
    return TESTS.replace("def test_large", f"{line}\ndef test_large")


@pytest.fixture
def shop(work_tree):
    return Shop(work_tree, {RULES: OLD, FILE: TESTS})


def test_an_uncovered_rule_shows_the_likeliest_test_and_a_line_that_covers_it(shop):
    (finding,) = shop.push({RULES: OLD + NEW}).judge(GREEN, GREEN).findings
    assert (finding.rule, finding.path, finding.line) == ("qa/rule-without-test", RULES, 3)
    assert f"`test_large_refund_needs_manager` ({FILE}:5)" in finding.fix
    verdict = shop.push({FILE: claimed(finding.suggestion)}).judge(GREEN, GREEN)
    assert (verdict.findings, results(verdict)) == ((), {"BR-4": ["passed"]})


@pytest.mark.parametrize(
    "files",
    [
        {FILE: claimed("# BR-40, BR-4.1, BR-4a and NBR-4")},
        {FILE: claimed("# BR-4\n")},
        {FILE: claimed("RULE = 'BR-4'  # BR-4")},
        {FILE: TESTS + "    print('BR-4')\n"},
        {FILE: TESTS + "\ndef build():\n    '''BR-4'''\n    assert ready\n"},
        {"refund.py": "# BR-4\ndef refund(n):\n    assert n\n"},
    ],
    ids=["look-alikes", "a section's comment", "the line above", "a string", "a helper", "the product"],
)
def test_a_mention_that_is_no_claim_covers_nothing(shop, files):
    verdict = shop.push({RULES: OLD + NEW} | files).judge(GREEN, GREEN)
    assert (seen(verdict), results(verdict)) == ({"rule-without-test": "block"}, {"BR-4": []})


@pytest.mark.parametrize(
    ("added", "line"),
    [
        ("\n| Id | Rule |\n|---|---|\n| **BR-4** | Refunds wait. |\n", 6),
        ("\nBR-4 Refunds wait.\n", 4),
        ("\r\nRefunds:\r\nBR-4: They wait.\r\n", 5),
    ],
)
def test_an_id_that_opens_a_row_or_a_paragraph_is_a_note(shop, added, line):
    verdict = shop.push({RULES: OLD + added}).judge(GREEN, GREEN)
    (note,) = verdict.findings
    assert (seen(verdict), note.path, note.line) == ({"rule-not-read": "note"}, RULES, line)
    assert "`- BR-4: " in note.fix


@pytest.mark.parametrize(
    "added",
    ["BR-1 is old.", "```\nBR-4: An example.\n```", "| A | B |\n|-|-|\n| See | BR-4 |", "As in\nPAY-7 and others."],
)
def test_an_old_stray_id_and_a_mere_mention_are_no_note(work_tree, added):
    old = f"{OLD}\nBR-9: This was never read.\n"
    shop = Shop(work_tree, {RULES: old, FILE: TESTS})
    assert shop.push({RULES: f"{old}\n{added}\n"}).judge(GREEN, GREEN).findings == ()


def test_a_failure_is_shown_on_the_row_of_an_old_rule_too(shop):
    (row,) = shop.push({}).judge(report(MANAGER, failed=[CARD]), GREEN).matrix
    assert (row.rule_id, row.coverage, row.tests[0].result) == ("BR-1", Coverage.FAILING, "failed")


@pytest.mark.parametrize(
    "files",
    [
        {},
        {RULES: None, "docs/moved.md": OLD},
        {RULES: "\ufeff# Rules\r\n" + OLD.replace("- ", "*  ").replace("\n", "\r\n")},
    ],
    ids=["untouched", "moved", "reformatted"],
)
def test_an_old_uncovered_rule_does_not_block(shop, files):
    verdict = shop.push(files).judge(GREEN, GREEN)
    assert (verdict.findings, verdict.matrix) == ((), ())


def test_a_changed_rule_needs_a_test_and_its_waiver_covers_no_later_wording(shop):
    first, moved, reworded = (
        shop.push({RULES: text}).judge(GREEN, GREEN).findings[0].id
        for text in (OLD + "  Ever.\n", "# Rules\n" + OLD + "  Ever.\n", OLD + "  Never.\n")
    )
    assert first == moved != reworded


@pytest.mark.parametrize(
    "tests", [TESTS.replace("BR-1", ""), TESTS.replace('refund(5).card == "visa"', "True")], ids=["unnamed", "emptied"]
)
@pytest.mark.parametrize("base", [GREEN, None])
def test_a_rule_that_loses_its_last_test_blocks(shop, tests, base):
    assert seen(shop.push({FILE: tests}).judge(GREEN, base))["rule-lost-test"] == "block"


def test_a_rule_with_a_test_in_an_untouched_file_has_not_lost_its_last(work_tree):
    shop = Shop(work_tree, {RULES: OLD, FILE: TESTS, "tests/test_x.py": "def test_x():\n    assert x  # BR-1\n"})
    run = report(CARD, MANAGER, "tests.test_x::test_x")
    assert seen(shop.push({FILE: TESTS.replace("BR-1", "")}).judge(run, run)) == {}


@pytest.mark.parametrize("same", ["same", "assert_same_total"])
def test_emptying_a_helper_loses_the_rules_that_rest_on_it(work_tree, same):
    test = f"from tests.support import {same}\ndef test_card():  # BR-1\n    {same}(refund(5), 5)\n"
    shop = Shop(work_tree, {RULES: OLD, FILE: test, "tests/support.py": f"def {same}(a, b):\n    assert a == b\n"})
    verdict = shop.push({"tests/support.py": f"def {same}(a, b):\n    pass\n"}).judge(report(CARD), report(CARD))
    assert seen(verdict) == {"rule-lost-test": "block"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({RULES: OLD.splitlines()[0]}, {"rule-deleted": "signoff"}),
        ({RULES: None, "attic/rules.md": OLD}, {"rule-deleted": "signoff"}),
        ({RULES: f"<!--\n{OLD}-->\n"}, {"rule-deleted": "signoff"}),
        ({RULES: OLD + "- BR-4 (manual): The receipt is legible.\n"}, {"manual-rule": "signoff"}),
        ({RULES: OLD + "- BR-1: Refunds are free.\n"}, {"duplicate-rule": "block"}),
        ({"docs/new.md": NEW.encode("utf-16")}, {"rules-unreadable": "block"}),
    ],
)
def test_edits_to_the_rules_themselves(shop, files, expected):
    assert seen(shop.push(files).judge(GREEN, GREEN)) == expected


def test_a_glob_that_finds_no_rule_is_remarked_on(work_tree):
    assert "No business rule was found in `docs/*.md`" in Shop(work_tree, {}).push({}).judge(GREEN, GREEN).remarks[-1]


def test_uncovered_criteria_are_one_sign_off(shop):
    (finding,) = shop.push({}).judge(GREEN, GREEN, issues=(ISSUE,)).findings
    assert (finding.severity, "`#31.1`, `#31.2`" in finding.message) == ("signoff", True)
    verdict = shop.push({FILE: claimed("# Covers #31.1")}).judge(GREEN, GREEN, issues=(ISSUE,))
    assert results(verdict) == {"#31.1": ["passed"], "#31.2": []}
    assert verdict.findings[0].id != finding.id


@pytest.mark.parametrize("preset", ["strict", "strict-ru"])
def test_uncovered_criteria_block_under_a_strict_preset_unless_marked_manual(shop, preset):
    shop.policy = load_policy(f"preset: {preset}\nqa: {{command: pytest, junit: report.xml}}")
    assert seen(shop.push({}).judge(GREEN, GREEN, issues=(ISSUE,))) == {"criteria-without-test": "block"}
    verdict = shop.judge(GREEN, GREEN, issues=(LinkedIssue(31, ISSUE.body.replace(".\n", " (manual)\n")),))
    assert seen(verdict) == {"manual-rule": "signoff"}
    assert {row.coverage for row in verdict.matrix} == {Coverage.MANUAL}


@pytest.mark.parametrize("issues", [(), (LinkedIssue(31, ISSUE.body.replace("- [ ] Large refunds wait.\n", "")),)])
def test_a_criterion_that_vanishes_is_a_sign_off_that_outlasts_the_next_verdict(shop, issues):
    first = shop.push({}).judge(GREEN, GREEN, issues=(ISSUE,))
    second = shop.judge(GREEN, GREEN, issues=issues, earlier=(first,))
    assert seen(second)["criteria-vanished"] == "signoff"
    assert shop.judge(GREEN, GREEN, issues=issues, earlier=(first, second)).findings == second.findings


def test_with_no_suite_a_new_rule_and_criteria_are_not_green(shop):
    policy = load_policy("preset: strict\nqa: {rules: [docs]}")
    change = shop.push({RULES: OLD + NEW}).tree.change()
    verdict = judge_qa(change, policy, Evidence(()), issues=(ISSUE,), mask=unmasked)
    assert (seen(verdict), len(verdict.matrix)) == ({"rules-unchecked": "signoff"}, 3)


def test_in_a_monorepo_each_suite_answers_for_its_own_files(work_tree):
    suites = [{"name": n, "directory": n, "paths": [n], "command": "pytest", "junit": "r.xml"} for n in ("api", "web")]
    shop = Shop(work_tree, {f"api/{FILE}": TESTS, f"web/{FILE}": claimed("# BR-4")}, suites=suites)
    change = shop.push({RULES: NEW, "api/refund.py": "x = 1\n"}).tree.change()
    evidence = Evidence((SuiteResults(shop.policy.qa.suites[0], GREEN, GREEN),))
    verdict = judge_qa(change, shop.policy, evidence, mask=unmasked)
    assert (seen(verdict), results(verdict)) == ({"rules-unchecked": "signoff"}, {"BR-4": ["not run"]})


def test_a_rule_with_no_test_anywhere_blocks_though_no_suite_is_touched(work_tree):
    shop = Shop(work_tree, {f"api/{FILE}": TESTS}, suites=[{"paths": ["api"], "command": "pytest", "junit": "r.xml"}])
    (finding,) = shop.push({RULES: NEW}).run().findings
    assert (finding.rule, finding.suggestion) == ("qa/rule-without-test", "# Covers BR-4")


@pytest.mark.parametrize(("helper", "result"), [("assert a == b", "passed"), ("return a == b", "no assertion")])
def test_a_check_in_any_imported_module_counts_only_if_it_asserts(shop, helper, result):
    test = "from money import check_same\ndef test_br_4():\n    check_same(refund(5), 5)\n"
    shop.push({RULES: OLD + NEW, "money.py": f"def check_same(a, b):\n    {helper}\n", "test_new.py": test})
    assert results(shop.judge(report(CARD, MANAGER, "test_new::test_br_4"), GREEN)) == {"BR-4": [result]}
