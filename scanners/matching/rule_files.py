"""Reads the business rules of commits."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from rules.globs import matches
from rules.qa.business_rule import BusinessRule, by_key, rules_in, strays_in
from rules.qa.rule_changes import RuleFiles, UnreadableFile
from scanners.git.repository import Repository

MAX_BYTES = 2_000_000
_NOT_TEXT = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|ico|pdf|zip|xlsx?|docx?|pptx?|drawio|mp4)\Z")


class _Stated(NamedTuple):
    rules: tuple[BusinessRule, ...]
    strays: tuple[BusinessRule, ...]


def read_rules(repository: Repository, commits: Sequence[str], globs: Sequence[str]) -> list[RuleFiles]:
    """The rules of each commit. A file that they share is parsed once."""
    parse = cache(_rules_of)
    return [_read(repository, commit, globs, parse) for commit in commits]


def _read(
    repository: Repository, commit: str, globs: Sequence[str], parse: Callable[[str, bytes], _Stated | None]
) -> RuleFiles:
    if not globs:
        return RuleFiles({})
    folders = {_folder(glob) for glob in globs}
    listed = repository.tree(commit) if "" in folders else repository.tree(commit, *folders)
    blobs = [b for b in listed if not b.is_submodule and matches(b.path, globs) and not _NOT_TEXT.search(b.path)]
    contents = dict(repository.blobs(blob.oid for blob in blobs if not blob.is_link))
    rules: list[BusinessRule] = []
    strays: list[BusinessRule] = []
    unreadable = []
    for blob in blobs:
        content = (repository.read(commit, blob.path) or b"") if blob.is_link else contents[blob.oid]
        if len(content) > MAX_BYTES:
            unreadable.append(UnreadableFile(blob, f"is over {MAX_BYTES // 1_000_000} MB"))
        elif (found := parse(blob.path, content)) is None:
            unreadable.append(UnreadableFile(blob, "is not UTF-8 text"))
        else:
            rules += found.rules
            strays += found.strays
    return RuleFiles(by_key(rules), tuple(unreadable), tuple(strays))


def _folder(glob: str) -> str:
    """The folder that holds all that the glob can name."""
    fixed = re.split(r"[*?\[{]", glob.replace("\\", "/"), maxsplit=1)[0].rpartition("/")[0]
    return "/".join(part for part in fixed.split("/") if part not in ("", ".", ".."))


def _rules_of(path: str, content: bytes) -> _Stated | None:
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:  # UTF-16 without a byte order mark can be valid UTF-8
            markdown = content.decode("utf-8-sig")
            return _Stated(rules_in(markdown, path), strays_in(markdown, path))
    return None
