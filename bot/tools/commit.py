"""The `commit` tool."""

import os
from pathlib import Path

from bot.gates.policy import local_policy
from bot.gates.secops.gate import SecopsGate
from bot.report.text import printable
from bot.tools.answer import Answer, answering, blocking, obstacle, refusal
from bot.tools.checkout import Checkout
from bot.tools.secrets import written_secrets
from rules.format.checks import message_lines
from rules.format.gate import message_findings, rules_in_force
from rules.verdict import Finding, masked
from scanners.git.repository import GitError, Repository

EXAMPLES = 5


@answering
def commit(folder: Path, message: str) -> Answer:
    repository = Checkout.around(folder).repository
    policy, secops = local_policy(repository.path), SecopsGate.local()
    message = "\n".join(message_lines(message))
    # A merge has git's own subject, and may change nothing.
    findings = (
        [] if repository.resolve("MERGE_HEAD") else [*message_findings(message, policy), *_nothing_staged(repository)]
    )
    findings += written_secrets(secops.mask, message=message)
    findings += secops.staged_secrets(repository, policy)
    if not blocking(findings):
        try:
            _commit(repository, message)
        except GitError as error:
            findings.append(obstacle("git", "git, or one of its hooks, refused.", "Cure what it names.", str(error)))
        else:
            return Answer(printable(f"Committed: {message}"), details={"commit": repository.resolve("HEAD")})
    shown, examples = masked((tuple(findings), _recent_subjects(repository)), secops.mask)
    return refusal("Nothing was committed", shown, rules_in_force("commit", policy), examples)


def _nothing_staged(repository: Repository) -> list[Finding]:
    if repository.run("diff", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none"):
        return []
    return [obstacle("nothing-staged", "No files are staged.", "Stage the change with `git add PATH...`.")]


def _commit(repository: Repository, message: str) -> None:
    # The message is kept as it was judged, and the user's hooks run in the user's locale.
    locale = {"LC_ALL": os.environ.get("LC_ALL", "")}
    repository.run("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message.encode(), environment=locale)


def _recent_subjects(repository: Repository) -> tuple[str, ...]:
    commits = repository.commits("HEAD", limit=EXAMPLES) if repository.resolve("HEAD") else ()
    return tuple(each.message.partition("\n")[0] for each in reversed(commits))
