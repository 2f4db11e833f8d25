"""Every address here is a listener that the test itself started."""

import http.client
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scanners.suite.proxy import Proxy
from scanners.suite.sandbox import Sandbox
from scanners.suite.settings import SandboxSettings
from tests.suites import python, run_in


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.requestline, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"a package")

    def do_CONNECT(self):
        """As an upstream proxy, it answers for the far end too."""
        self.server.seen.append((self.requestline, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.seen, server.place = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def client(**settings):
    listener = socket.create_server(("127.0.0.1", 0))
    connection = http.client.HTTPConnection(*listener.getsockname(), timeout=20)
    with Proxy(listener, SandboxSettings(**settings)):
        yield connection
    connection.close()


def get(connection, url):
    connection.request("GET", url)
    return connection.getresponse()


def download(place):
    return python(f"import urllib.request as u; open('package', 'wb').write(u.urlopen('http://{place}/a').read())")


def test_a_listed_address_is_reached_plainly_and_by_tunnel(mirror):
    with client(allowed_hosts=(mirror.place,)) as connection:
        assert get(connection, f"http://{mirror.place}/a?b=1").read() == b"a package"
        connection.set_tunnel("127.0.0.1", mirror.server_port)
        assert get(connection, "/c").read() == b"a package"
    assert [line for line, _ in mirror.seen] == ["GET /a?b=1 HTTP/1.1", "GET /c HTTP/1.1"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_the_hosts_own_service_is_refused_under_any_name(mirror, host):
    with client() as connection:
        assert get(connection, f"http://{host}:{mirror.server_port}/").status == 403
    with client() as connection, pytest.raises(OSError, match="403"):
        connection.set_tunnel("localhost", mirror.server_port)
        get(connection, "/")
    assert not mirror.seen


def test_a_name_is_resolved_once(mirror, monkeypatch):
    resolve, asked = socket.getaddrinfo, []

    def counting(host, *arguments, **keys):
        asked.append(host)
        return resolve("127.0.0.1", *arguments, **keys)

    monkeypatch.setattr(socket, "getaddrinfo", counting)
    with client(allowed_hosts=(mirror.place,)) as connection:
        assert get(connection, f"http://mirror.invalid:{mirror.server_port}/").status == 200
    assert asked.count("mirror.invalid") == 1


def test_an_upstream_proxy_gets_the_request_and_its_password(mirror):
    settings = {"upstream_proxy": f"http://a:b@{mirror.place}", "allowed_hosts": ("mirror.invalid",)}
    with client(**settings) as connection:
        assert get(connection, "http://mirror.invalid/a").read() == b"a package"
        assert get(connection, f"http://{mirror.place}/").status == 403
    assert mirror.seen == [("CONNECT mirror.invalid:80 HTTP/1.1", "Basic YTpi"), ("GET /a HTTP/1.1", None)]


@pytest.mark.parametrize("url", ["/no-host", "ftp://mirror.invalid/", "http://mirror.invalid:port/"])
def test_a_malformed_request_is_answered(url):
    with client() as connection:
        assert get(connection, url).status == 400


@pytest.mark.needs("bwrap")
def test_the_setup_has_the_proxy_and_the_tests_do_not(work_tree, mirror):
    sandbox = Sandbox(SandboxSettings(allowed_hosts=(mirror.place,)))
    command = f"cat package; http_proxy=http://127.0.0.1:3128 {download(mirror.place)} 2>&1 | tail -1"
    run = run_in(work_tree, sandbox, command, setup=download(mirror.place))
    assert run.log.startswith("a package")
    assert "refused" in run.log
    assert len(mirror.seen) == 1


@pytest.mark.needs("bwrap")
def test_a_refusal_fails_the_setup_and_says_why(work_tree, mirror):
    run = run_in(work_tree, Sandbox(SandboxSettings()), setup=download(mirror.place))
    assert (run.setup_failed, run.error, mirror.seen) == (True, None, [])
    assert f"refused {mirror.place}" in run.log


@pytest.mark.needs("bwrap")
def test_a_mirror_that_is_down_is_not_the_authors_fault(work_tree):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        run = run_in(work_tree, Sandbox(SandboxSettings(allowed_hosts=(place,))), setup=download(place))
    assert (run.retry, run.setup_failed) == (True, False)
    assert f"{place} could not be reached" in run.error
