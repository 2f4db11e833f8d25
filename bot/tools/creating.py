"""What `create-pr` and `create-issue` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bot.github.errors import GitHubError
from bot.tools.answer import CannotRunError, blocking
from rules.verdict import Finding


@contextmanager
def unless_refused(findings: Sequence[Finding]) -> Iterator[None]:
    """Around the checks that need GitHub: its being out of reach must not hide the problems already found."""
    try:
        yield
    except (CannotRunError, GitHubError):
        if not blocking(findings):
            raise


@contextmanager
def creating(thing: str) -> Iterator[None]:
    try:
        yield
    except GitHubError as error:
        if error.transient:
            raise GitHubError(error.status, f"{error}\nThe {thing} may exist even so: look before you retry.") from None
        raise
