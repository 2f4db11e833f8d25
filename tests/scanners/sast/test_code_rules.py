"""Each code rule, with code that it must hit and code that it must miss."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.change import Blob
from rules.secops.weakness import Confidence
from rules.verdict import Severity
from scanners.blobs import File
from scanners.sast import ruff
from scanners.sast.built_in import SCANNERS
from scanners.sast.languages import go, java, javascript, python
from scanners.sast.syntax import SyntaxRules
from tests.scanners.sast.code_cases import HITS, MISSES, WRAPPERS

APPROVED_JOB = "  b:\n    runs-on: a\n    environment: approved\n    steps:\n      - run: ls"


def wrapped(suffix, code):
    return File(f"a.{suffix}", WRAPPERS[suffix].format(code).encode())


def readings(file):
    return [each.read([file])[0] for each in SCANNERS if each.view(Blob(file.path, "")) is not None]


def weaknesses(file):
    found = readings(file)
    assert [reading.gap for reading in found if reading.gap] == []
    return [weakness for reading in found for weakness in reading.found]


@pytest.mark.parametrize(("suffix", "code", "kind", "confidence"), HITS)
def test_hits(suffix, code, kind, confidence):
    found = weaknesses(wrapped(suffix, code))
    assert {each.kind.name for each in found} == {kind}
    assert max(each.confidence for each in found) is confidence
    assert all(each.kind.cwe and each.kind.fix for each in found)


@pytest.mark.parametrize(("suffix", "code"), MISSES)
def test_misses(suffix, code):
    assert weaknesses(wrapped(suffix, code)) == []


def test_every_kind_of_every_language_has_a_hit():
    kinds = {"py": [*(rule.kind for rule in python.RULES), *(kind for kind, _ in ruff.RULES.values())]}
    kinds |= {
        suffix: [rule.kind for rule in each.RULES] for suffix, each in [("js", javascript), ("go", go), ("java", java)]
    }
    wanted = {(suffix, kind.name) for suffix, listed in kinds.items() for kind in listed}
    assert wanted <= {(suffix, kind) for suffix, _, kind, _ in HITS}


@pytest.mark.parametrize("suffix", ["py", "js"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("é", "\0").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(suffix, save):
    found = weaknesses(File(f"a.{suffix}", save('a = "é"\nb = "é"; eval(c)\n')))
    assert {(each.line, each.code) for each in found} == {(2, "eval(c)")}


def test_a_parameter_hides_a_constant_of_the_same_name():
    (found,) = weaknesses(File("a.js", b"const code = '1'\nfunction run(code) { eval(code) }\neval(code)\n"))
    assert found.line == 2


def test_a_branch_that_sets_fixed_text_does_not_excuse_the_other():
    assert weaknesses(wrapped("js", "let c = x\nif (db) { c = 'ls' }\nexec(c)"))


@pytest.mark.parametrize(
    "code",
    [
        "eval(" + "'a' + " * 5000 + "x)",
        "eval(" + "(" * 3000 + "x" + ")" * 3000 + ")",
        "let a = x\n" + "a = a + a\n" * 300 + "eval(a)",
        "{" * 2000 + "a = x" + "}" * 2000 + "\neval(a)",
    ],
    ids=["long sum", "deep brackets", "doubling", "deep blocks"],
)
def test_code_too_tangled_to_follow_counts_as_not_fixed(code):
    start = time.process_time()
    assert len(weaknesses(File("a.js", code.encode()))) == 1
    assert time.process_time() - start < 3


@settings(max_examples=150)
@given(st.sampled_from(HITS), st.integers(0, 200), st.integers(0, 8), st.text("(){}[]\"'`+%$,.\né", max_size=3))
def test_damaged_code_is_still_read(hit, at, cut, noise):
    suffix, code, *_ = hit
    file = wrapped(suffix, code[:at] + noise + code[at + cut :])
    (reading,) = SyntaxRules().read([file])
    assert all(each.code in file.data.decode() for each in reading.found)


@pytest.mark.parametrize(
    "text", ["import * as proc from 'child_process'\nproc.exec(x)", "import { exec as $ } from 'child_process'\n$(x)"]
)
def test_a_shell_is_known_by_the_name_that_the_file_gives_it(text):
    assert [each.line for each in weaknesses(File("a.mjs", text.encode()))] == [2]


@pytest.mark.parametrize(
    ("text", "severity"),
    [("function ( {{\neval(req.query.a)\n", Severity.SIGNOFF), ("eval('1')\n\n\nlet a = = 1\n", Severity.NOTE)],
)
def test_a_syntax_error_needs_a_person_where_it_may_hide_a_weakness(text, severity):
    (reading,) = readings(File("a.js", text.encode()))
    assert (reading.found, reading.gap.severity) == ((), severity)


@pytest.mark.parametrize(
    ("ref", "step", "confidence"),
    [
        ("head.sha", "run: npm ci", Confidence.CERTAIN),
        ("head.sha", "run: git diff --stat", Confidence.POSSIBLE),
        ("head.sha", "run: make\n    environment: approved", Confidence.POSSIBLE),
        ("base.sha", "run: npm ci", Confidence.POSSIBLE),
        ("head.sha", "run: cd web && npm ci", Confidence.CERTAIN),
        ("head.sha", "run: bash ci/test.sh", Confidence.CERTAIN),
        ("head.sha }}\n          path: ${{ env.FORK", "run: python label.py", Confidence.POSSIBLE),
        ("head.sha", f"run: make\n{APPROVED_JOB}", Confidence.CERTAIN),
        ("head.sha", f"run: make\n    needs: b\n{APPROVED_JOB}", Confidence.POSSIBLE),
    ],
)
def test_a_privileged_workflow_is_a_fault_once_it_runs_the_code_of_a_fork(ref, step, confidence):
    text = (
        "on: pull_request_target\njobs:\n  a:\n    runs-on: a\n    steps:\n      - uses: actions/checkout@v4\n"
        f"        with:\n          ref: ${{{{ github.event.pull_request.{ref} }}}}\n      - {step}\n"
    )
    found = weaknesses(File(".github/workflows/a.yml", text.encode()))
    assert [each.confidence for each in found if each.kind.name == "workflow-dangerous-triggers"] == [confidence]
