"""Judges the changes that a branch has already taken, as if each were a pull request."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.gates.format import judge_format
from bot.gates.policy import policy_edit_findings
from bot.gates.secops.gate import SecopsGate
from rules.change import Commit, Description
from rules.policy.model import Policy
from rules.sequence import Standing, standing_of
from rules.verdict import masked
from scanners.git.change import Change, UnrelatedHistoryError
from scanners.git.repository import Repository

_MERGED = re.compile(r"Merge pull request #(\d{1,9}) from \S+")
_SQUASHED = re.compile(r"(.*) \(#(\d{1,9})\)")


@dataclass(frozen=True)
class Replayed:
    commit: str
    subject: str
    standing: Standing


def landed(repository: Repository, head: str, last: int) -> list[Commit]:
    """The branch's own latest commits, oldest first. One with no parent, as at a shallow clone's end, is no change."""
    return [commit for commit in repository.commits(head, limit=last, first_parent=True) if commit.parents]


def replay(repository: Repository, commits: Sequence[Commit], policy: Policy, secops: SecopsGate) -> Iterator[Replayed]:
    for commit in commits:
        change = _change(repository, commit)
        description = _description(commit, change)
        verdicts = []
        if policy.format.enabled:
            verdicts.append(judge_format(change, description, policy))
        if policy.secops.enabled:
            verdict = secops.judge(change, description, policy)
            verdicts.append(replace(verdict, findings=verdict.findings + policy_edit_findings(change)))
        mask = secops.mask_for(change, description, policy)
        subject = mask(description.title or commit.message).partition("\n")[0]
        yield Replayed(commit.sha, subject, standing_of(masked(tuple(verdicts), mask)))


def _change(repository: Repository, commit: Commit) -> Change:
    base, *merged = commit.parents
    if len(merged) == 1:
        with suppress(UnrelatedHistoryError):
            return Change.between(repository, base, merged[0])
    return Change(repository, base, base, commit.sha)


def _description(commit: Commit, change: Change) -> Description:
    """What GitHub's merge and squash messages keep of a pull request."""
    subject, _, rest = commit.message.partition("\n")
    author = (change.commits or (commit,))[0].author_name
    body, number = rest.strip(), None
    if squashed := _SQUASHED.fullmatch(subject):
        title, number = squashed[1], int(squashed[2])
    elif body and (merged := _MERGED.fullmatch(subject)):
        title, _, body = body.partition("\n")
        number = int(merged[1])
    elif len(commit.parents) == 1:
        title = subject
    else:
        return Description(author=author)
    return Description(title, body.strip(), author, number, squash_uses_title=True)
