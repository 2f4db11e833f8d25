"""A threaded WSGI server that keeps connections alive and can drop one. Werkzeug's own closes each after an answer."""

import socket
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote
from wsgiref.types import WSGIApplication

from werkzeug.serving import DechunkedInput
from werkzeug.test import run_wsgi_app

DROP = "stand_in.drop"
"""The key of an event in the WSGI environment. Set it to close the connection with no answer."""


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 256

    def __init__(self, application: WSGIApplication, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Exchange)
        self.application = application
        self.port: int = self.server_address[1]
        self.accepted = 0
        self._open: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), name="stand-in", daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self.accepted += 1
        self._open.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._open.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # clients get killed in mid-call on purpose
            super().handle_error(request, client_address)


class _Exchange(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self) -> None:
        environ = self._environ()
        chunks, status, headers = run_wsgi_app(self.server.application, environ, buffered=True)
        if environ[DROP].is_set():
            self.close_connection = True
            return
        content = b"".join(chunks)
        headers["Content-Length"] = str(len(content))
        self.wfile.write(f"HTTP/1.1 {status}\r\n{headers}".encode("latin-1") + content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815 (the base class's names)

    def _environ(self) -> dict[str, Any]:
        if self.headers.get("Transfer-Encoding") == "chunked":
            body = DechunkedInput(self.rfile).readall()  # type: ignore[arg-type]  # it needs only read and readline
            del self.headers["Transfer-Encoding"]
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        return {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.items()} | {
            "REQUEST_METHOD": self.command,
            "RAW_URI": self.path,
            "PATH_INFO": unquote(path, "latin-1"),
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "SERVER_NAME": "127.0.0.1",
            "SERVER_PORT": str(self.server.port),
            "wsgi.url_scheme": "http",
            "wsgi.input": BytesIO(body),
            "wsgi.errors": sys.stderr,
            DROP: threading.Event(),
        }

    def log_message(self, format: str, *args: Any) -> None:
        pass
