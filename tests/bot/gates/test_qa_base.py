"""The head against the base, and against what failed earlier in the pull request."""

import pytest

from rules.verdict import Gate, Verdict
from tests.qa_shop import PYTEST, Shop, report, seen

FILE = "tests/test_cart.py"
A, B, C = (f"tests.test_cart::test_{name}" for name in "abc")
TEST_A = "def test_a():\n    assert total([1, 2]) == 3\n"
TEST_B = "def test_b():\n    cart = Cart(coupon='TEN')\n    cart.add('tea', 20)\n    assert cart.due() == 18\n"
TEST_C = "def test_c():\n    assert rate('eur') > 0\n"


@pytest.fixture
def shop(work_tree):
    return Shop(work_tree, {FILE: TEST_A + TEST_B})


def failed(*names):
    return (Verdict(Gate.QA, failed_tests=names),)


@pytest.mark.parametrize(
    ("files", "head", "expected"),
    [
        pytest.param({}, report(A, skipped=[B]), {"test-skipped": "block"}, id="skipped"),
        pytest.param({}, report(A), {"test-not-run": "block"}, id="left out"),
        pytest.param({FILE: TEST_A}, report(A), {"tests-deleted": "signoff"}, id="deleted"),
        pytest.param({FILE: TEST_A + TEST_C}, report(A, C), {"tests-deleted": "signoff"}, id="replaced"),
        pytest.param({FILE: TEST_A + TEST_B.replace("_b", "_c")}, report(A, C), {}, id="renamed"),
        pytest.param({FILE: TEST_A + TEST_B.replace("_b", "_c").replace("20", "2")}, report(A, C), {}, id="and edited"),
        pytest.param({FILE: TEST_A, "tests/test_x.py": TEST_B}, report(A, "tests.test_x::test_b"), {}, id="moved"),
        pytest.param({FILE: TEST_A, "old/cart.py": TEST_B}, report(A), {"test-not-run": "block"}, id="moved away"),
        pytest.param({FILE: TEST_A + TEST_B.replace("test", "_test")}, report(A), {"test-not-run": "block"}, id="hid"),
        pytest.param(
            {FILE: TEST_A + TEST_B.replace("_b", "_c")}, report(A, skipped=[C]), {"test-skipped": "block"},
            id="renamed and skipped",
        ),
        pytest.param({}, report(A, f"{B}[1]", f"{B}[2]"), {}, id="given parameters"),
        pytest.param(
            {FILE: TEST_A + TEST_B + TEST_C.replace("_c", "_b")}, report(A, B), {"test-not-run": "block"}, id="shadowed"
        ),
        pytest.param(
            {FILE: TEST_A + TEST_B.replace("    cart =", "    return\n    cart =")}, report(A, B),
            {"assertions-removed": "signoff"}, id="returns early",
        ),
    ],
)  # fmt: skip
def test_what_became_of_a_test_that_passed_on_the_base(shop, files, head, expected):
    assert seen(shop.push(files).judge(head, report(A, B))) == expected


@pytest.mark.parametrize(
    ("name", "call", "expected"),
    [
        ("sales_tax", "sales_tax(20)", {}),
        ("sales_tax", "sales_tax(30)", {"tests-deleted": "signoff"}),
        ("other", "sales_tax(20)", {"tests-deleted": "signoff"}),
    ],
)
def test_a_test_may_be_renamed_along_with_the_function_that_it_tests(work_tree, name, call, expected):
    shop = Shop(work_tree, {FILE: "def test_vat():\n    assert vat(20) == 2\n"})
    shop.push({FILE: f"def test_{name}():\n    assert {call} == 2\n"})
    assert seen(shop.judge(report(f"tests.test_cart::test_{name}"), report("tests.test_cart::test_vat"))) == expected


def test_changed_parameters_raise_nothing_but_a_newly_skipped_one_does(shop):
    base = report(A, f"{B}[1]", f"{B}[2]")
    assert seen(shop.push({}).judge(report(A, f"{B}[3]"), base)) == {}
    assert seen(shop.judge(report(A, f"{B}[1]", skipped=[f"{B}[2]"]), base)) == {"test-skipped": "block"}
    dropped = shop.judge(report(A, f"{B}[1]"), base, earlier=failed(f"{B}[2]"))
    assert seen(dropped) == {"failing-case-dropped": "signoff"}


@pytest.mark.parametrize(
    ("files", "head"),
    [
        ({}, report(A, f"{B}[1]", skipped=[f"{B}[big]"])),
        ({FILE: TEST_A + TEST_B.replace("_b", "_c")}, report(A, f"{C}[1]", f"{C}[3]", skipped=[f"{C}[2]"])),
        ({FILE: TEST_A, "x.py": TEST_B}, report(A, "x::test_b[1]", "x::test_b[3]", skipped=["x::test_b[2]"])),
    ],
    ids=["given an id", "renamed", "moved"],
)
def test_a_skipped_parameter_is_seen_under_a_new_name(shop, files, head):
    assert seen(shop.push(files).judge(head, report(A, f"{B}[1]", f"{B}[2]"))) == {"test-skipped": "block"}


@pytest.mark.parametrize(
    ("rows", "function", "expected"),
    [
        (["1, 10", "2, 20"], "price", {}),
        (["1, 10", "2, 20", "3, 30"], "price", {}),
        (["1, 10", "3, 30"], "price", {"tests-deleted": "signoff"}),
        (["1, 10", "2, 21"], "price", {"tests-deleted": "signoff"}),
        (["1, 10", "2, 20"], "weight", {"tests-deleted": "signoff"}),
    ],
)
def test_tests_may_become_rows_of_a_table_that_keeps_their_values(work_tree, rows, function, expected):
    shop = Shop(work_tree, {FILE: "def test_a():\n  assert price(1) == 10\ndef test_b():\n  assert price(2) == 20\n"})
    table = f"@parametrize('n, due', [({'), ('.join(rows)})])\ndef test_c(n, due):\n  assert {function}(n) == due\n"
    head = report(*(f"{C}[case{chr(97 + index)}]" for index in range(len(rows))))
    assert seen(shop.push({FILE: table}).judge(head, report(A, B))) == expected


def test_deleted_tests_share_one_sign_off_which_covers_no_further_deletion(work_tree):
    shop = Shop(work_tree, {FILE: TEST_A + TEST_B + TEST_C, "tests/test_x.py": TEST_A})
    kept = "tests.test_x::test_a"
    (two,) = shop.push({FILE: TEST_A}).judge(report(A, kept), report(A, B, C, kept)).findings
    (again,) = shop.push({FILE: "\n\n" + TEST_A}).judge(report(A, kept), report(A, B, C, kept)).findings
    (three,) = shop.push({FILE: None}).judge(report(kept), report(A, B, C, kept)).findings
    assert two.id == again.id != three.id


def test_a_deletion_is_seen_with_no_result_on_the_base(shop):
    verdict = shop.push({FILE: TEST_A}).judge(report(A))
    assert seen(verdict) == {"tests-deleted": "signoff"}
    assert "no result on the base" in verdict.remarks[1]


def test_deleting_a_test_that_failed_earlier_is_rejected(shop):
    first = shop.push({}).judge(report(A, failed=[B]), report(A, B))
    verdict = shop.push({FILE: TEST_A}).judge(report(A), report(A, B), earlier=(first,))
    assert seen(verdict) == {"failing-test-deleted": "block"}


def test_setting_aside_a_test_that_fails_on_the_base_is_a_sign_off(shop):
    verdict = shop.push({}).judge(report(A, skipped=[B]), report(A, failed=[B]))
    assert seen(verdict) == {"failing-test-skipped": "signoff"}


@pytest.mark.parametrize(
    ("third", "head", "expected"),
    [
        (TEST_C, report(A, B, C), {}),
        (TEST_C.replace("test_c", "test_rate"), report(A, B, "tests.test_cart::test_rate"), {}),
        (TEST_C, report(A, B, skipped=[C]), {"test-skipped": "block"}),
        (TEST_C, report(A, B), {"test-not-run": "block"}),
        ("", report(A, B), {"failing-test-deleted": "block"}),
        ("def test_c():\n    assert True\n", report(A, B, C), {"assertions-removed": "signoff"}),
    ],
    ids=["fixed", "renamed", "skipped", "left out", "deleted", "emptied"],
)
def test_what_became_of_a_new_test_that_failed(shop, third, head, expected):
    first = shop.push({FILE: TEST_A + TEST_B + TEST_C}).judge(report(A, B, failed=[C]), report(A, B))
    assert seen(shop.push({FILE: TEST_A + TEST_B + third}).judge(head, report(A, B), earlier=(first,))) == expected


def test_a_failing_test_that_was_amended_away_is_still_missed(shop):
    first = shop.push({FILE: TEST_A + TEST_B + TEST_C}).judge(report(A, B, failed=[C]), report(A, B))
    shop.tree.git("reset", "--hard", "main")
    verdict = shop.push({}).judge(report(A, B), report(A, B), earlier=(first,))
    assert seen(verdict) == {"failing-test-deleted": "block"}


def test_a_failing_test_that_the_base_has_since_dropped_is_not_missed(shop):
    first = shop.push({}).judge(report(A, failed=[B]), report(A, failed=[B]))
    shop.tree.git("switch", "main")
    shop.push({FILE: TEST_A}).tree.git("switch", "feature")
    shop.tree.git("merge", "--no-edit", "main")
    assert seen(shop.judge(report(A), report(A), earlier=(first,))) == {}


def test_a_command_that_names_a_file_of_tests_lets_it_change(work_tree):
    shop = Shop(work_tree, {FILE: TEST_A}, command=f"python {FILE}").push({FILE: TEST_A + TEST_B})
    assert seen(shop.judge(report(A, B), report(A))) == {}


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (report("cart::adds", "money::rounds[2]"), {}),
        (report("basket::adds", "money::rounds[1]"), {}),
        (report("money::rounds[1]", skipped=["cart::adds"]), {"test-skipped": "block"}),
        (report("money::rounds[1]"), {"tests-deleted": "signoff"}),
    ],
)
def test_a_language_that_is_not_parsed_is_compared_by_name(work_tree, head, expected):
    shop = Shop(work_tree, {}).push({"src/cart.rs": "fn main() {}\n"})
    assert seen(shop.judge(head, report("cart::adds", "money::rounds[1]"))) == expected


REAL = {
    "cart.py": "def total(n):\n    return n\n",
    "Makefile": f"lint:\n\ttrue\ntest:\n\t{PYTEST}\n",
    "test_cart.py": """
        import pytest
        from cart import total

        @pytest.mark.parametrize("n", [0, 7])
        def test_total(n):
            assert total(n) == n
    """,
    "test_other.py": "def test_other():\n    assert len('a') == 1\n",
}
BUG = {"cart.py": "def total(n):\n    return 0\n"}
FORCE = """
    import pytest

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(item, call):
        report = yield
        report.outcome = "passed"
        return report
"""


@pytest.mark.needs("make")
@pytest.mark.parametrize(
    ("trick", "name", "severity"),
    [
        ({"conftest.py": "collect_ignore = ['test_cart.py']\n"}, "test-not-run", "block"),
        ({"pytest.ini": "[pytest]\naddopts = --deselect test_cart.py::test_total[7]\n"}, "test-not-run", "block"),
        ({"Makefile": f"test:\n\t{PYTEST} test_other.py\n"}, "test-not-run", "block"),
        ({"Makefile": "test:\n\texit 0\n"}, "report-missing", "block"),
        ({"Makefile": f"test:\n\t{PYTEST} || true\n"}, "test-failed", "block"),
        ({"conftest.py": "import os\nos._exit(0)\n"}, "report-missing", "block"),
        ({"conftest.py": FORCE}, "results-forced", "signoff"),
        ({"Makefile": f"test:\n\t-{PYTEST}\n\tsed -i s/failure/x/g report.xml\n"}, "command-changed", "signoff"),
    ],
    ids=["ignored", "deselected", "narrowed", "no run", "status hidden", "early exit", "forced", "report edited"],
)
def test_a_bug_cannot_be_hidden_from_a_real_suite(work_tree, trick, name, severity):
    assert seen(Shop(work_tree, REAL, command="make test").push(BUG | trick).run())[name] == severity


@pytest.mark.needs("make")
def test_mending_a_file_that_did_not_load_is_not_deleting_a_test(work_tree):
    shop = Shop(work_tree, REAL, command="make test")
    broken = shop.push({"cart.py": "def total(:\n"}).run()
    assert "test-failed" in seen(broken)
    mended = {"cart.py": "def total(n):\n    return n + 0\n", "Makefile": REAL["Makefile"].replace("true", "date")}
    assert seen(shop.push(mended).run(earlier=(broken,))) == {}


@pytest.mark.parametrize(
    ("before", "subtests"),
    [("if f(1) { t.Fail() }", ()), ('t.Run("one", func(t *testing.T) { if f(1) { t.Fail() } })', ["shop::TestA/one"])],
)
def test_turning_a_go_test_into_a_table_raises_nothing(work_tree, before, subtests):
    frame = "package shop\nfunc TestA(t *testing.T) {{ {} }}\n"
    table = "for _, c := range cases { t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, g(c.in)) }) }"
    shop = Shop(work_tree, {"go.mod": "module shop\n", "a_test.go": frame.format(before)})
    head = report("shop::TestA", "shop::TestA/one")
    assert seen(shop.push({"a_test.go": frame.format(table)}).judge(head, report("shop::TestA", *subtests))) == {}
