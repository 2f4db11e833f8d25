"""Reads the business rules of a commit."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rules.change import Blob
from rules.globs import matches
from rules.qa.business_rule import BusinessRule, by_key, rules_in
from scanners.git.repository import Repository

MAX_BYTES = 2_000_000
_NOT_TEXT = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|ico|pdf|zip|xlsx?|docx?|pptx?|drawio|mp4)\Z")


class UnreadableRulesError(Exception):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"`{path}` {reason}")
        self.path = path


def read_rules(
    repository: Repository, commit: str, globs: Sequence[str]
) -> tuple[dict[str, tuple[BusinessRule, ...]], list[UnreadableRulesError]]:
    """The rules by key, and the files whose rules are not known."""
    if not globs:
        return {}, []
    folders = {_folder(glob) for glob in globs}
    listed = repository.tree(commit) if "" in folders else repository.tree(commit, *folders)
    blobs = [b for b in listed if not b.is_submodule and matches(b.path, globs) and not _NOT_TEXT.search(b.path)]
    contents = dict(repository.blobs(blob.oid for blob in blobs if not blob.is_link))
    rules: list[BusinessRule] = []
    unreadable = []
    for blob in blobs:
        try:
            rules += _rules_of(
                blob, (repository.read(commit, blob.path) or b"") if blob.is_link else contents[blob.oid]
            )
        except UnreadableRulesError as error:
            unreadable.append(error)
    return by_key(rules), unreadable


def _folder(glob: str) -> str:
    """The folder that holds all that the glob can name."""
    fixed = re.split(r"[*?\[{]", glob.replace("\\", "/"), maxsplit=1)[0].rpartition("/")[0]
    return "/".join(part for part in fixed.split("/") if part not in ("", ".", ".."))


@lru_cache(maxsize=64)
def _rules_of(blob: Blob, content: bytes) -> tuple[BusinessRule, ...]:
    if len(content) > MAX_BYTES:
        raise UnreadableRulesError(blob.path, f"is over {MAX_BYTES // 1_000_000} MB")
    try:
        markdown = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        markdown = "\0"
    if "\0" in markdown:
        raise UnreadableRulesError(blob.path, "is not UTF-8 text")
    return rules_in(markdown, blob.path)
