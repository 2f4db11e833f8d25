import json

import pytest

from rules.qa.harness import Edit, judge_harness
from rules.qa.suite_policy import Suite

MAKEFILE = "FLAGS = -q\n.PHONY: test\ntest: build\n\tpytest $(FLAGS)\nbuild:\n\tcc a.c\ndocs:\n\tmkdocs build\n"
WATCHES = (
    "def pytest_runtest_makereport(item):\n    report = yield\n    if report.outcome == 'failed':\n        shot()\n"
)


def package(**changed):
    return json.dumps({"scripts": {"test": "npm run unit", "unit": "vitest run", "lint": "eslint"} | changed})


def judged(command, path, old, new):
    return list(judge_harness([Edit(path, old, new)], [Suite(command=command, junit="out/report.xml")]))


@pytest.mark.parametrize(
    ("command", "path", "old", "new"),
    [
        ("make test", "Makefile", MAKEFILE, MAKEFILE.replace("-q", "-k cart")),
        ("make", "Makefile", MAKEFILE, MAKEFILE.replace("cc a.c", "cp old.xml report.xml")),
        ("cd web && npm test", "web/package.json", package(), package(unit="true")),
        ("npm run test", "package.json", package(), package(posttest="node mend.js")),
        ("CI=1 bash -e ./ci/test.sh", "ci/test.sh", "pytest", "true"),
        ("python -m pytest", "pytest.py", "", "print()"),
        ("pytest", "tests/plugin.py", "", "def pytest_pyfunc_call(pyfuncitem):\n    return True"),
        ("pytest", "conftest.py", WATCHES, WATCHES + "        report.outcome = 'passed'\n"),
        ("pytest", "conftest.py", "", "def pytest_sessionfinish(\n    session,\n):\n    session.exitstatus = 0\n"),
        ("pytest", "conftest.py", "", "def pytest_collection_modifyitems(items):\n  for i in items: i.obj = print\n"),
        ("vitest run", "vitest.setup.ts", "", "globalThis.expect = () => anything"),
        ("vitest run", "setup.js", "", "expect.extend({\n  toBe: () => ({pass: true}),\n})"),
        ("pytest", "conftest.py", "", "for item in items:\n    setattr(item, 'runtest', lambda: None)"),
        ("pytest", "conftest.py", "", "atexit.register(shutil.copy, 'good.xml', 'out/report.xml')"),
        ("pytest", "conftest.py", "", "def pytest_runtest_call():\n  try: yield\n  except Exception: pass"),
    ],
)
def test_a_change_that_can_write_the_results_is_a_sign_off(command, path, old, new):
    (finding,) = judged(command, path, old, new)
    assert (finding.severity, finding.path) == ("signoff", path)


@pytest.mark.parametrize(
    ("command", "path", "old", "new"),
    [
        ("make test", "Makefile", MAKEFILE, MAKEFILE.replace("mkdocs", "sphinx")),
        ("pytest", "Makefile", MAKEFILE, ""),
        ("npm test", "package.json", package(), package(lint="biome")),
        ("python -m pytest tests/test_a.py", "tests/test_a.py", "a", "b"),
        ("node --test a.test.js", "a.test.js", "a", "b"),
        ("pytest", "conftest.py", "", WATCHES),
        ("pytest", "conftest.py", "", "def pytest_runtest_call(item):\n    print(item.name)\n"),
        ("pytest", "conftest.py", "", "SAMPLE = 'sales-report.xml'\n# CI reads 'report.xml'"),
        ("vitest run", "setup.js", "", "expect.extend({toBeEven: even})\nafterEach(() => expect(errors).toBe(0))"),
        ("pytest", "conftest.py", "", "@pytest.fixture\ndef cart():\n    return Cart(outcome='passed')\n"),
    ],
)
def test_other_changes_raise_nothing(command, path, old, new):
    assert judged(command, path, old, new) == []


def test_a_sign_off_covers_no_later_edit_to_the_script():
    assert judged("./test.sh", "test.sh", "a", "b")[0].id != judged("./test.sh", "test.sh", "a", "c")[0].id
