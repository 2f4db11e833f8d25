import pytest

from rules.qa.business_rule import by_key, rules_in


def read(markdown):
    return [(rule.id, rule.text) for rules in by_key(rules_in(markdown, "rules.md")).values() for rule in rules]


@pytest.mark.parametrize(
    "markdown",
    [
        "- BR-4: Refunds wait.", "1. **BR-4**: Refunds wait.", "* **BR-4:** Refunds\r\n  wait.",
        "## BR-4 Refunds wait.",
        "- [x] `BR-4` — Refunds  wait.", "- [BR-4] Refunds wait.", "### BR‑4\n\nRefunds wait.\n## Notes\nOther text.",
        "\ufeff-\u00a0BR-4:\u00a0Refunds wait. <!-- soon -->", "- BR-4: Refunds\n  - wait.\n- Other text.",
        '## <a id="x"></a>2.1 BR-4. Refunds wait.', "> - BR-4 Refunds wait.", "- ✅ BR-4: Refunds wait.",
        "- [BR-4: Refunds](#br-4)\n\n## BR-4: Refunds wait.", "- BR-4 is below\n- BR-4: Refunds wait.",
        "- [BR-4](https://example.invalid/rules#4): Refunds wait.",
    ],
)  # fmt: skip
def test_a_rule_is_read_however_it_is_laid_out(markdown):
    assert read(markdown) == [("BR-4", "Refunds wait.")]


@pytest.mark.parametrize("rule_id", ["br-4", "BR_4", "BR4", "REQ-AUTH-12", "BR-4.1", "BR-4a", "БП-4", "B2B-1"])
def test_the_shapes_of_an_id(rule_id):
    assert read(f"- {rule_id}: Holds.") == [(rule_id, "Holds.")]


@pytest.mark.parametrize(
    "markdown",
    [
        "BR-4: prose", "- See BR-4: no", "```\n- BR-4: code\n```", "<!--\n- BR-4: hidden\n-->", "- ~~BR-4: gone~~",
        "- UTF-8 is the encoding", "- S3 holds the files", "## Step 1: pay", "- 2024-01-02: a date", "- top-10 items",
    ],
)  # fmt: skip
def test_what_is_no_rule(markdown):
    assert read(markdown) == []


def test_the_manual_mark_may_stand_before_the_id():
    assert read("- (manual) BR-4: Legible.") == [("BR-4", "Legible. (manual)")]


def test_a_rule_within_a_rule_has_its_own_text():
    markdown = "## BR-1: Refunds\nIn euros.\n- BR-1.1: Small ones\n\nOr pounds."
    assert read(markdown) == [("BR-1", "Refunds In euros. Or pounds."), ("BR-1.1", "Small ones")]


@pytest.mark.parametrize(("text", "manual"), [("(manual) x", True), ("x ( Manual )", True), ("a manual step", False)])
def test_the_manual_mark(text, manual):
    assert rules_in(f"- BR-4 {text}", "rules.md")[0].manual is manual
