"""Whether a test asserts anything, in each language."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scanners.matching.languages import OUTLINERS
from scanners.matching.source_file import read_source

FRAMES = {
    "py": "def assert_nothing(x):\n    pass\n\ndef test_a(self):\n    BODY\n",
    "ts": "it('a', async (t) => { BODY })",
    "jsx": "it('a', async (t) => { render(<Cart />); BODY })",
    "go": "package a\nfunc quiet(t *testing.T) {}\nfunc TestA(t *testing.T) { BODY }",
    "java": "class ATest { @Test void a() { BODY } }",
}
ASSERTS = {
    "py": [
        "assert total(1)", "assert (\n x == 1\n)", "assert f'{x}' == '1'", "assert 'a' in b", "self.assertTrue(x)",
        "with pytest.raises(E): f()", "with self.assertRaises(E): f()", "mock.assert_called_once_with(1)",
        "mock.assert_not_called()", "np.testing.assert_allclose(a, 1)", "assert_refund(500, 450)", "self.fail('no')",
        "if x: pytest.fail('no')", "if x: raise ValueError", "assert x.a == x.a", "if x:\n        return\n    assert y",
        "try: f()\n    except E: pass\n    else: assert False", "expect(page).to_have_title('a')",
        "def check(): assert x\n    run(check)", "@app.get('/')\n    def page(): assert x",
        "try: assert x\n    except AssertionError as error: last = error\n    raise last",
        "due = 5; assert total() == due", "seen = []; run(seen.append); assert seen",
        "seen = []; alias = seen; run(alias); assert seen", "seen = []; result = run(seen); assert seen",
        "ok = False\n    if total(): ok = True\n    assert ok", "n = 0\n    for _ in cart: n += 1\n    assert n",
        "try: f()\n    except E: raised = True\n    assert raised", "n = 5; assert_refund(n)",
        "seen = []; feed(b'a', seen); assert seen == ['a']", "assert b'a' + x == b'ab'", "self.assertRaises(E, f)",
        "if True:\n        f()\n    else:\n        return\n    assert x", "a, b = 1, f(); assert b",
        "with pytest.raises(AssertionError): f()", "with self.assertRaises(AssertionError): assert_valid(x)",
        "with pytest.raises(AssertionError, match='assert'): f()", "with pytest.raises(E): assert f()",
        "with pytest.raises(Exception, match='too large'): assert f()", "with suppress(KeyError): assert x",
        "with pytest.raises(AssertionError): assert f()\n    assert x",
        "want = 5; order = order['due']; assert order == want",
        "bad = []\n    try: assert x\n    except AssertionError as e: bad.append(e)\n    report(bad)",
        "try: assert x\n    except AssertionError as e: self.inherited.append(e)",
        "try: assert x\n    except AssertionError as e: self.e = e\ndef tearDown(self): report(self.e)",
        "def f():\n        nonlocal bad\n        try: assert x\n"
        "        except Exception as e: bad = e\n    bad = 0; f(); g(bad)",
    ],
    "ts": [
        "expect(x).toBe(1)", "await expect(f()).rejects.toThrow()", "expect(spy).not.toHaveBeenCalled()",
        "expect(x).to.be.true", "x.should.equal(1)", "assert(x)", "assert.deepEqual(a, [1])", "t.is(a, 1)",
        "await request(app).get('/').expect(200)", "if (x) throw new Error()", "expect(`${x}`).toBe('1')",
        "expectTypeOf<A>().toBeString()", "expect.soft(x).toBe(1)", "t.assert.ok(x)",
        "const f = () => { expect(x).toBe(1) }; on(f)", "watch({ next(x) { expect(x).toBe(1) } })",
        "if (false) { skip() } else { expect(x).toBe(1) }", "let n = 0; on(() => n++); expect(n).toBe(1)",
        "on(() => { called = true }); expect(called).toBe(true)", "expect.fail('no')",
        "let n = 0; on(() => expect(++n).toBe(1))",
        "let n = 0; on(() => n++); expect(n).to.be.above(0).and.below(2)",
        "const seen = []; const log = (x) => seen.push(x); run(log); expect(seen).toEqual([1])",
        "return f().then((x) => expect(x).toBe(1))", "f().then((x) => expect(x).toBe(1)).catch(done)",
        "f().then((x) => expect(x).toBe(1)).catch((e) => { throw e })", "expect(await f().catch(() => {})).toBe(1)",
        "f().then((x) => expect(x).toBe(1)).catch((e) => t.end(e))",
        "f().catch(() => {}).then(() => expect(x).toBe(1))",
        "f().then((x) => expect(x).toBe(1), () => {})", "expect(f()).toEqual(expect.anything())",
        "let last; try { expect(x).toBe(1) } catch (e) { last = e }; throw last;", "expect(() => f()).toThrow()",
        "try { expect(x).toBe(1) } catch { process.exitCode = 1 }", "expect(() => expect(x).toBeValid()).toThrow()",
        "expect({ a: 1 }).toEqual(expect.objectContaining(f()))",
    ],
    "jsx": ["screen.getByText('Total')", "cy.get('a').should('exist')"],
    "go": [
        'if x { t.Errorf("no") }', "require.NoError(t, err)", "assert.Equal(t, 1, x)", "checkTotal(t, 1, 1)",
        "is := assert.New(t); is.Equal(1, x)", 't.Cleanup(func() { t.Fatal("no") })',
        "ok := false; on(func() { ok = true }); if !ok { t.Fail(); t.FailNow() }",
        "n := 0; p := &n; fill(p); if n != 1 { t.Fail() }", "want := 1; if got := f(); got != want { t.Fail() }",
    ],
    "java": [
        "assertEquals(1, x);", "assertThat(x).isEqualTo(1);", "verify(mock).run();", "assert x > 0;", 'fail("no");',
        "mvc.perform(get()).andExpect(ok());", "Assertions.assertThrows(E.class, () -> f());",
        "int due = 5; assertEquals(due, total());", "int due = 5; assertThat(due).isEqualTo(total());",
        "assertThrows(AssertionError.class, () -> f());",
        "Error last = null; try { assertTrue(x); } catch (AssertionError e) { last = e; } throw last;",
    ],
}  # fmt: skip
ASSERTS_NOTHING = {
    "py": [
        "pass", "total(1)", "assert True", "assert 1 == 1, message", "assert 'text'", "assert x or True",
        "assert x == x", "assert (x, 'message')", "self.assertTrue(True)", "self.assertEqual(1, 1)", "# assert x",
        "'assert x'", "return\n    assert x", "assert_nothing(x)", "expected_total(1)", "check_out(cart)",
        "assert not False", "self.assertTrue(True, msg='fine')", "if False:\n        assert x",
        "try:\n        assert x\n    except AssertionError:\n        pass", "assert cart.should_ship() or 1",
        "should_ship(cart)", "with contextlib.suppress(AssertionError):\n        assert x",
        "def unused(): assert x", "try: assert x\n    except AssertionError: print('it failed', end='')",
        "try: assert x\n    except AssertionError:\n        pass  # expected to fail", "ok = True; assert ok, 'ok'",
        "amount = 600\n    waits = amount > 500  # the amount\n    assert waits is True", "f(); n = 1; assert n == 1",
        "refund = {'due': 5}; self.assertEqual(refund['due'], 5)", "a, b = 1, 1; assert a == b",
        "self.assertGreater(600, 500)", "assert 1 in [1, 2]", "assert b'a'", "assert 'a == b'",
        "if True:\n        return\n    assert x", "pytest.raises(E, match='a'); f()", "self.assertRaises(E); f()",
        "with pytest.raises(AssertionError): assert f() == 1", "with raises((E, Exception)) as e: assert f()",
        "with self.assertRaises(AssertionError): self.assertEqual(f(), 1)", "assert x == mock.ANY",
        "self.assertRaises(AssertionError, self.assertEqual, f(), 1)", "with a, suppress(E, Exception): assert x",
        "try: assert x\n    except AssertionError as failure: last = failure\ndef other(last): return last",
        "failures: list = []\n    try: assert x\n    except AssertionError as e: failures.append(str(e))",
        "try: assert x\n    except AssertionError as e: self.error = e",
    ],
    "ts": [
        "", "expect(x)", "expect(x).toBe", "expect(true).toBe(true)", "expect(1).toBeTruthy()", "expect(x).toBe(x)",
        "assert.ok(true)", "expect.assertions(0)", "return; expect(x).toBe(1)", "try { expect(x).toBe(1) } catch {}",
        "if (false) { expect(x).toBe(1) }", "const unused = () => { expect(x).toBe(1) }",
        "try { expect(x).toBe(1) } catch (e) { console.log(`failed: ${e}`) }", "const ok = true; expect(ok).toBe(true)",
        "const n: number = 600, waits = n > 500; assert.ok(waits)", "if (true) return; expect(x).toBe(1)",
        "await f().then((x) => expect(x).toBe(1)).catch(() => {})", "await expect(f()).resolves.toBe(1).catch(noop)",
        "f().then((x) => { assert.ok(x) }).finally(g).catch(function (e) { console.log(e) })",
        "f().then((x) => expect(x).toBe(1)).then(g, () => null)", "expect(() => expect(x).toBe(1)).toThrow()",
        "let error: unknown; try { expect(x).toBe(1) } catch (e) { error = e }", "assert.throws(() => assert.ok(x))",
        "const errors = []; await f().then((x) => expect(x).toBe(1)).catch((e) => errors.push(e))",
        "expect(true).toEqual(expect.anything())", "const n = 1; expect(n).toEqual(expect.any(Number))",
        "expect([1]).toEqual(expect.arrayContaining([expect.anything()]))",
    ],
    "go": [
        't.Log("x")', "_ = err.Error()", "assert.True(t, true)", "quiet(t)", "t.Parallel()", "assert.New(t)",
        "if false { t.Fail() }", "ok := true; if !ok { t.Fail() }", "got, want := 1, 1; assert.Equal(t, want, got)",
    ],
    "java": [
        "total(1);", "assertTrue(true);", "assertThat(x);", "assert true;", "assertThat(true).isTrue();",
        "if (false) { fail(); }", "boolean ok = true; assertTrue(ok);", "int n = 1; assert n > 0;",
        "assertThrows(AssertionError.class, () -> assertEquals(1, f()));", "int n = 1; assertThat(n).isEqualTo(1);",
        "Error last = null; try { assertTrue(x); } catch (AssertionError e) { last = e; }",
        "try { f(); fail(); } catch (Throwable expected) {}",
    ],
}  # fmt: skip


def asserts(language, body):
    file = read_source(f"a.{language}", FRAMES[language].replace("BODY", body))
    (conduct,) = (conduct for test, conduct in file.tests.items() if test.marked)
    return conduct.asserts


@pytest.mark.parametrize(("language", "body"), [(name, body) for name in ASSERTS for body in ASSERTS[name]])
def test_an_assertion_is_seen(language, body):
    assert asserts(language, body)


@pytest.mark.parametrize(("language", "body"), [(n, body) for n in ASSERTS_NOTHING for body in ASSERTS_NOTHING[n]])
def test_what_cannot_fail_is_no_assertion(language, body):
    assert not asserts(language, body)


@pytest.mark.parametrize(
    ("path", "source", "claiming"),
    [
        ("a.py", "def test_a():\n    f()\n    # BR-1\ndef test_b():\n    assert x\n", ["test_a"]),
        ("a.py", "class TestA:\n    pytestmark = [mark.rule('BR-1')]\n    def test_a(self): ...\n", ["test_a"]),
        ("a.ts", "import { test as base } from 'x'\nconst db = base.extend<F>({})\n// BR-1\ndb('a', () => {})", ["a"]),
        ("a.js", "const onLinux = isLinux ? it : it.skip\n// BR-1\nonLinux('a', () => {})", ["a"]),
        ("a.js", "const day = dayjs.extend(utc)\n// BR-1\nday('a', () => {})", []),
        ("a.py", "class TestA:\n    # BR-1\n    # holds.\n\n    def test_a(self): ...\n", ["test_a"]),
        ("a.py", "class TestA:\n    'Refunds.'\n    # BR-1\n\n    def test_a(self): ...\n", ["test_a"]),
        ("a.js", "describe('x', () => {\n// BR-1\n\nit('a', f)\n// Small\nit('b', f)\n})", ["a", "b"]),
        ("a.js", "describe('x', () => {\n// BR-1\nit('a', f)\n\nit('b', f)\n})", ["a"]),
        ("a.js", "describe('x', () => {\n// BR-1\n\nit('a', f)\n// BR-2\n\nit('b', f)\n})", []),
        ("a.js", "describe('x', () => {\nit('a', f)\n// BR-1\n\nit('b', f)\n})", []),
        ("a.py", "# TODO: write a test for BR-1\ndef test_a(): ...\n", []),
        ("a.py", "# BR-1: refund('x') waits. TODO: euros\ndef test_a(): ...\n", ["test_a"]),
        ("a.py", '# # BR-1\n# def test_b():\n#     """BR-1"""\ndef test_a(): ...\n', []),
        ("a.js", "// it('BR-1 waits', () => {\n// })\nit('a', f)", []),
        ("a.js", "/*\n  test.skip(`BR-1 waits`, f)\n*/\nit('a', f)", []),
        ("a.js", "// it('old', f)\n// Covers BR-1\nit('a', f)", ["a"]),
        ("a.py", "@parametrize('n', [\n  # pytest.param(600, id='BR-1'),\n  5])\ndef test_a(n): ...\n", []),
        ("a.js", "it.each([\n  // ['BR-1', 600],\n  ['small', 5]])('a', f)", []),
        ("a.go", 'package a\nfunc TestA(t *testing.T) {\n// {name: "BR-1", n: 600},\n}', []),
    ],
)
def test_which_test_a_mention_belongs_to(path, source, claiming):
    assert [test.name for test in read_source(path, source).tests if "BR-1" in test.labels] == claiming


@pytest.mark.parametrize(("base", "runs"), [("TestCase", False), ("IsolatedAsyncioTestCase", True)])
def test_an_async_test_asserts_only_where_it_is_awaited(base, runs):
    file = read_source("a.py", f"class A(unittest.{base}):\n    async def test_a(self):\n        assert await f()\n")
    assert [conduct.asserts for conduct in file.tests.values()] == [runs]


@pytest.mark.parametrize(
    ("method", "runs"),
    [
        ("def test_a(self):\n        assert f()\n        yield", False),
        ("@mock.patch('a')\n    def test_a(self, a):\n        yield from f()\n        assert a.called", False),
        ("@defer.inlineCallbacks\n    def test_a(self):\n        assert (yield f())", True),
        ("def test_a(self):\n        def rows(): yield 1\n        assert f(rows())", True),
        ("@async_to_sync\n    async def test_a(self):\n        assert await f()", True),
    ],
)
def test_a_generator_or_coroutine_asserts_only_where_a_decorator_may_run_it(method, runs):
    file = read_source("a.py", f"class A(unittest.TestCase):\n    {method}\n")
    assert [conduct.asserts for conduct in file.tests.values()] == [runs]


def test_windows_line_ends_and_other_scripts_shift_nothing():
    source = "x = '🙂é'\n# BR-1\ndef test_a():\n    assert x\n"
    plain, saved = (next(iter(read_source("a.py", text).tests)) for text in (source, source.replace("\n", "\r\n")))
    assert (saved.line, saved.body, saved.labels) == (3, "assert x", plain.labels)
    assert "BR-1" in saved.labels


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def test_a():\n    assert " + "(" * 3000 + "x" + ")" * 3000),
        ("a.py", "def test_a():\n    assert " + " and ".join(["x"] * 3000)),
        ("a.js", "describe('a', () => {" * 500 + "it('b', () => expect(x).toBe(1))" + "})" * 500),
    ],
    ids=["brackets", "operators", "blocks"],
)
def test_deep_nesting_is_read(path, source):
    assert read_source(path, source).size == len(source)


PIECES = [*FRAMES.values(), *ASSERTS["py"], *ASSERTS["ts"], *"(){}'\"`\n#@\\\0", "assert", "it(", "t.Run(", "return"]


@given(st.sampled_from(sorted(OUTLINERS)), st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_broken_source_yields_only_tests_that_are_in_it(language, source):
    assert all(1 <= test.line <= source.count("\n") + 1 for test in read_source(f"a.{language}", source).tests)
