"""The set-up's only way out: an HTTP proxy that runs in the worker and listens inside the sandbox."""

import base64
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import unquote, urlsplit

from scanners.suite.addresses import AllowList
from scanners.suite.settings import SandboxSettings

_CONNECTIONS = 128
_CONNECT_SECONDS = 20
_HEAD_BYTES = 64 * 1024
_HOP_HEADERS = (b"connection:", b"proxy-connection:", b"proxy-authorization:", b"keep-alive:")


class _RefusedError(Exception):
    pass


@dataclass(frozen=True)
class _Request:
    host: str
    port: int
    head: bytes | None
    """What to send on for plain HTTP; None for a tunnel."""


class Proxy:
    """Serves `listener` while it is entered, and then cuts every connection."""

    def __init__(self, listener: socket.socket, settings: SandboxSettings) -> None:
        self._listener = listener
        self._allowed = AllowList.of(settings.allowed_hosts)
        self._upstream = urlsplit(settings.upstream_proxy) if settings.upstream_proxy else None
        if self._upstream and not (self._upstream.scheme == "http" and self._upstream.port):
            raise ValueError("Write the upstream proxy as `http://host:port`.")
        self._slots = threading.Semaphore(_CONNECTIONS)
        self._open: set[socket.socket] = set()
        self._closed = False
        self.refusals: tuple[str, ...] = ()
        self.fault: str | None = None
        """Why an address that may be reached did not answer."""

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for each in (self._listener, *self._open.copy()):
            _shut(each, socket.SHUT_RDWR)

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while self._slots.acquire():
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    @contextmanager
    def _tracked(self, connection: socket.socket) -> Iterator[None]:
        with connection:
            self._open.add(connection)
            try:
                if self._closed:
                    raise ConnectionAbortedError
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                yield
            finally:
                self._open.discard(connection)

    def _serve(self, client: socket.socket) -> None:
        with suppress(OSError), self._tracked(client):
            try:
                self._forward(client, _parse(_read_head(client)))
            except _RefusedError as refusal:
                self.refusals = tuple(dict.fromkeys((*self.refusals, str(refusal))))[:10]
                client.sendall(f"HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n{refusal}\n".encode())
            except ValueError:
                client.sendall(b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n")
        self._slots.release()

    def _forward(self, client: socket.socket, request: _Request) -> None:
        try:
            server = self._connect(request.host, request.port)
        except OSError as error:
            self.fault = f"{request.host}:{request.port} could not be reached ({error.strerror or error})"
            client.sendall(b"HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n")
            return
        with self._tracked(server):
            server.settimeout(None)
            if request.head is None:
                client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                server.sendall(request.head)
            sending = threading.Thread(target=_relay, args=(client, server), daemon=True)
            sending.start()
            _relay(server, client)
            sending.join()

    def _connect(self, host: str, port: int) -> socket.socket:
        if self._upstream and self._allowed.names(host, port):
            return self._dial(host, port)
        *others, last = self._permitted(host, port)
        for address in others:
            with suppress(OSError):
                return self._dial(address, port)
        return self._dial(last, port)

    def _permitted(self, host: str, port: int) -> list[str]:
        """The name is resolved once, here, so that it cannot point elsewhere by the time of the connection."""
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except socket.gaierror as error:
            if error.errno == socket.EAI_AGAIN:
                raise
            raise _RefusedError(f"The proxy found no address for {host}.") from None
        permitted = [
            str(place[0])
            for family, _, _, _, place in found
            if self._allowed.permits(host, ip_address(place[0]), port, own=_is_own(family, str(place[0])))
        ]
        if not permitted:
            raise _RefusedError(
                f"The proxy refused {host}:{port}, which is not a public address. The server's operator can allow it."
            )
        return permitted

    def _dial(self, target: str, port: int) -> socket.socket:
        if self._upstream is None:
            return socket.create_connection((target, port), _CONNECT_SECONDS)
        place = f"[{target}]:{port}" if ":" in target else f"{target}:{port}"
        lines = [f"CONNECT {place} HTTP/1.1", f"Host: {place}"]
        if self._upstream.username:
            login = unquote(f"{self._upstream.username}:{self._upstream.password or ''}")
            lines.append(f"Proxy-Authorization: Basic {base64.b64encode(login.encode()).decode()}")
        with socket.create_connection((self._upstream.hostname, self._upstream.port or 0), _CONNECT_SECONDS) as tunnel:
            tunnel.sendall("\r\n".join([*lines, "", ""]).encode())
            status = _read_head(tunnel)[9:12].decode(errors="replace")
            if status != "200":
                raise ConnectionError(f"the upstream proxy answered {status}")
            return tunnel.dup()


def _is_own(family: int, address: str) -> bool:
    """Only an address of this machine can be bound to, and binding sends nothing."""
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.bind((address, 0))
        return True
    return False


def _read_head(connection: socket.socket) -> bytes:
    """Unbuffered, so that what follows the head stays in the socket for the relay."""
    head = bytearray()
    while not head.endswith(b"\r\n\r\n"):
        byte = connection.recv(1)
        if not byte or len(head) > _HEAD_BYTES:
            raise ConnectionError("no HTTP head came")
        head += byte
    return bytes(head)


def _parse(head: bytes) -> _Request:
    first, *headers = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
    method, target, version = first.decode("ascii").split()
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    if not url.hostname or (method != "CONNECT" and url.scheme != "http"):
        raise ValueError(target)
    if method == "CONNECT":
        return _Request(url.hostname, url.port or 443, None)
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    kept = [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
    # One request for each connection: the client's next one may be meant for another host.
    lines = [f"{method} {path} {version}".encode(), *kept, b"Connection: close", b"", b""]
    return _Request(url.hostname, url.port or 80, b"\r\n".join(lines))


def _relay(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(256 * 1024):
            sink.sendall(data)
    _shut(sink, socket.SHUT_WR)


def _shut(connection: socket.socket, how: int) -> None:
    with suppress(OSError):
        connection.shutdown(how)
