"""A first policy, from what the repository shows."""

from collections import Counter
from dataclasses import dataclass

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.tools.checkout import Checkout
from bot.tools.init.headings import issue_headings, pull_headings
from bot.tools.init.runners import runner_of
from bot.tools.init.tree import Tree
from rules.format.generated import is_revert
from rules.format.header import Header
from rules.format.policy import TitlePolicy
from scanners.git.repository import Repository

COMMITS_READ = 100
FEWEST_TO_TELL = 3


@dataclass(frozen=True)
class History:
    subjects: int
    conventional: int
    types: tuple[str, ...]
    """Empty where the usual types cover those in use."""
    scopes: tuple[str, ...]

    @property
    def follows_convention(self) -> bool:
        """A history too short to tell gets the default."""
        return self.subjects < FEWEST_TO_TELL or self.conventional * 2 >= self.subjects


def proposed_policy(checkout: Checkout) -> str:
    tree = Tree(checkout.repository)
    environment = Environment(
        loader=PackageLoader("bot.tools.init"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["yaml"] = _inline_yaml
    return environment.get_template("policy.yml.j2").render(
        history=_history(checkout.repository),
        pull_headings=pull_headings(tree),
        issue_headings=issue_headings(tree),
        runner=runner_of(tree),
        has_rules=bool(tree.matching(r"docs/rules/[^/]+\.md")),
    )


def _history(repository: Repository) -> History:
    commits = repository.commits("HEAD", limit=COMMITS_READ) if repository.resolve("HEAD") else ()
    authored = (each for each in commits if len(each.parents) == 1 and not each.author_name.endswith("[bot]"))
    subjects = [subject for each in authored if not is_revert(subject := each.message.partition("\n")[0])]
    usual = TitlePolicy().types
    headers = [
        header for each in subjects if (header := Header.read(each, usual)).type and each.startswith(header.opening)
    ]
    # A word before a colon is as often a folder's name as a type, so only the usual types show a convention.
    conventional = [header for header in headers if header.type in usual]
    others = Counter(header.type for header in headers if header.type and header.type not in usual)
    extra = tuple(name for name, uses in others.most_common() if uses > 1 and name.islower())
    scopes = Counter(scope for header in conventional for scope in header.scopes if scope)
    return History(
        subjects=len(subjects),
        conventional=len(conventional),
        types=(*usual, *extra) if extra else (),
        scopes=tuple(scope for scope, _ in scopes.most_common(8)),
    )


def _inline_yaml(value: object) -> str:
    """The value on one line, quoted only where YAML needs that."""
    is_list = isinstance(value, tuple)
    text = yaml.safe_dump(value, default_flow_style=is_list, allow_unicode=True, width=1_000_000)
    return text.removesuffix("...\n").strip()
