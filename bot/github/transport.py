"""The process's kept connections, and downloads that carry no token."""

import functools
import os
import urllib.request
from http import HTTPStatus

import httpx

from bot.github.errors import GitHubError

TIMEOUT = httpx.Timeout(20, connect=5)


class SharedTransport(httpx.BaseTransport):
    """githubkit opens and closes a client for each call; the connections belong to the process."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return _pool(*origin(request.url)).handle_request(request)


@functools.lru_cache(maxsize=64)
def _pool(scheme: str, host: str, port: int | None) -> httpx.HTTPTransport:
    # httpx reads the proxy variables only when it makes the transport itself.
    proxy = None if urllib.request.proxy_bypass(host) else urllib.request.getproxies().get(scheme)
    limits = httpx.Limits(max_connections=100, max_keepalive_connections=32, keepalive_expiry=30)
    return httpx.HTTPTransport(proxy=proxy, limits=limits)


# A forked worker that shared its parent's sockets would read answers meant for another.
os.register_at_fork(after_in_child=_pool.cache_clear)


def origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def fetch_signed(url: httpx.URL, limit: int) -> bytes:
    # Straight through the transport, because a client would log the address, which is itself a credential.
    request = httpx.Request("GET", url, extensions={"timeout": TIMEOUT.as_dict()})
    content = bytearray()
    try:
        response = SharedTransport().handle_request(request)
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
