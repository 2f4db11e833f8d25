"""The SecOps gate's speed beside gitleaks followed by semgrep, on changes of 1, 10 and 100 files.

Each change edits that many generated Python files of about 200 lines, and adds one finding to every tenth. Every timed
run gets blobs that it has not seen, so prgate's cache helps only in the column for a second push, which edits one file.
The peers scan the same files from a folder, and are spared reading git and telling new findings from old.

semgrep ships no rules and its registry's may not be passed on, so 266 are generated here: plain patterns, patterns
with conditions, and taint rules. They go to semgrep as JSON, which it loads fastest. To use real ones instead, name a
file or folder in PRGATE_BENCHMARK_SEMGREP_RULES. The built-in scanners have other rules (see docs/secops.md), so the
first table compares products, and the second, where the run stops unless the findings are the same, equal work.
"""

import json
import os
import random
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.measure import PRGATE, ms, peer, side_by_side, table
from bot.gates.secops.gate import SecopsGate
from rules.change import Description
from rules.policy.model import Policy
from scanners.sast.semgrep_rules import load_rules
from tests.repositories import WorkTree

ROUNDS = 3
RULE_COUNT = 266
NOUNS = ["order", "invoice", "basket", "coupon", "parcel", "refund", "account", "price", "stock", "report"]
SEMGREP_FLAGS = ["--metrics=off", "--disable-version-check", "--no-rewrite-rule-ids", "--json", "--quiet"]


def generated_rules():
    """One rule in ten names a call that the files make, so that semgrep cannot skip it by a search for its words."""
    rules = [{"id": "launch", "pattern": "launch($X)"}]
    for number in range(1, RULE_COUNT):
        call = f"store.find_{NOUNS[number // 10 % 10]}" if number % 10 == 0 else f"library{number}.load"
        conditions = [
            {"pattern": f"{call}($X, ..., mode=$MODE)"},
            {"pattern-not-inside": "with trusted():\n  ..."},
            {"metavariable-regex": {"metavariable": "$MODE", "regex": f"raw{number}"}},
        ]
        taint = {"pattern-sources": [{"pattern": "request.$PART"}], "pattern-sinks": [{"pattern": f"{call}(...)"}]}
        shapes = [{"pattern": f"{call}(..., safe=False)"}, {"patterns": conditions}, {"mode": "taint", **taint}]
        rules.append({"id": f"rule-{number}", **shapes[number % 3]})
    return [{"languages": ["python"], "severity": "ERROR", "message": "Do not.", **rule} for rule in rules]


def module(seed):
    chance = random.Random(seed)
    functions = (
        f"def total_{noun}_{number}(store, key, limit={chance.randrange(999)}):\n"
        f'    """Adds up the open lines of one {noun}."""\n'
        f"    rows = store.find_{noun}(key, mode='open')\n"
        "    if len(rows) > limit:\n"
        f'        raise ValueError(f"{noun} {{key}} has {{len(rows)}} lines")\n'
        f"    prices = [row.price * {chance.randrange(9)} for row in rows if row.open]\n"
        '    store.execute("UPDATE totals SET amount = ? WHERE id = ?", (sum(prices), key))\n'
        "    return sum(prices)\n\n\n"
        for number, noun in enumerate(chance.choices(NOUNS, k=20))
    )
    return "import json\n\n\n" + "".join(functions)


def output(command, folder, statuses=(0,)):
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode in statuses, done.stderr
    return done.stdout.decode(errors="replace")


class Bench:
    """A repository with one branch for each round, and one commit more on each for its second push."""

    def __init__(self, folder, size, rules):
        self.tree, self.rules = WorkTree(folder), rules
        files = {f"shop/module_{number}.py": module(number) for number in range(size)}
        self.paths = list(files)
        self.tree.commit(files)
        self.first, self.second = [], []
        for turn in range(ROUNDS + 1):
            self.tree.git("switch", "-q", "--detach", "main")
            edited = {
                path: f"{text}EDIT = '{size} {turn}'\n" + "launch(EDIT)\n" * (number % 10 == 0)
                for number, (path, text) in enumerate(files.items())
            }
            self.first.append(self.tree.commit(edited))
            self.second.append(self.tree.commit({self.paths[0]: edited[self.paths[0]] + "MORE = 1\n"}))
        self.tree.git("switch", "-q", "--detach", self.first[0])

    def judging(self, gate, heads):
        changes, turn = [self.tree.change(head=head) for head in heads], count()

        def judge():
            verdict = gate.judge(changes[next(turn)], Description(), Policy())
            assert verdict.error is None, verdict.error
            named = ((each.rule.partition("secops/semgrep/")[2], each.path, each.line) for each in verdict.findings)
            return {each for each in named if each[0]}

        return judge

    def semgrep(self, *flags):
        command = [peer("semgrep"), "scan", *flags, *SEMGREP_FLAGS, f"--config={self.rules}", *self.paths]
        results = json.loads(output(command, self.tree.path))["results"]
        return {(each["check_id"], each["path"], each["start"]["line"]) for each in results}

    def peers(self):
        output([peer("gitleaks"), "dir", "shop", "--no-banner"], self.tree.path)
        return self.semgrep()

    def check(self):
        output([PRGATE, "check", "--base=main", "--gate=secops", "--json"], self.tree.path)

    def measure(self, built_in, with_semgrep):
        runs = {
            "peers": self.peers,
            "fastest": lambda: self.semgrep("--experimental"),
            "process": self.check,
            "warm": self.judging(built_in, self.first),
            "same rules": self.judging(with_semgrep, self.first),
            "second push": self.judging(with_semgrep, self.second),
        }
        found = {}
        seconds = side_by_side({name: lambda n=name: found.update({n: runs[n]()}) for name in runs}, ROUNDS)
        # Rules from outside may also match the base's code, which prgate rightly leaves out.
        is_generated = "PRGATE_BENCHMARK_SEMGREP_RULES" not in os.environ
        assert found["peers"] == found["fastest"] >= found["same rules"]
        assert not is_generated or found["peers"] == found["same rules"] != set()
        return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(PRGATE_CACHE_DIR=name, PRGATE_EXTERNAL_SCANNERS="false")
        named = os.environ.get("PRGATE_BENCHMARK_SEMGREP_RULES")
        listed = map(json.loads, load_rules([named], []).entries) if named else generated_rules()
        rules = folder / "rules.json"
        rules.write_text(json.dumps({"rules": list(listed)}))
        built_in = SecopsGate(key=b"key", cache_folder=folder, external=False)
        with_semgrep = SecopsGate(key=b"key", cache_folder=folder, semgrep_rules=(str(rules),))
        times = {size: Bench(folder / str(size), size, rules).measure(built_in, with_semgrep) for size in (1, 10, 100)}

    def against(each, name):
        return f"{ms(each[name])} ({each['peers'] / each[name]:.1f}×)"

    table(
        "SecOps with its built-in scanners",
        ["Files", "gitleaks, then semgrep", "`prgate check`", "prgate, warm"],
        [[size, ms(each["peers"]), against(each, "process"), against(each, "warm")] for size, each in times.items()],
    )
    table(
        "SecOps, warm, with gitleaks and the same semgrep rules as well",
        ["Files", "gitleaks, then semgrep", "prgate", "`semgrep --experimental`", "prgate over that", "Second push"],
        [
            [
                size,
                ms(each["peers"]),
                against(each, "same rules"),
                ms(each["fastest"]),
                f"{each['same rules'] / each['fastest'] - 1:+.0%}",
                ms(each["second push"]),
            ]
            for size, each in times.items()
        ],
    )


if __name__ == "__main__":
    main()
