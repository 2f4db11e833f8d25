"""A burst of 5,000 signed deliveries over 16 connections, beside a Probot app that stores each with fsync.

Each is a `pull_request` event of 24 KB, for one of 100 open pull requests in 10 repositories. prgate's worker runs
their jobs meanwhile, as it would in service; Probot only stores. A Flask view that only reads the body, under the same
gunicorn, shows what the web stack alone costs. They take turns, and the median of three bursts is shown. A delivery
counts as lost if it was answered with success and is not in the store afterwards.
"""

import json
import os
import selectors
import socket
import statistics
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from flask import Flask, request

from benchmarks.measure import NODE_MODULES, ms, table
from benchmarks.served import served
from bot.demo.deployment import free_port, wait_for
from bot.signature import signature
from tests.pulls import open_pull

DELIVERIES, CONNECTIONS, PULLS, ROUNDS = 5000, 16, 100, 3


def requests_for(payloads, secret, path):
    """Built ahead, so that the sender takes little of the two processors."""
    bodies = [json.dumps(each | {"padding": "x" * (24_000 - len(json.dumps(each)))}).encode() for each in payloads]
    signatures = [signature(secret, body) for body in bodies]
    return {
        (guid := str(uuid.uuid4())): (
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
            f"X-GitHub-Event: pull_request\r\nX-GitHub-Delivery: {guid}\r\nContent-Length: {len(bodies[n])}\r\n"
            f"X-Hub-Signature-256: {signatures[n]}\r\n\r\n"
        ).encode()
        + bodies[n]
        for n in (number % len(bodies) for number in range(DELIVERIES))
    }


def is_whole(answer):
    head, found, body = answer.lower().partition(b"\r\n\r\n")
    if b"content-length:" in head:
        return found and len(body) >= int(head.split(b"content-length:")[1].split()[0])
    return body.endswith(b"0\r\n\r\n")


def burst(port, requests):
    """Deliveries a second, and the 99th percentile of the time to an answer."""
    waiting, seconds, selector = list(requests.values()), [], selectors.DefaultSelector()

    def send(connection):
        if waiting:
            selector.register(connection, selectors.EVENT_READ, (time.perf_counter(), bytearray()))
            connection.sendall(waiting.pop())
        else:
            connection.close()

    start = time.perf_counter()
    for _ in range(CONNECTIONS):
        send(socket.create_connection(("127.0.0.1", port)))
    while len(seconds) < len(requests):
        ready = selector.select(60)
        assert ready, "no answer for a minute"
        for key, _ in ready:
            sent, answer = key.data
            answer += (received := key.fileobj.recv(65536))
            assert received, "the connection was closed"
            if is_whole(answer):
                seconds.append(time.perf_counter() - sent)
                assert answer.startswith(b"HTTP/1.1 20"), answer
                selector.unregister(key.fileobj)
                send(key.fileobj)
    return len(seconds) / (time.perf_counter() - start), statistics.quantiles(seconds, n=100)[98]


@contextmanager
def listening(port, command, **options):
    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, **options) as process:
        try:
            wait_for(listens)
            yield port
        finally:
            process.terminate()


def bare_app():
    app = Flask("bare")
    app.post("/webhook")(lambda: (str(len(request.get_data())), 202))
    return app


def bare_flask():
    port = free_port()
    options = f"--bind 127.0.0.1:{port} --threads {CONNECTIONS} --no-control-socket --log-level warning"
    return listening(port, [sys.executable, "-m", "gunicorn", *options.split(), "benchmarks.burst:bare_app()"])


def probot(server, file):
    port = free_port()
    settings = {
        "APP_ID": str(server.app.id),
        "PRIVATE_KEY": server.app.private_key,
        "WEBHOOK_SECRET": server.app.webhook_secret,
        "GHE_HOST": server.github.url.removeprefix("http://"),
        "GHE_PROTOCOL": "http",
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "LOG_LEVEL": "warn",
        "NODE_ENV": "production",
        "DELIVERIES_FILE": str(file),
    }
    command = [NODE_MODULES / ".bin/probot", "run", Path(__file__).with_name("probot_app.mjs")]
    return listening(port, command, cwd=server.folder, env=os.environ | settings)


def main() -> None:
    with (
        served() as server,
        probot(server, file := server.folder / "probot.jsonl") as probot_port,
        bare_flask() as flask_port,
    ):
        repositories = [server.github.create_repository(f"acme/shop-{n}") for n in range(10)]
        for number in range(PULLS):
            open_pull(repositories[number % len(repositories)])
        server.settle(600)
        payloads = [each.payload for each in server.github.deliveries.sent if each.action == "opened"]

        def stored_by_prgate():
            with server.database.engine.connect() as connection:
                ids = connection.exec_driver_sql("SELECT workflow_uuid FROM workflow_status").scalars()
                return {each.removeprefix("delivery:") for each in ids}

        def stored_by_probot():
            return {json.loads(line)["id"] for line in file.read_text().splitlines()}

        receivers = {
            "prgate": (server.port, "/webhook", stored_by_prgate),
            "Probot, with fsync": (probot_port, "/api/github/webhooks", stored_by_probot),
            "Flask alone, storing nothing": (flask_port, "/webhook", None),
        }
        figures, lost = {name: [] for name in receivers}, Counter()
        for _ in range(ROUNDS):
            for name, (port, path, stored) in receivers.items():
                requests = requests_for(payloads, server.app.webhook_secret, path)
                figures[name].append(burst(port, requests))
                server.settle(900)
                if stored:
                    lost[name] += len(requests.keys() - stored())
    medians = {name: list(map(statistics.median, zip(*rounds, strict=True))) for name, rounds in figures.items()}
    rows = [[name, f"{rate:,.0f}", ms(p99), lost.get(name, "")] for name, (rate, p99) in medians.items()]
    table("A burst of 5,000 deliveries", ["Receiver", "Deliveries a second", "p99", "Lost"], rows)


if __name__ == "__main__":
    main()
