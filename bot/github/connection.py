"""HTTP to GitHub: one request, its errors, redirects and pages. Nothing here sleeps or retries a failure."""

import functools
import os
import time
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Protocol, TypeVar
from urllib.parse import quote

import httpx
from githubkit import GitHub
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed
from pydantic import BaseModel

from bot.github.errors import GitHubError, InstallationGoneError, NotFoundError, RateLimitedError

API_VERSION = "2022-11-28"
TIMEOUT = httpx.Timeout(20, connect=5)
_REDIRECTS = 3
_PAGE_SIZE = 100

M = TypeVar("M", bound=BaseModel)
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


def segment(value: str | int) -> str:
    """`value` as one part of a path, whatever it holds."""
    if value in ("", ".", ".."):  # these would name the parent: all of an issue's labels, say
        raise NotFoundError(HTTPStatus.NOT_FOUND, f"{value!r} names nothing on GitHub")
    return quote(str(value), safe="")


def segments(path: str) -> str:
    return "/".join(map(segment, path.split("/")))


def read(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except ValueError as error:
        raise GitHubError(None, f"GitHub's answer is not as documented: {error}") from None


class Connection:
    """Calls made with one credential, and so under one rate limit. Threads may share it."""

    def __init__(self, api_url: str, credential: Credential, api_version: str = API_VERSION) -> None:
        self._base = httpx.URL(api_url.rstrip("/") + "/")
        self._credential = credential
        self._api_version = api_version
        self._limited_until = 0.0
        self._github = GitHub(
            base_url=str(self._base),
            user_agent="prgate",
            timeout=TIMEOUT,
            transport=_SharedTransport(),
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
        return _fetch_signed(response.url.join(response.headers["location"]), limit)

    def _url(self, path: str, query: Values | None) -> httpx.URL:
        return httpx.URL(f"{self._base}{path.lstrip('/')}", params=_present(query or {}) or None)

    def _own(self, url: httpx.URL) -> httpx.URL:
        if _origin(url) != _origin(self._base):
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
        token = self._credential.token()
        try:
            return self._send(method, url, body, token)
        except GitHubError as error:
            if error.status != HTTPStatus.UNAUTHORIZED or not self._credential.discard(token):
                raise
        return self._send(method, url, body, self._credential.token())

    def _send(self, method: str, url: httpx.URL, body: Values | None, token: str) -> httpx.Response:
        if not (token and token.isascii() and token.isprintable()):  # the HTTP library's own error would quote it
            raise GitHubError(HTTPStatus.UNAUTHORIZED, "The GitHub token is empty or holds characters that none has")
        headers = {"Authorization": f"Bearer {token}", "X-GitHub-Api-Version": self._api_version}
        try:
            return self._github.request(method, url, json=body, headers=headers).raw_response
        except RequestFailed as failure:
            error = _refusal(failure)
        except RequestError as failure:
            error = GitHubError(None, f"No answer from {url.host} to {method} {url.path}: {failure.exc!r}")
        if isinstance(error, RateLimitedError):
            self._limited_until = max(self._limited_until, time.monotonic() + error.retry_after)
        raise error  # outside the handlers, so that it keeps no reference to the request and its token


class _SharedTransport(httpx.BaseTransport):
    """githubkit opens and closes a client for each call; the connections belong to the process."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return _pool(*_origin(request.url)).handle_request(request)


@functools.lru_cache(maxsize=64)
def _pool(scheme: str, host: str, port: int | None) -> httpx.HTTPTransport:
    # httpx reads the proxy variables only when it makes the transport itself.
    proxy = None if urllib.request.proxy_bypass(host) else urllib.request.getproxies().get(scheme)
    limits = httpx.Limits(max_connections=100, max_keepalive_connections=32, keepalive_expiry=30)
    return httpx.HTTPTransport(proxy=proxy, limits=limits)


# A forked worker that shared its parent's sockets would read answers meant for another.
os.register_at_fork(after_in_child=_pool.cache_clear)


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _present(values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _decode(response: httpx.Response) -> Any:
    try:
        return None if response.status_code == HTTPStatus.NO_CONTENT else response.json()
    except ValueError:
        raise GitHubError(None, f"The answer from {response.url.host} is not JSON: is this GitHub's API?") from None


def _refusal(failure: RequestFailed) -> GitHubError:
    response = failure.response.raw_response
    status, reason = response.status_code, _reason(response)
    message = f"GitHub answered {status} to {response.request.method} {response.url.path}: {reason}"
    if isinstance(failure, RateLimitExceeded):
        return RateLimitedError(status, message, max(failure.retry_after.total_seconds(), 1))
    forbidden = status == HTTPStatus.FORBIDDEN
    if status == HTTPStatus.TOO_MANY_REQUESTS or (forbidden and "rate limit" in reason.lower()):
        return RateLimitedError(status, message)
    if forbidden and "installation" in reason and "suspended" in reason:
        return InstallationGoneError(status, message)
    if forbidden and (needed := response.headers.get("x-accepted-github-permissions")):
        message += f" (it needs {needed})"
    return (NotFoundError if status == HTTPStatus.NOT_FOUND else GitHubError)(status, message)


def _reason(response: httpx.Response) -> str:
    try:
        answer = response.json()
        details = [
            it if isinstance(it, str) else it.get("message") or f"{it.get('field')} is {it.get('code')}"
            for it in answer.get("errors") or ()
        ]
        return "; ".join([answer["message"], *details])
    except (ValueError, LookupError, AttributeError, TypeError):  # a proxy's page, say
        return response.reason_phrase


def _fetch_signed(url: httpx.URL, limit: int) -> bytes:
    # Straight through the transport, because a client would log the address, which is itself a credential.
    request = httpx.Request("GET", url, extensions={"timeout": TIMEOUT.as_dict()})
    content = bytearray()
    try:
        response = _SharedTransport().handle_request(request)
        try:
            if response.status_code != HTTPStatus.OK:  # the address lasts a minute; asking again gives a new one
                raise GitHubError(None, f"{url.host} answered {response.status_code} to a download")
            for chunk in response.iter_raw():
                content += chunk
                if len(content) > limit:
                    raise GitHubError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The download is over {limit:,} bytes")
        finally:
            response.close()
    except httpx.HTTPError as error:
        raise GitHubError(None, f"The download from {url.host} broke off: {error!r}") from None
    return bytes(content)
