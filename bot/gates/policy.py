"""Finds the policy in force."""

from collections.abc import Callable
from pathlib import Path

from rules.policy.load import InvalidPolicyError, load_policy
from rules.policy.model import POLICY_PATH, Policy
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


def base_policy(change: Change, fallback: Callable[[], Policy] = Policy) -> Policy:
    """The base branch's policy; `fallback` gives it for a repository that has none.

    A change that repairs an invalid policy is judged by the defaults, since it may not choose its own rules.
    """
    text = change.repository.read(change.base, POLICY_PATH)
    try:
        return fallback() if text is None else load_policy(text)
    except InvalidPolicyError:
        if not edits_policy(change):
            raise
        load_policy(change.repository.read(change.head, POLICY_PATH))
        return Policy()


def edits_policy(change: Change) -> bool:
    return any(POLICY_PATH in file.paths for file in change.files)
