"""Subjects that git, GitHub or a bot writes, which their author did not choose."""

import re

from rules.change import Commit

_GITHUB = "noreply@github.com"


def is_revert(subject: str) -> bool:
    return re.fullmatch(r'(?:Revert|Reapply) ".+"(?: \(#\d+\))*', subject) is not None


def is_fixup(subject: str) -> bool:
    return subject.startswith(("fixup! ", "squash! ", "amend! "))


def is_copilot_plan(commit: Commit) -> bool:
    """The commit with which Copilot opens a pull request."""
    by_copilot = commit.author_name in ("Copilot", "copilot-swe-agent[bot]")
    return by_copilot and commit.message.partition("\n")[0] in ("Initial plan", "Initial plan for issue")


def is_autofix(commit: Commit) -> bool:
    """The fixed subject that pre-commit.ci pushes to other people's pull requests."""
    return commit.message.partition("\n")[0] == "[pre-commit.ci] auto fixes from pre-commit.com hooks"


def is_applied_suggestion(commit: Commit) -> bool:
    """GitHub proposes the subject, credits the reviewer if that is someone else, and is the committer."""
    subject, _, body = commit.message.partition("\n")
    credited, by_github = "\nco-authored-by: " in f"\n{body.casefold()}", commit.committer_email == _GITHUB
    if re.match(r"Apply suggestions? from (?:code review|@)|Potential fix for ", subject):
        return credited or by_github
    updated = re.fullmatch(r"Update (\S+)", subject.rstrip())
    return updated is not None and credited and (by_github or re.search(r"[./]\w", updated[1]) is not None)
