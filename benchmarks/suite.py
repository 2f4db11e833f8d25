"""What the QA gate adds to a 10-second suite, once the base's result is kept.

The suite is 200 pytest tests that sleep for ten seconds in all, in a repository of 1,000 more files. Each round makes
a new head commit, so the head really runs. The peer is the same command, run bare in the work tree.

- `prgate check --gate qa` is timed as a whole process.
- The server's path is timed in this process, as in a worker: the sandbox, a kept set-up of 5,000 files and 50 MB that
  is unpacked for the run, masking, and the gate's judgement. It leaves out the job queue and GitHub.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import PRGATE, ms, peer, side_by_side, table
from bot.gates.run import Gates
from bot.gates.secops.gate import SecopsGate
from bot.gates.suites import gather, result_key
from rules.change import Description
from rules.policy.load import load_policy
from rules.verdict import Gate, Outcome
from scanners.suite.run import run_suite
from scanners.suite.sandbox import Sandbox
from scanners.suite.settings import SandboxSettings
from tests.repositories import WorkTree

COMMAND = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -B -m pytest -q -p no:cacheprovider --junitxml=report.xml"
QA = {"command": COMMAND, "junit": "report.xml"}
SETUP = {
    "setup": "mkdir packages && cd packages && head -c 50000000 /dev/urandom | split -a 3 -b 10000",
    "setup_inputs": ["README.md"],
}


def repository(folder):
    work_tree = WorkTree(folder)
    tests = "".join(f"def test_{n}():\n    assert time.sleep(0.05) is None\n" for n in range(20))
    work_tree.commit(
        {".github/prgate.yml": json.dumps({"qa": QA})}
        | {f"tests/test_{n}.py": f"import time\n{tests}" for n in range(10)}
        | {f"src/part_{n // 50}/module_{n}.py": f"VALUE = {n}\n" * 200 for n in range(1000)}
    )
    work_tree.branch()
    return work_tree


def server(work_tree, folder):
    sandbox = Sandbox(SandboxSettings(read_only=(Path(sys.prefix),)))
    policy, secops, kept = load_policy(json.dumps({"qa": QA | SETUP})), SecopsGate.local(), {}

    def judge():
        change = work_tree.change()

        def result(suite, commit, mask):
            if (key := result_key(change.repository, commit, suite)) not in kept:
                kept[key] = run_suite(
                    change.repository,
                    commit,
                    suite,
                    sandbox,
                    folder=folder,
                    scope="",
                    mask=mask,
                    still_needed=lambda: True,
                )
            return kept[key]

        def evidence(mask):
            return gather(change, policy.qa, lambda suite, commit: result(suite, commit, mask))

        verdict = Gates(change, Description(), policy, secops, evidence).judge(Gate.QA)
        assert verdict.outcome() is Outcome.APPROVED, verdict

    return judge


def main() -> None:
    peer("bwrap")
    with tempfile.TemporaryDirectory() as name:
        folder, edits = Path(name), itertools.count()
        os.environ["PRGATE_CACHE_DIR"] = str(folder / "cache")
        work_tree = repository(folder / "shop")

        def run(*command):
            subprocess.run(command, cwd=work_tree.path, check=True, capture_output=True)

        def bare():
            run("sh", "-c", COMMAND)
            (work_tree.path / "report.xml").unlink()

        # They take turns in this order, so each round judges a commit that neither has seen.
        runs = {
            "push": lambda: work_tree.commit({"src/cart.py": f"TOTAL = {next(edits)}\n"}),
            "the command alone": bare,
            "`prgate check --gate qa`": lambda: run(PRGATE, "check", "--base", "main", "--gate", "qa"),
            "the server's path, in the sandbox": server(work_tree, folder / "suites"),
        }
        seconds = side_by_side(runs, rounds=2)
    del seconds["push"]
    alone = seconds["the command alone"]
    rows = [(name, ms(each), f"{each / alone - 1:+.1%}") for name, each in seconds.items()]
    table("A 10-second suite, with the base's result kept", ("Run", "Time", "Added"), rows)


if __name__ == "__main__":
    main()
