"""HTTP to GitHub: one request, its redirects and its pages. Nothing here sleeps or retries a failure."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Protocol

import httpx
from githubkit import GitHub
from githubkit.exception import RequestError, RequestFailed

from bot.github.errors import GitHubError, RateLimitedError
from bot.github.hosts import API_VERSION
from bot.github.models import M, read
from bot.github.refusals import refusal
from bot.github.transport import TIMEOUT, SharedTransport, fetch_signed, origin

_REDIRECTS = 3
_PAGE_SIZE = 100
_FIRST_PAUSE_SECONDS = 60.0
_LONGEST_PAUSE_SECONDS = 16 * 60.0

Values = Mapping[str, Any]


class Credential(Protocol):
    def token(self) -> str: ...

    def discard(self, token: str) -> bool:
        """Forgets a token that GitHub refused, and says whether another can be had."""


@dataclass(frozen=True)
class FixedToken:
    value: str = field(repr=False)

    def token(self) -> str:
        return self.value.strip()

    def discard(self, token: str) -> bool:
        return False


class Connection:
    """Calls made with one credential, and so under one rate limit. Threads may share it."""

    def __init__(self, api_url: str, credential: Credential, api_version: str = API_VERSION) -> None:
        self._base = httpx.URL(api_url.rstrip("/") + "/")
        self._credential = credential
        self._api_version = api_version
        self._limited_until = 0.0
        self._pause = _FIRST_PAUSE_SECONDS
        """For a rate limit that names no time. GitHub asks that it grow while the refusals go on."""
        self._github = GitHub(
            base_url=str(self._base),
            user_agent="prgate",
            timeout=TIMEOUT,
            transport=SharedTransport(),
            follow_redirects=False,  # httpx would turn a redirected POST into a GET, and report success
            auto_retry=False,  # it would repeat creates, and sleep through a rate limit
            http_cache=False,
        )

    def call(self, method: str, path: str, *, query: Values | None = None, body: Values | None = None) -> Any:
        """The decoded answer. Values that are None are not sent."""
        return _decode(self._follow(method, self._url(path, query), _present(body) if body is not None else None))

    def get(self, model: type[M], path: str) -> M:
        return read(model, self.call("GET", path))

    def pages(self, model: type[M], path: str, *, key: str | None = None, **query: object) -> Iterator[M]:
        """Every item of a list, which is the answer itself or its `key`."""
        url: httpx.URL | None = self._url(path, {"per_page": _PAGE_SIZE, **query})
        while url:
            response = self._follow("GET", url, None)
            page = _decode(response)
            items = page.get(key) if key and isinstance(page, dict) else page
            if not isinstance(items, list):
                raise GitHubError(None, f"GitHub's answer to GET {url.path} is not a list")
            yield from (read(model, item) for item in items)
            following = response.links.get("next")
            url = self._own(url.join(following["url"])) if following else None

    def download(self, path: str, limit: int) -> bytes:
        """A file that GitHub serves through a signed address on another host, which gets no token."""
        response = self._follow("GET", self._url(path, None), None, until=HTTPStatus.FOUND)
        if not response.has_redirect_location:
            raise GitHubError(None, f"GitHub gave no address for {path}")
        return fetch_signed(response.url.join(response.headers["location"]), limit)

    def _url(self, path: str, query: Values | None) -> httpx.URL:
        return httpx.URL(f"{self._base}{path.lstrip('/')}", params=_present(query or {}) or None)

    def _own(self, url: httpx.URL) -> httpx.URL:
        if origin(url) != origin(self._base):
            raise GitHubError(
                HTTPStatus.MISDIRECTED_REQUEST,
                f"GitHub pointed to {url.scheme}://{url.netloc.decode()}, which gets no token: is {self._base} right?",
            )
        return url

    def _follow(self, method: str, url: httpx.URL, body: Values | None, until: int | None = None) -> httpx.Response:
        for _ in range(_REDIRECTS + 1):
            response = self._authorized(method, url, body)
            if not response.has_redirect_location or response.status_code == until:
                return response
            url = self._own(url.join(response.headers["location"]))
        raise GitHubError(response.status_code, f"GitHub keeps redirecting {method} {url.path}")

    def _authorized(self, method: str, url: httpx.URL, body: Values | None) -> httpx.Response:
        if (wait := self._limited_until - time.monotonic()) > 0:
            raise RateLimitedError(None, f"GitHub's rate limit holds for another {wait:.0f} s", wait)
        for is_renewed in (False, True):
            token = self._credential.token()
            try:
                return self._send(method, url, body, token)
            except GitHubError as error:
                if error.status != HTTPStatus.UNAUTHORIZED or not (is_renewed or self._credential.discard(token)):
                    raise
        # A new token can take some seconds to reach all of GitHub's servers, so it is kept for the next try.
        raise GitHubError(None, f"GitHub does not yet take the token that it has just issued, for {method} {url.path}")

    def _send(self, method: str, url: httpx.URL, body: Values | None, token: str) -> httpx.Response:
        if not (token and token.isascii() and token.isprintable()):  # the HTTP library's own error would quote it
            raise GitHubError(HTTPStatus.UNAUTHORIZED, "The GitHub token is empty or holds characters that none has")
        headers = {"Authorization": f"Bearer {token}", "X-GitHub-Api-Version": self._api_version}
        try:
            response = self._github.request(method, url, json=body, headers=headers).raw_response
        except RequestFailed as failure:
            error = refusal(failure, self._pause)
        except RequestError as failure:
            error = GitHubError(None, f"No answer from {url.host} to {method} {url.path}: {failure.exc!r}")
        else:
            self._pause = _FIRST_PAUSE_SECONDS
            return response
        if isinstance(error, RateLimitedError):
            self._hold_off(error.retry_after)
        raise error  # outside the handlers, so that it keeps no reference to the request and its token

    def _hold_off(self, seconds: float) -> None:
        now = time.monotonic()
        if self._limited_until <= now:  # calls that were on their way together count as one
            self._pause = min(self._pause * 2, _LONGEST_PAUSE_SECONDS)
        self._limited_until = max(self._limited_until, now + seconds)


def _present(values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _decode(response: httpx.Response) -> Any:
    try:
        return None if response.status_code == HTTPStatus.NO_CONTENT else response.json()
    except ValueError:
        raise GitHubError(None, f"The answer from {response.url.host} is not JSON: is this GitHub's API?") from None
