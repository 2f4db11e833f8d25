"""What can go wrong in a call to GitHub. No error holds a token."""

from http import HTTPStatus


class GitHubError(Exception):
    """`status` is None when no usable answer came. A write that ends so, or in a 5xx, may still have taken effect."""

    def __init__(self, status: int | None, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def transient(self) -> bool:
        """Whether the same call may succeed later with nothing changed."""
        return self.status in (None, HTTPStatus.REQUEST_TIMEOUT) or (self.status or 0) >= 500


class NotFoundError(GitHubError):
    """GitHub also answers so for what exists but may not be read."""


class RateLimitedError(GitHubError):
    def __init__(self, status: int | None, message: str, retry_after: float = 60.0) -> None:
        super().__init__(status, message)
        self.retry_after = retry_after

    @property
    def transient(self) -> bool:
        return True


class InstallationGoneError(GitHubError):
    """The installation is suspended or removed."""
