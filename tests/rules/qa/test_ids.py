import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.qa.ids import Ids, id_key

IDS = Ids(["BR-4", "BR-5", "BR-5.1", "BR-6a", "REQ-AUTH-2", "БП-7", "#31.2"])


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        *((text, "BR-4") for text in (
            "test_br_4_waits", "test_br4", "TestBR4Waits", "TestBR_4", "testBr4Waits", "br4Waits", "[BR-4]", "br-4:",
            "Covers BR‑4.", "test_br_4_500_needs_a_manager", "TestRefund/BR-4_waits", "test_x[large-BR-4]",
            "test_x[BR-4-600]",
        )),
        ("test_br_5_1_waits", "BR-5.1"), ("BR-6a", "BR-6a"), ("test_req_auth_2", "REQ-AUTH-2"), ("бп-7", "БП-7"),
        ("# Covers #31.2.", "#31.2"), ("test_issue_31_2_waits", "#31.2"), ("test_31_2", "#31.2"),
    ],
)  # fmt: skip
def test_an_id_is_found_however_a_test_spells_it(text, rule):
    assert IDS.named_in(text) == {id_key(rule)}


@pytest.mark.parametrize(
    "text",
    [
        "BR-40", "BR-14", "BR-04", "BR-4.1", "BR-4a", "BR-4A", "NBR-4", "SUB-BR-4", "test_br_4_1", "test_abr_4", "BR-6",
        "ВR-4", "#31.20", "#131.2", "#31.2.1", "other/repo#31.2", "31.2", "test_price_31_2",
    ],
)  # fmt: skip
def test_an_id_that_only_looks_alike_is_not(text):
    assert IDS.named_in(text) == set()


@pytest.mark.parametrize("text", ["test_br_4_2_managers_agree", "test_br_4_2fa_is_asked", "TestRefund/BR-4_2_managers"])
def test_a_digit_starts_the_sentence_unless_rules_have_sub_numbers(text):
    assert Ids(["BR-4", "REQ-1.1"]).named_in(text) == {id_key("BR-4")}
    assert Ids(["BR-4", "BR-5.1"]).named_in(text) == set()


@pytest.mark.parametrize("text", ["test_br_4_1", "test_br_4_1a", "BR-4.1 waits", "BR-4-1 waits"])
def test_a_sub_number_is_another_id_even_where_no_rule_has_one(text):
    assert Ids(["BR-4"]).named_in(text) == set()


@given(st.sets(st.from_regex(r"[A-Z]{1,3}-[1-9][0-9]{0,2}(\.[1-9])?", fullmatch=True), min_size=1, max_size=6))
def test_each_id_names_itself_and_no_other(ids):
    for each in ids:
        in_name = each.lower().replace("-", "_").replace(".", "_")
        assert Ids(ids).named_in(f"Covers {each}") == Ids(ids).named_in(f"test_{in_name}_holds") == {id_key(each)}
