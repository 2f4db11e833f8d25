"""`prgate lint commit` beside commitlint and gitlint, each as a whole process.

Each tool finds its own settings for Conventional Commits in a generated repository, and judges one message from a file,
then a range of 1,000 commits. A run counts only if the tool passes valid messages; before any timing, each must also
refuse a range that ends in a bad one.
"""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import NODE_MODULES, PRGATE, ms, peer, side_by_side, table
from tests.repositories import WorkTree

COMMITS = 1000
COMMITLINT_SETTINGS = {"extends": [str(NODE_MODULES / "@commitlint/config-conventional/lib/index.js")]}
SETTINGS = {
    ".github/prgate.yml": "preset: conventional\n",
    ".commitlintrc.json": json.dumps(COMMITLINT_SETTINGS),
    ".gitlint": "[general]\ncontrib=contrib-title-conventional-commits\nignore=body-is-missing\n",
}


def _message(number: int) -> str:
    kind = ("feat", "fix", "docs", "refactor")[number % 4]
    body = f"\n\nTotals drifted by a cent in order {number}." if number % 3 == 0 else ""
    return f"{kind}(cart): round the total of order {number} once{body}\n"


def _repository(folder: Path) -> WorkTree:
    """`good` is 1,000 valid commits after `main`, and `bad` is one invalid commit after that."""
    work = WorkTree(folder)
    work.commit(SETTINGS, "chore: add the linters' settings")
    work.write({"message": _message(0)})
    stream = "reset refs/heads/good\nfrom refs/heads/main\n"
    for number, message in enumerate(map(_message, range(COMMITS))):
        stream += f"commit refs/heads/good\ncommitter a <a@example.invalid> {number} +0000\n"
        stream += f"data {len(message)}\n{message}"
    work.repository.run("fast-import", stdin=stream.encode())
    work.git("branch", "bad", work.git("commit-tree", "-p", "good", "-m", "did some things", "good^{tree}"))
    return work


def _on_range(base: str, head: str) -> dict[str, list[str]]:
    return {
        "prgate": [PRGATE, "lint", "commit", "--range", f"{base}..{head}"],
        "commitlint": [peer("commitlint"), "--from", base, "--to", head],
        "gitlint": [peer("gitlint"), "--commits", f"{base}..{head}"],
    }


def _run(command: list[str], folder: Path, status: int = 0) -> None:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != status:
        raise SystemExit(f"{command} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}")


def main() -> None:
    on_message = {
        "prgate": [PRGATE, "lint", "commit", "message"],
        "commitlint": [peer("commitlint"), "--edit", "message"],
        "gitlint": [peer("gitlint"), "--msg-filename", "message"],
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = _repository(Path(scratch)).path
        for command in _on_range("good~3", "bad").values():
            _run(command, folder, status=1)
        for name, commands, rounds in (
            ("one message", on_message, 15),
            ("1,000 commits", _on_range("main", "good"), 3),
        ):
            seconds = side_by_side({tool: partial(_run, line, folder) for tool, line in commands.items()}, rounds)
            rows.append([name, *map(ms, seconds.values()), f"{seconds['commitlint'] / seconds['prgate']:.1f}×"])
    table("Linting commits", ["Input", *on_message, "commitlint ÷ prgate"], rows)


if __name__ == "__main__":
    main()
