"""Finds the policy in force."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rules.policy.edits import MISNAMED, edit_findings
from rules.policy.load import MISNAMED_PATH, InvalidPolicyError, find_policy, load_policy
from rules.policy.model import POLICY_PATH, Policy
from rules.verdict import Finding
from scanners.git.change import Change
from scanners.git.repository import GitError, Repository


def local_policy(folder: Path, file: Path | None = None) -> Policy:
    """The policy in `file`, else that of the work tree around `folder`, else the defaults."""
    if file is not None:
        return load_policy(file.read_bytes(), str(file))
    try:
        root = Path(Repository(folder).line("rev-parse", "--show-toplevel"))
    except GitError:
        root = folder
    return find_policy(lambda path: (root / path).read_bytes() if (root / path).is_file() else None) or Policy()


def policy_at(repository: Repository, commit: str, fallback: Callable[[], Policy] = Policy) -> Policy:
    """`fallback` gives the policy of a repository that has none."""
    return find_policy(partial(repository.read, commit)) or fallback()


def base_policy(change: Change, fallback: Callable[[], Policy] = Policy) -> Policy:
    """The base branch's policy.

    A change that repairs an invalid one is judged by the defaults, since it may not choose its own rules.
    """
    try:
        return policy_at(change.repository, change.base, fallback)
    except InvalidPolicyError:
        if not change.repository.differs(change.merge_base, change.head, POLICY_PATH):
            raise
        policy_at(change.repository, change.head)
        return Policy()


def policy_edit_findings(change: Change) -> tuple[Finding, ...]:
    misnamed = tuple(MISNAMED for file in change.files if file.new and file.new.path == MISNAMED_PATH)
    if not change.repository.differs(change.merge_base, change.head, POLICY_PATH):
        return misnamed
    return misnamed + edit_findings(change.repository.read(change.head, POLICY_PATH))
