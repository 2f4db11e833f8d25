"""The message of a commit that is being made."""

import os
import re

from scanners.git.repository import GitError, Repository, text

_SCISSORS = r"(?m)^\S+ -{24} >8 -{24}\r?$"


def as_committed(repository: Repository, draft: str) -> str:
    """What git will keep of the file that it hands to a commit-msg hook."""
    draft = re.split(_SCISSORS, draft, maxsplit=1)[0]
    # git tells a hook this way that it opened no editor, and then it keeps lines that look like comments.
    if os.environ.get("GIT_EDITOR") == ":" and "GIT_INDEX_FILE" in os.environ:
        return draft
    return text(repository.run("stripspace", "--strip-comments", stdin=draft.encode()))


def is_merge(repository: Repository, message: str) -> bool:
    """Whether the commit will have several parents: a merge is under way, or one is amended under its own subject."""
    try:
        if repository.resolve("MERGE_HEAD"):
            return True
        head = repository.commits("HEAD", limit=1)[0]
    except GitError:  # no repository, or no commit in it yet
        return False
    return len(head.parents) > 1 and head.message.partition("\n")[0] == message.partition("\n")[0]
