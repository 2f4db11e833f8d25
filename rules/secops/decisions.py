"""Security decision records, and the checklist that they make."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import yaml

from rules import globs
from rules.verdict import ChecklistItem

# Looking in these, and not through the whole tree, keeps the search as quick in a large repository as in a small one.
USUAL_FOLDERS = tuple(
    parent + name
    for parent in ("", "docs/", "doc/", ".github/", "architecture/", "docs/architecture/", "doc/architecture/")
    for name in ("adr", "adrs", "ADR", "ADRs", "decisions", "decision-records", "architecture-decisions")
)
SUFFIXES = (".md", ".mdx", ".markdown")

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# Read apart from the YAML, so that a slip elsewhere in the front matter cannot drop a record from the checklist.
_MARK = re.compile(r"""(?im)^[ \t]*["']?security[_-]?relevant["']?[ \t]*:[ \t]*["']?(?:true|yes|on)\b""")
_HEADING = re.compile(r"(?m)^#{1,6}[ \t]+(\S.*)")


@dataclass(frozen=True)
class DecisionRecord:
    path: str
    title: str
    paths: tuple[str, ...]
    """Globs of the code that the decision governs."""


def security_record(path: str, text: str) -> DecisionRecord | None:
    """The record in `text`, if its front matter marks it as relevant to security."""
    front = _FRONT_MATTER.match(text)
    if not front or not _MARK.search(front[1]):
        return None
    values = _values(front[1])
    title, paths = values.get("title"), values.get("paths")
    if not (isinstance(title, str) and title.strip()):
        heading = _HEADING.search(text, front.end())
        title = heading[1] if heading else path.rpartition("/")[2]
    listed = paths if isinstance(paths, list) else [paths]
    return DecisionRecord(path, title.strip(), tuple(each for each in listed if isinstance(each, str) and each))


def _values(front_matter: str) -> dict[str, object]:
    try:
        values = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return {str(key).casefold(): value for key, value in values.items()} if isinstance(values, dict) else {}


def checklist(records: Iterable[DecisionRecord], changed: Collection[str]) -> tuple[ChecklistItem, ...]:
    """Every record, those that govern a changed path first."""
    items = (
        ChecklistItem(each.title, each.path, touched=any(globs.matches(path, each.paths) for path in changed))
        for each in records
    )
    return tuple(sorted(items, key=lambda item: (not item.touched, item.path)))
