"""Finds the policy in force."""

from collections.abc import Callable
from pathlib import Path

from rules.policy.edits import edit_findings
from rules.policy.load import InvalidPolicyError, load_policy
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
    path = root / POLICY_PATH
    return load_policy(path.read_bytes() if path.is_file() else None)


def policy_at(repository: Repository, commit: str, fallback: Callable[[], Policy] = Policy) -> Policy:
    """`fallback` gives the policy of a repository that has none."""
    text = repository.read(commit, POLICY_PATH)
    return fallback() if text is None else load_policy(text)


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
    if not change.repository.differs(change.merge_base, change.head, POLICY_PATH):
        return ()
    return edit_findings(change.repository.read(change.head, POLICY_PATH))
