"""Compares the `conventional` preset's verdicts with commitlint's on real subjects.

    python -m benchmarks.commitlint_agreement [--each 500] CLONE...

From each clone it takes the newest distinct subjects of commits that are not merges. Both tools see the subject alone,
with no author. commitlint runs as its command does, with config-conventional and its default ignores, in one process.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.measure import NODE_MODULES, peer, table
from rules.format.gate import message_findings
from rules.policy.model import Policy
from scanners.git.repository import Repository

_COMMITLINT = """
import { json } from "node:stream/consumers";
import lint from "@commitlint/lint";
import load from "@commitlint/load";

const { rules, parserPreset } = await load({ extends: ["@commitlint/config-conventional"] });
const options = { parserOpts: parserPreset.parserOpts };
const results = await Promise.all((await json(process.stdin)).map((subject) => lint(subject, rules, options)));
console.log(JSON.stringify(results.map((result) => result.errors.map((error) => error.name))));
"""


def commitlint_errors(subjects: list[str]) -> list[list[str]]:
    """For each subject, the names of the rules that it breaks."""
    command = [peer("node"), "--input-type=module", "--eval", _COMMITLINT]
    return json.loads(subprocess.check_output(command, cwd=NODE_MODULES.parent, input=json.dumps(subjects).encode()))


def _subjects(clone: Path, count: int) -> list[str]:
    newest_first = reversed(Repository(clone).commits("HEAD"))
    subjects = (commit.message.partition("\n")[0] for commit in newest_first if len(commit.parents) < 2)
    return list(dict.fromkeys(subjects))[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=500, help="how many subjects to take from each clone")
    arguments = parser.parse_args()
    subjects = [subject for clone in arguments.clones for subject in _subjects(clone, arguments.each)]
    policy, kinds = Policy(), defaultdict(list)
    for subject, theirs in zip(subjects, commitlint_errors(subjects), strict=True):
        ours = sorted({finding.rule for finding in message_findings(subject, policy)})
        if bool(ours) == bool(theirs):
            kinds["both refuse" if ours else "both pass"].append(subject)
        else:
            kinds[f"only {'prgate' if ours else 'commitlint'} refuses: {', '.join(ours or theirs)}"].append(subject)
    rows = [[kind, len(found), found[0].replace("|", r"\|")] for kind, found in sorted(kinds.items())]
    table(f"Verdicts on {len(subjects):,} subjects", ["Verdicts", "Subjects", "Example"], rows)


if __name__ == "__main__":
    main()
