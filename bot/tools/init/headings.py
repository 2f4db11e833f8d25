"""The headings that a repository's templates ask for."""

import re
from collections import Counter
from collections.abc import Sequence

import yaml

from bot.tools.init.tree import Tree
from rules.markdown import Kind, heading_key, sections

_OPTIONAL = re.compile(
    r"optional|screenshot|additional|\bif (?:any|applicable|appropriate|relevant|needed)|необязательно|скриншот",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"\A---\s*\n.*?\n---\s*\n", re.DOTALL)


def pull_headings(tree: Tree) -> tuple[str, ...]:
    paths = tree.matching(r"(?:\.github/|docs/)?pull_request_template(?:/[^/]+)?\.md")
    return _shared([_markdown_headings(tree.read(path)) for path in paths])


def issue_headings(tree: Tree) -> tuple[str, ...]:
    pages = tree.matching(r"\.github/issue_template(?:/[^/]+)?\.md")
    forms = tree.matching(r"\.github/issue_template/(?!config\.)[^/]+\.ya?ml")
    return _shared([*map(_markdown_headings, map(tree.read, pages)), *map(_form_headings, map(tree.read, forms))])


def _shared(templates: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Only what every template has can be required, or work that used one of them would be refused."""
    keys = [set(map(heading_key, headings)) for headings in templates]
    first = templates[0] if templates else ()
    return tuple(dict.fromkeys(each for each in first if all(heading_key(each) in others for others in keys)))


def _markdown_headings(template: str) -> list[str]:
    """Those of the most used level, which leaves out a page's title, less the ones that call themselves optional."""
    headed = [each for each in sections(_FRONT_MATTER.sub("", template)) if heading_key(each.heading)]
    levels = Counter(each.level for each in headed)
    level = max(levels, key=lambda each: (levels[each], each), default=0)
    return [
        " ".join(each.heading.split()).rstrip(":")
        for each in headed
        if each.level == level and not _OPTIONAL.search(each.heading + each.text(*Kind))
    ]


def _form_headings(form: str) -> list[str]:
    try:
        fields = yaml.safe_load(form)["body"]
        return [str(each["attributes"]["label"]) for each in fields if (each.get("validations") or {}).get("required")]
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):  # GitHub offers no such form, so it asks nothing
        return []
