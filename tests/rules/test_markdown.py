import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.markdown import heading_key, linked_issues, sections, tokens


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("Closes #7", (7,)),
        ("FIXES: #7, resolved #8 and closes #7", (7, 8)),
        ("Closes #7, #8", (7,)),
        ("**Fixes** #7", (7,)),
        ("- fix GH-7", (7,)),
        ("## Closes #7", (7,)),
        ("Closes Tea/Store#7", (7,)),
        ("Closes https://github.com/tea/store/issues/7", (7,)),
        ("Closes [the bug](https://github.com/tea/store/issues/7)", (7,)),
        ("Like [their #3](https://github.com/tea/other/pull/3).\r\n\r\nCloses #7", (7,)),
        ("Closes [#3](https://github.com/tea/other/issues/3)", ()),
        ("Closes tea/other#7", ()),
        ("Исправляет #7", ()),
        ("See #7", ()),
        ("Discloses #7", ()),
        ("Closes #7a", ()),
        ("Closes #0", ()),
        ("Closes\n\n#7", ()),
        ("Closes `x` #7", ()),
        ("`Closes #7`", ()),
        ("```\nCloses #7\n```", ()),
        ("    Closes #7", ()),
        ("<pre>\nCloses #7\n</pre>", ()),
        ("Text <!-- closes #7 -->", ()),
        ("<!-- never closed\n\nCloses #7", ()),
        ("<!-- hint -->Closes #7", (7,)),
        ("[//]: # (Closes #7)", ()),
    ],
)
def test_only_a_visible_closing_reference_to_this_repository_links_an_issue(body, numbers):
    assert linked_issues(body, "tea/store") == numbers


def test_a_named_repository_does_not_count_where_ours_is_unknown():
    assert linked_issues("Closes tea/store#7, closes #8", None) == (8,)


@pytest.mark.parametrize(
    "written",
    ["## ВСЁ  ГОТОВО", "Все готово :", "все\u00a0готово：", "Все\u0308 готово"]
    + [f"{emoji} Все готово" for emoji in ("✅", "ℹ️", "⚠️", "‼️", "‼", "◾", "👩🏽‍💻", "🇫🇷", "1️⃣", ":rocket:")],
)
def test_a_heading_has_one_key_however_it_is_typed(written):
    assert heading_key(written) == "все готово"


def test_different_words_keep_different_keys():
    assert len({heading_key(text) for text in ("мой", "мои", "C", "C++", "Step 1", "Step 2")}) == 6


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_tokens_have_the_same_lines_whatever_the_line_ends_or_bom(end):
    text = "\ufeff# One\n\n## Two\n".replace("\n", end)
    assert [token.map[0] for token in tokens(text) if token.type == "heading_open"] == [0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "![" * 32_000,
        "> " * 30 + "a\n" * 32_000,
        f"[a]: {'b' * 30_000}\n\n" + "[a]" * 10_000,
        "|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 32_000,
    ],
    ids=["open images", "a lazy quote", "a long reference", "a padded table"],
)
def test_the_longest_text_that_github_takes_is_read_quickly(text):
    start = time.process_time()
    assert sections(text)
    assert time.process_time() - start < 1


def test_half_of_a_surrogate_pair_hides_nothing():
    assert linked_issues("\ud83d Closes #7", None) == (7,)


@given(st.lists(st.sampled_from(["## A", "\n", "\n\n", "<!--", "-->", "```", "<h2>", "</h2>", "> ", "- ", "x", "<"])))
def test_line_ends_never_change_what_is_read(pieces):
    text = "".join(pieces)
    assert sections(text.replace("\n", "\r\n")) == sections(text)
