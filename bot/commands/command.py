"""What a slash command is."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.github.repository import RepositoryClient
from bot.report.review import Review
from rules.events import Event


class RefusedError(Exception):
    """Its message is the short reason that the person is given."""


@dataclass(frozen=True)
class Request:
    review: Review
    by: str
    arguments: str
    client: RepositoryClient
    commands: tuple["Command", ...]
    """All that there are."""
    predates_head: bool = False
    """It was written before the head commit came, so it cannot have been meant for that commit."""


@dataclass(frozen=True)
class Command:
    usage: str
    """Its name, then its arguments."""
    summary: str
    run: Callable[[Request], Event | str]
    """Returns an event for the timeline, or a reply."""
    needs_reviewer: bool = False
    """A person with write permission who is not the author. Otherwise the author may ask too."""

    @property
    def name(self) -> str:
        return self.usage.split()[0]
