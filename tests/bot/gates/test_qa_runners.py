"""Real runners' reports, paired with the source. Each rule has a test of one shape, and the matrix says how it went."""

import pytest

from rules.qa.run import SuiteRun
from scanners.suite.junit import Reports
from tests.qa_shop import Shop, results, seen

PASSED, SKIPPED, EMPTY, NOT_RUN = ["passed"], ["skipped"], ["no assertion"], ["not run"]


def rules(expected):
    return {"docs/rules.md": "".join(f"- {rule}: It holds.\n" for rule in expected)}


def run_of(cases):
    reports = Reports()
    reports.add(f"<testsuite>{cases}</testsuite>".encode())
    return SuiteRun(0, tuple(reports.cases))


def test_pytest_and_unittest(work_tree):
    expected = {
        "BR-1": PASSED, "BR-2": PASSED, "BR-3": PASSED, "BR-4": SKIPPED, "BR-5": PASSED, "BR-6": SKIPPED,
        "BR-7": NOT_RUN, "BR-8": PASSED, "BR-9": PASSED, "BR-10": EMPTY, "BR-11": PASSED, "BR-12": [], "BR-13": SKIPPED,
        "BR-14": ["failed"], "BR-15": PASSED, "BR-16": PASSED, "BR-17": SKIPPED, "BR-18": PASSED, "BR-19": NOT_RUN,
        "BR-20": EMPTY, "BR-21": PASSED, "BR-22": PASSED,
    }  # fmt: skip
    files = {
        "pytest.ini": "[pytest]\naddopts = --import-mode=importlib --ignore=legacy\npythonpath = .\n"
        "python_functions = test* should_*\n",
        "shop.py": "def total(n):\n    assert n >= 0\n    return n\n",
        "conftest.py": """
            import pytest

            @pytest.fixture
            def is_even():
                def check(n):
                    assert n % 2 == 0
                return check
        """,
        "tests/support.py": "def totals_match(a, b):\n    assert a == b\n",
        "tests/contract.py": """
            class Contract:
                def test_store(self):
                    '''BR-11'''
                    assert self.size == 1
        """,
        "tests/test_refund.py": '''
            """BR-12 is named outside every test."""
            import unittest
            import pytest
            from shop import total
            from tests.contract import Contract
            from tests.support import totals_match

            def test_br_1_plain():
                assert total(1) == 1

            class TestLimits:
                """BR-2"""
                class TestInner:
                    def test_same(self):
                        assert total(2)

            class TestOther:
                @pytest.mark.skip
                def test_same(self):  # BR-4
                    assert total(2)

            # BR-3
            @pytest.mark.parametrize("n", ["a.b::c [x]", "é"])
            def test_shared(n):
                assert n

            skip = pytest.mark.skip
            @pytest.mark.parametrize("n", [pytest.param(1, id="BR-5"), pytest.param(2, id="BR-6", marks=skip)])
            def test_by_parameter(n):
                assert n

            class Refunds(unittest.TestCase):
                def test_unittest(self):
                    """BR-8: described"""
                    with self.subTest(n=1):
                        self.assertEqual(total(1), 1)

            def test_br_9_helper():
                totals_match(total(1), 1)

            def test_br_10_only_runs_the_code():
                total(1)

            class TestMemory(Contract):
                size = 1

            def test_shadowed():
                assert total(0)  # BR-12

            def test_shadowed():
                assert total(1)

            @pytest.mark.xfail
            def test_br_13():
                assert total(0)

            @pytest.fixture
            def broken():
                raise OSError

            def test_br_14(broken):
                assert total(1)

            def test_br_15():
                with pytest.raises(AssertionError):
                    total(-1)

            def should_follow_the_settings():  # BR-16
                assert total(1)

            def test_br_18(is_even):
                is_even(total(2))

            class TestUncollected:
                def __init__(self): ...
                def test_br_19(self):
                    assert total(1)

            def test_br_20():
                assert True

            def test_возврат():  # BR-21
                assert total(1)
        ''',
        "tests/api/test_refund.py": """
            import pytest

            @pytest.mark.skip
            def test_shared():  # BR-17
                assert len("a")
        """,
        "legacy/tests/test_refund.py": "def test_shared():  # BR-7\n    assert len('a')\n",
        "cart-v1.2/test_cart.py": "def test_shared():  # BR-22\n    assert len('a')\n",
    }
    assert results(Shop(work_tree, {}).push(files | rules(expected)).run()) == expected


@pytest.mark.needs("vitest")
def test_vitest(work_tree):
    expected = {
        "BR-1": PASSED, "BR-2": ["passed", "skipped"], "BR-3": PASSED, "BR-4": PASSED, "BR-5": SKIPPED, "BR-6": EMPTY,
        "BR-7": EMPTY, "BR-8": PASSED, "BR-9": SKIPPED, "BR-10": PASSED, "BR-11": EMPTY, "BR-12": PASSED,
        "BR-13": SKIPPED, "BR-14": PASSED, "BR-15": PASSED, "BR-16": ["failed"], "BR-17": PASSED,
        "BR-18": PASSED,
    }  # fmt: skip
    files = {
        "tests/helpers.ts": "export const sameTotal = (a: number, b: number) => { expect(a).toBe(b) }\n",
        "tests/contract.ts": "export function store() {\n// BR-18\nit('saves', () => { expect(Math.E).to.be.ok }) }",
        "src/memory.test.ts": "import { store } from '../tests/contract'\ndescribe('in memory', () => { store() })",
        "src/refund.test.ts": """
            import { sameTotal } from "../tests/helpers"
            import { strictEqual } from "node:assert"
            const total = (n: number) => <number>n
            function behavesLikeACart() {
              // BR-12
              it("is shared", () => { expect(total(1)).toBe(1) })
            }
            it("BR-1 > isn't \\"plain\\"", () => { expect(total(1)).toBe(1) })
            describe("refunds BR-2", () => {
              describe("nested", () => {
                it("works", () => expect(total(1)).toBe(1))
                it.skip("waits", () => expect(total(1)).toBe(1))
              })
            })
            describe.each(["a", ""])("in %s", (name) => {
              // BR-3
              it.each([{ n: 1 }, { n: 2 }])("adds $n", ({ n }) => { expect(total(n)).toBe(n) })
              // BR-5
              it.skip("adds nothing", () => { expect(total(0)).toBe(0) })
            })
            for (const n of [1, 2]) {
              /** BR-4 */
              test(`rounds ${n} up`, () => sameTotal(total(n), n))
            }
            it("BR-6 has no matcher", () => { expect(total(1)) })
            it("BR-7 is constant", () => { expect(true).toBe(true) })
            it("same title", () => { /* BR-8 */ strictEqual(total(1), 1) })
            describe(total, () => { it("BR-10 is named for a function", () => { expect(total(1)).to.be.ok }) })
            it.fails("BR-11 is expected to fail", () => { expect(total(1)).toBe(2) })
            describe("a basket", () => { behavesLikeACart() })
            it.todo("BR-13 one day")
            // BR-14
            it.each`
              a | b
              ${1} | ${1}
            `("$a is $b", ({ a, b }) => { expect(a).toBe(b) })
            const check = () => { expect(total(1)).toBe(1) }
            it("BR-15 passes a function", check)
            it("BR-16 fails", () => { expect(total(1)).toBe(2) })
            it.skipIf(false)("BR-17 " + "is joined", async () => { await expect.poll(() => total(1)).toBe(1) })
        """,
        "src/other/refund.test.ts": 'it.skip("same title", () => { /* BR-9 */ expect(Math.abs(1)).toBe(1) })\n',
    }
    command = "test ! -d src || vitest run --globals --reporter=junit --outputFile=report.xml"
    verdict = Shop(work_tree, {}, command=command).push(files | rules(expected)).run()
    assert results(verdict) == expected
    assert not any("source was not read" in remark for remark in verdict.remarks)


@pytest.mark.needs("node")
def test_node_whose_report_names_no_file(work_tree):
    expected = {"BR-1": PASSED, "BR-2": SKIPPED, "BR-3": SKIPPED, "BR-4": EMPTY}
    head = 'import { describe, it } from "node:test"\nimport assert from "node:assert"\n'
    files = {
        "test/a.test.mjs": head + 'describe("cart", () => {\n// BR-1\nit("adds", () => assert.equal(Math.abs(1), 1))\n'
        '// BR-2\nit.skip("waits", () => assert.ok(Math.PI))\n})\n'
        'it("twin", () => assert.ok(Math.PI))\nit("BR-4", () => assert.ok(true))\n',
        "test/b.test.mjs": head + '// BR-3\nit.skip("twin", () => assert.ok(Math.PI))\n',
    }
    command = "node --test --test-reporter=junit --test-reporter-destination=report.xml"
    assert results(Shop(work_tree, {}, command=command).push(files | rules(expected)).run()) == expected


@pytest.mark.needs("go", "gotestsum")
def test_go(work_tree):
    expected = {
        "BR-1": PASSED, "BR-2": PASSED, "BR-3": SKIPPED, "BR-4": PASSED, "BR-5": SKIPPED, "BR-6": PASSED,
        "BR-7": EMPTY, "BR-8": SKIPPED, "BR-9": PASSED, "BR-10": SKIPPED, "BR-11": PASSED,
    }  # fmt: skip
    files = {
        "api/go.mod": "module example.invalid/shop\n\ngo 1.19\n",
        "api/support_test.go": """
            package shop
            import "testing"
            func same(t testing.TB, a, b int) { if a != b { t.Fatalf("%d", a) } }
        """,
        "api/refund_test.go": """
            package shop
            import "testing"

            func TestBR1Plain(t *testing.T) { if len("a") != 1 { t.Errorf("no") } }

            func TestSubtests(t *testing.T) {
                // BR-2
                t.Run("small one", func(t *testing.T) { same(t, len("a"), 1) })
                // BR-3
                t.Run("large one", func(t *testing.T) { t.Skip(); same(t, len("a"), 1) })
            }

            func TestTable(t *testing.T) {
                for _, c := range []struct{ name string; skip bool }{{"BR-4 runs", false}, {"BR-5 waits", true}} {
                    t.Run(c.name, func(t *testing.T) {
                        if c.skip { t.Skip() }
                        if c.name == "" { t.Error("no") }
                    })
                }
            }

            // BR-6
            func TestShared(t *testing.T) { same(t, len("a"), 1) }

            func TestBR7(t *testing.T) { t.Log("ran") }

            // BR-8
            func TestOnlySkippedSubtests(t *testing.T) {
                t.Run("a", func(t *testing.T) { t.Skip(); t.Fail() })
            }

            // BR-9
            func TestRepeatedNames(t *testing.T) {
                for i := 0; i < 2; i++ { t.Run("same", func(t *testing.T) { same(t, i, i+0) }) }
            }

            // BR-11
            func Example() {
                // Output:
            }
        """,
        "api/cmd/shop/main_test.go": """
            package main
            import "testing"
            // BR-10
            func TestShared(t *testing.T) { t.Skip(); t.Fail() }
        """,
    }
    command = "cd api && gotestsum --junitfile ../report.xml -- -vet=off ./..."
    assert results(Shop(work_tree, {}, command=command).push(files | rules(expected)).run()) == expected


JAVA = """
    package com.shop;

    class RefundTest extends StoreContract {
        @Test void br1Plain() { assertEquals(1, total(1)); }

        @Test @DisplayName("A large refund waits (BR-2)")
        void large() { assertThat(total(600)).isPositive(); }

        /** BR-3 */
        @ParameterizedTest @ValueSource(ints = {1, 2})
        void amounts(int n) { sameTotal(n); }

        @Nested @Tag("BR-4")
        class Limits {
            @Test void same() { assertThrows(Error.class, () -> total(-1)); }
        }

        @Test @Disabled // BR-5
        void same() { assertEquals(1, total(1)); }

        @Test void br6() { assertTrue(true); }

        private void sameTotal(int n) { verify(ledger).add(n); }
    }
"""
CONTRACT = "package com.shop;\nabstract class StoreContract {\n  @Test void br7() { assertNotNull(store()); }\n}\n"


@pytest.mark.parametrize(
    "names",
    [
        pytest.param(["br1Plain", "large", "amounts(int)[1]", "amounts(int)[2]", "br6", "br7", "same"], id="Surefire"),
        pytest.param(["br1Plain", "large", "amounts{int}[1]", "br6", "br7", "same"], id="Surefire 2"),
        pytest.param(
            ["br1Plain()", "A large refund waits (BR-2)", "[1] 1", "[2] 2", "br6()", "br7()", "same()"], id="Gradle"
        ),
    ],
)
def test_junit_5(work_tree, names):
    expected = {f"BR-{n}": PASSED for n in (1, 2, 3, 4, 7)} | {"BR-5": SKIPPED, "BR-6": EMPTY}
    *passing, same = names
    xml = "".join(f'<testcase classname="com.shop.RefundTest" name="{name}"/>' for name in passing)
    xml += f'<testcase classname="com.shop.RefundTest$Limits" name="{same}"/>'
    xml += f'<testcase classname="com.shop.RefundTest" name="{same}"><skipped/></testcase>'
    folder = "src/test/java/com/shop"
    shop = Shop(work_tree, {}).push({f"{folder}/RefundTest.java": JAVA, f"{folder}/StoreContract.java": CONTRACT})
    verdict = shop.push(rules(expected)).judge(run_of(xml))
    assert results(verdict) == expected
    assert not any("source was not read" in remark for remark in verdict.remarks)


def test_jest_whose_report_repeats_the_full_title(work_tree):
    source = """
        describe("cart", () => {
          // BR-1
          it.each([1, 2])("adds %i", (n) => { expect(total(n)).toBe(n) })
          it("BR-2 only runs", () => { total(1) })
        })
        test("stands alone", () => { expect(total(1)).toBe(1) }) // BR-3
    """
    titles = ("cart adds 1", "cart adds 2", "cart BR-2 only runs", " stands alone")
    expected = {"BR-1": PASSED, "BR-2": EMPTY, "BR-3": PASSED}
    shop = Shop(work_tree, {}).push({"src/__tests__/cart.js": source} | rules(expected))
    assert results(shop.judge(run_of("".join(f'<testcase classname="{t}" name="{t}"/>' for t in titles)))) == expected


def test_another_language_claims_a_rule_by_name_and_its_assertions_are_said_to_be_unchecked(work_tree):
    xml = '<testcase classname="refund_spec" file="./refund_spec.rb" name="Refund BR-1"/>'
    verdict = Shop(work_tree, {}).push(rules(["BR-1"])).judge(run_of(xml))
    assert (results(verdict), seen(verdict)) == ({"BR-1": PASSED}, {})
    assert any(remark.startswith("Assertions went unchecked in 1 test") for remark in verdict.remarks)
