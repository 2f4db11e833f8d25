"""How the QA gate's time and memory grow with the matrix, and with the repository around it.

Each repository is generated: rules in files of 50, and pytest files of 20 tests, each test naming one rule. The
report is generated too, so no suite runs. Each measurement is a fresh process that calls `judge_qa` once, with
nothing parsed beforehand; the time is that call's, the memory the process's peak. The sizes take turns, and the
median of three rounds is shown. There is no peer: no tool that prgate is compared with builds such a matrix.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import ROOT, ms, table
from bot.gates.qa import judge_qa
from bot.gates.suites import Evidence
from rules.policy.load import load_policy
from rules.qa.run import CaseResult, SuiteResults, SuiteRun
from rules.verdict import Coverage
from scanners.git.change import Change
from scanners.git.repository import Repository

POLICY = "qa: {command: pytest, junit: report.xml, rules: [docs/rules/*.md]}"
TESTS_PER_RULE = 20
TEST = '''
def test_refund_{n}(shop):
    """Covers BR-{rule}."""
    order = shop.order(total={n}, currency="EUR")
    refund = order.refund(reason="damaged")
    assert refund.total == {n}
    assert refund.needs_manager is ({n} > 500)
'''
SIZES = {  # rules, how many of them are new, and other files
    "100 new rules, 2,000 tests": (100, 100, 0),
    "1,000 new rules, 20,000 tests": (1000, 1000, 0),
    "1 new rule of 1,000, 20,000 tests": (1000, 1, 0),
    "1 new rule of 100, 2,000 tests": (100, 1, 0),
    "the same, beside 50,000 other files": (100, 1, 50_000),
}


def rule_files(count):
    lines = [f"- BR-{n}: A refund of kind {n} needs a manager.\n" for n in range(count)]
    return {f"docs/rules/{start}.md": "".join(lines[start : start + 50]) for start in range(0, count, 50)}


def generate(folder, rules, new, others):
    base = rule_files(rules - new) | {f"shop/{n // 100}/module_{n}.py": f"value = {n}\n" for n in range(others)}
    for rule in range(rules):
        numbers = range(rule * TESTS_PER_RULE, (rule + 1) * TESTS_PER_RULE)
        base[f"tests/test_{rule}.py"] = "".join(TEST.format(n=n, rule=rule) for n in numbers)
    stream = "".join(
        "commit refs/heads/main\ncommitter a <a@example.invalid> 0 +0000\ndata 0\n"
        + "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
        for files in (base, rule_files(rules))
    )
    subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
    Repository(folder).run("fast-import", "--quiet", stdin=stream.encode())


def judge_once(folder, rules, new):
    repository, policy = Repository(Path(folder)), load_policy(POLICY)
    change = Change.between(repository, repository.resolve("main~"), repository.resolve("main"))
    names = [(f"test_refund_{n}", f"tests.test_{n // TESTS_PER_RULE}") for n in range(rules * TESTS_PER_RULE)]
    head, base = (SuiteRun(0, tuple(CaseResult(*name) for name in names)) for _ in range(2))
    evidence = Evidence((SuiteResults(policy.qa.all_suites[0], head, base),))
    start = time.perf_counter()
    verdict = judge_qa(change, policy, evidence, mask=str)
    seconds = time.perf_counter() - start
    assert [(row.coverage, len(row.tests)) for row in verdict.matrix] == [(Coverage.COVERED, TESTS_PER_RULE)] * new
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))


def measure(folder, rules, new):
    code = f"from benchmarks.matrix import judge_once; judge_once({str(folder)!r}, {rules}, {new})"
    return json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: Path(scratch, str(index)) for index, name in enumerate(SIZES)}
        for name, size in SIZES.items():
            generate(folders[name], *size)
        rounds = [{name: measure(folders[name], *size[:2]) for name, size in SIZES.items()} for _ in range(3)]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in SIZES}
    rows = [(name, ms(seconds[name]), f"{max(each[name][1] for each in rounds):,.0f} MB") for name in SIZES]
    table("The QA matrix", ("Change", "Time", "Peak memory"), rows)
    small, large, *_ = seconds.values()
    print(f"\nTen times the matrix takes {large / small:.1f} times as long.")


if __name__ == "__main__":
    main()
