"""The reports of real test runners, written in the sandbox."""

import shutil
import sys
from pathlib import Path

import pytest

from scanners.suite.sandbox import Sandbox
from scanners.suite.settings import SandboxSettings
from tests.suites import results, run_in

pytestmark = pytest.mark.needs("bwrap")

PYTEST = """
import pytest
def test_total(): assert 1 + 1 == 2
def test_refund(): assert 499 > 500, "over the limit"
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
def test_broken(no_such_fixture): pass
"""
VITEST = """
describe("cart", () => {
  test("total", () => expect(1 + 1).toBe(2));
  test("refund", () => expect(499, "over the limit").toBeGreaterThan(500));
  test.skip("later", () => {});
  test.todo("known");
});
"""
GO = """package cart
import "testing"
func TestTotal(t *testing.T) { t.Run("two items", func(t *testing.T) {}) }
func TestRefund(t *testing.T) { t.Error("over the limit") }
func TestLater(t *testing.T) { t.Skip() }
"""


def showing(*folders):
    return Sandbox(SandboxSettings(read_only=folders, memory_mb=1024))


def test_pytest(work_tree):
    work_tree.commit({"test_cart.py": PYTEST})
    run = run_in(
        work_tree,
        showing(Path(sys.prefix)),
        f"{sys.executable} -m pytest --junitxml=report.xml",
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    assert results(run) == {
        "test_total": "passed",
        "test_refund": "failed",
        "test_later": "skipped",
        "test_known": "skipped",
        "test_broken": "failed",
    }
    assert "over the limit" in run.failed[0].message


@pytest.mark.needs("vitest")
def test_vitest(work_tree):
    vitest = Path(shutil.which("vitest")).resolve()
    work_tree.commit({"cart.test.js": VITEST})
    run = run_in(
        work_tree, showing(vitest.parents[1]), f"{vitest} run --globals --reporter=junit --outputFile=report.xml"
    )
    expected = {"total": "passed", "refund": "failed", "later": "skipped", "known": "skipped"}
    assert results(run) == {f"cart > {name}": result for name, result in expected.items()}
    assert "over the limit" in run.failed[0].message


@pytest.mark.needs("go", "gotestsum")
def test_go(work_tree):
    work_tree.commit({"go.mod": "module shop\ngo 1.19\n", "cart_test.go": GO})
    run = run_in(work_tree, showing(), "gotestsum --junitfile report.xml -- -vet=off ./...")
    expected = {"TestTotal": "passed", "TestTotal/two_items": "passed", "TestRefund": "failed", "TestLater": "skipped"}
    assert results(run) == expected
    assert "over the limit" in run.failed[0].message
