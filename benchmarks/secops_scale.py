"""The time and memory that `prgate check --gate secops` takes on very large changes.

gitleaks and semgrep run too. Each change has a secret planted at its far end, and the run stops unless that is found.
Memory is the largest sum of the resident sizes of prgate and all that it started, sampled from /proc every 20 ms.
"""

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import PRGATE, peer, table
from benchmarks.secops import generated_rules, module
from tests.fake_secrets import github_token
from tests.repositories import WorkTree

SECRET = f'token = "{github_token()}"\n'


def many_files(tree):
    files = {
        f"shop/{number // 100}/module_{number}.py": module(number)[:2000].rpartition("\n\n\n")[0]
        for number in range(4999)
    }
    tree.commit(files | {"shop/z.py": SECRET})


def many_commits(tree):
    for number in range(500):
        tree.commit({f"shop/module_{number % 50}.py": module(number) + SECRET * (number == 400)})


def large_file(tree):
    text = module(0)
    tree.commit({"shop/large.py": text * (50 * 2**20 // len(text)) + SECRET})


def resident_bytes(pid):
    total = 0
    with suppress(OSError):
        total = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
        total += sum(map(resident_bytes, children))
    return total


def measure(folder, build):
    tree = WorkTree(folder)
    tree.commit({".semgrep/rules.json": json.dumps({"rules": generated_rules()[:30]})})
    tree.branch()
    build(tree)
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as printed:
        check = subprocess.Popen(
            [PRGATE, "check", "--base=main", "--gate=secops", "--json"], cwd=folder, stdout=printed
        )
        while check.poll() is None:
            peak = max(peak, resident_bytes(check.pid))
            time.sleep(0.02)
        printed.seek(0)
        (verdict,) = json.load(printed)["verdicts"]
    assert verdict["outcome"] != "error", verdict
    assert any(finding["rule"].startswith("secops/secret") for finding in verdict["findings"])
    return f"{time.perf_counter() - start:.1f} s", f"{peak / 2**20:,.0f} MB"


def main() -> None:
    peer("gitleaks")
    peer("semgrep")
    changes = {"5,000 files": many_files, "500 commits": many_commits, "A 50 MB file": large_file}
    with tempfile.TemporaryDirectory() as name:
        rows = [[title, *measure(Path(name, build.__name__), build)] for title, build in changes.items()]
    table("SecOps on large changes", ["Change", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
