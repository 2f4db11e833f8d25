import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.globs import matches


@pytest.mark.parametrize(
    ("glob", "hit", "miss"),
    [
        ("docs/*.md", "docs/a.md", "docs/old/a.md"),
        ("docs/**/*.md", "docs/a.md", "docs/a.txt"),
        ("**/*.md", "a/b/c.md", "a/b/cmd"),
        ("web", "web/src/a.ts", "website/a.ts"),
        (" ./web/ ", "web/a.ts", "x/web/a.ts"),
        ("docs\\rules", "docs/rules/a.md", "docs/a.md"),
        ("*.{js, ts}", "a.ts", "a.py"),
        ("v[0-9]?", "v1a", "vxa"),
        ("v[!0-9]", "vx", "v1"),
        ("app/[id]/*", "app/[id]/page.tsx", "app/id/page.tsx"),
        ("правила/*", "правила/возврат.md", "правило/возврат.md"),
    ],
)
def test_a_glob_names_some_paths_and_not_others(glob, hit, miss):
    assert matches(hit, [glob])
    assert not matches(miss, [glob])


@given(st.text("ab*?[]!-{},/.\\^", max_size=12))
def test_any_glob_can_be_used_and_none_names_a_letter_that_it_lacks(glob):
    wild = set(glob) & set("*?[") or not glob.strip("./\\")
    assert not matches("z", [glob]) or wild
