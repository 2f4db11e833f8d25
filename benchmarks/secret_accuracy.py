"""How many secrets prgate and gitleaks miss, and how many real commits each would stop.

    python -m benchmarks.secret_accuracy [--last N] [CLONE...]

Misses: each file of `planted_secrets` holds one secret. prgate's built-in scanner and `gitleaks dir` with its default
rules read the same files. Any finding of gitleaks counts for it, and only one that blocks counts for prgate.

Alarms: `prgate replay` with the default policy, and `gitleaks git`, read the last N first-parent commits of each
clone. prgate runs only its built-in scanners, code rules included. Every block is listed, without its value: which of
them are false is for the reader to judge.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measure import PRGATE, peer, table
from benchmarks.planted_secrets import KEPT_ASIDE, TUNING, planted
from bot.folders import cache_folder
from scanners.secrets.scanner import SecretScanner

SETS = (("tuning", TUNING, 1), ("kept aside", KEPT_ASIDE, 20270102))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--last", type=int, default=300)
    arguments = parser.parse_args()
    for name, layouts, seed in SETS:
        misses(name, list(planted(layouts, seed)))
    if arguments.clones:
        alarms([clone.resolve() for clone in arguments.clones], arguments.last)


def misses(name, files):
    scanner = SecretScanner(cache_folder())
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            path = Path(folder, str(number), file.path)
            path.parent.mkdir(parents=True)
            path.write_bytes(file.content)
        seen = {int(Path(leak["File"]).parts[0]) for leak in gitleaks(folder, "dir", ".")}
    counts = {}
    for number, file in enumerate(files):
        secrets = scanner.scan(file.path, file.content)
        blocked = any(secret.confident for secret in secrets)
        for group in (file.group, "All"):
            count = counts.setdefault(group, Counter())
            count.update(files=1, prgate=not blocked, noted=bool(secrets) and not blocked, gitleaks=number not in seen)
    counts["All"] = counts.pop("All")
    table(
        f"Generated secrets: {name}",
        ["Secrets", "Files", "prgate does not block", "of those, noted", "gitleaks misses"],
        [[group, *map(int, count.values())] for group, count in counts.items()],
    )


def alarms(clones, last):
    summary, listed = [], []
    for clone in clones:
        log = f"--log-opts=--first-parent --diff-merges=first-parent --max-count={last} HEAD"
        theirs = [
            (leak["Commit"], "gitleaks", leak["RuleID"], f"{leak['File']}:{leak['StartLine']}")
            for leak in gitleaks(clone, "git", ".", log)
        ]
        ours = list(replayed(clone, last))
        blocks = [alarm for alarm in ours if alarm[1] == "block"]
        summary.append(
            [clone.name, commits(blocks), len(blocks), len(ours) - len(blocks), commits(theirs), len(theirs)]
        )
        listed += [[clone.name, commit[:7], *rest] for commit, *rest in sorted(blocks + theirs)]
    header = [
        "Project",
        "prgate: commits blocked",
        "blocks",
        "notes and sign-offs",
        "gitleaks: commits blocked",
        "findings",
    ]
    table(f"The last {last} commits", header, summary)
    table("Every block", ["Project", "Commit", "Raised as", "Rule", "Place"], listed)


def commits(found):
    return len({commit for commit, *_ in found})


def replayed(clone, last):
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as policy:
        print("{format: off, secops: {skip: [gitleaks, semgrep]}}", file=policy, flush=True)
        command = [PRGATE, "replay", f"--last={last}", f"--policy={policy.name}", "--json"]
        changes = json.loads(subprocess.run(command, cwd=clone, stdout=subprocess.PIPE).stdout)["changes"]
    for change in changes:
        for verdict in change["verdicts"]:
            if verdict["outcome"] == "error":
                yield change["commit"], "block", "could not judge", verdict.get("error")
            for finding in verdict["findings"]:
                yield change["commit"], finding["severity"], finding["rule"], f"{finding['path']}:{finding['line']}"


def gitleaks(folder, *arguments):
    with tempfile.NamedTemporaryFile() as report:
        options = ["--exit-code=0", "--no-banner", "--log-level=error", "--redact", "-f=json", f"-r={report.name}"]
        subprocess.run([peer("gitleaks"), *arguments, *options], cwd=folder, check=True)
        return json.loads(Path(report.name).read_bytes())


if __name__ == "__main__":
    main()
