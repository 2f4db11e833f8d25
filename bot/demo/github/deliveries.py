"""Webhook deliveries. They go out one at a time from a thread, and as on GitHub a failed one is not sent again."""

import heapq
import hmac
import json
import random
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from bot.demo.github.apps import App
from bot.demo.github.records import Json, new_id, now

_DEADLINE_SECONDS = 10
_LONGEST_DELAY_SECONDS = 0.5
_LARGEST_BODY = 25 * 2**20


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")


@dataclass(eq=False)
class Delivery:
    app: App = field(repr=False)
    event: str
    action: str | None
    body: bytes = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    id: int = field(default_factory=new_id)
    redelivery: bool = False
    status_code: int = 0
    """0 if no answer came."""
    delivered_at: str = ""
    at: float = 0.0
    """When it was sent, by `time.monotonic`."""
    duration: float = 0.0

    @property
    def payload(self) -> Json:
        return dict(json.loads(self.body))

    @property
    def headers(self) -> dict[str, str]:
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/stand-in",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.guid,
            "X-GitHub-Hook-Installation-Target-ID": str(self.app.id),
            "X-GitHub-Hook-Installation-Target-Type": "integration",
        }
        if secret := self.app.webhook_secret:
            headers["X-Hub-Signature-256"] = "sha256=" + hmac.digest(secret.encode(), self.body, "sha256").hex()
        return headers

    def json(self) -> Json:
        payload = self.payload
        failure = f"Invalid HTTP Response: {self.status_code}" if self.status_code else "failed to connect to host"
        return {
            "id": self.id,
            "guid": self.guid,
            "delivered_at": self.delivered_at,
            "redelivery": self.redelivery,
            "duration": round(self.duration, 2),
            "status": "OK" if 200 <= self.status_code < 300 else failure,
            "status_code": self.status_code,
            "event": self.event,
            "action": self.action,
            "installation_id": payload.get("installation", {}).get("id"),
            "repository_id": payload.get("repository", {}).get("id"),
        }


class Deliveries:
    def __init__(self) -> None:
        self.sent: list[Delivery] = []
        """Every attempt so far, failed ones too."""
        self.held: list[Delivery] = []
        self._holding = False
        self._due: list[tuple[float, int, Delivery, bool]] = []
        self._unfinished = 0
        self._stopped = False
        self._changed = threading.Condition()
        self.disturb()
        threading.Thread(target=self._run, name="stand-in-deliveries", daemon=True).start()

    def send(self, app: App, event: str, payload: Json) -> None:
        delivery = Delivery(app, event, payload.get("action"), json.dumps(payload, ensure_ascii=False).encode())
        if app.webhook_url and len(delivery.body) <= _LARGEST_BODY:
            with self._changed:
                (self.held.append if self._holding else self._dispatch)(delivery)

    def redeliver(self, delivery: Delivery) -> None:
        self._schedule(replace(delivery, id=new_id(), redelivery=True, status_code=0))

    def wait(self, timeout: float = 60) -> None:
        """Until all that are not held have been answered, or have failed."""
        with self._changed:
            if not self._changed.wait_for(lambda: not self._unfinished, timeout):
                raise TimeoutError(f"{self._unfinished} deliveries are still on their way after {timeout} s")

    def hold(self) -> None:
        """New deliveries collect in `held`, a list that may be cut, repeated or shuffled before `release`."""
        self._holding = True

    def release(self) -> None:
        with self._changed:
            held, self.held, self._holding = self.held, [], False
            for delivery in held:
                self._dispatch(replace(delivery, id=new_id()))

    def disturb(
        self,
        *,
        drop: float = 0,
        duplicate: float = 0,
        reorder: float = 0,
        seed: int = 0,
        when: Callable[[Delivery], bool] = lambda _: True,
    ) -> None:
        """From now on each happens with its probability. With no arguments, ends the disturbance."""
        self._odds = (drop, duplicate, reorder)
        self._chance = random.Random(seed)
        self._when = when

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _dispatch(self, delivery: Delivery) -> None:
        lost, doubled, late = (self._when(delivery) and self._chance.random() < odds for odds in self._odds)
        self._schedule(delivery, self._chance.random() * _LONGEST_DELAY_SECONDS * late, lost)
        if doubled and not lost:
            self.redeliver(delivery)

    def _schedule(self, delivery: Delivery, delay: float = 0, lost: bool = False) -> None:
        with self._changed:
            heapq.heappush(self._due, (time.monotonic() + delay, delivery.id, delivery, lost))
            self._unfinished += 1
            self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                if self._stopped:
                    return
                wait = self._due[0][0] - time.monotonic() if self._due else None
                if wait is None or wait > 0:
                    self._changed.wait(wait)
                    continue
                *_, delivery, lost = heapq.heappop(self._due)
            delivery.delivered_at, delivery.at = now(), time.monotonic()
            delivery.status_code = 0 if lost else _post(delivery)
            delivery.duration = time.monotonic() - delivery.at
            with self._changed:
                self.sent.append(delivery)
                self._unfinished -= 1
                self._changed.notify_all()


def _post(delivery: Delivery) -> int:
    url = urlsplit(delivery.app.webhook_url or "")
    if url.scheme != "http" or not is_loopback(url.geturl()):  # nothing leaves this machine
        return 0
    connection = HTTPConnection(url.netloc, timeout=_DEADLINE_SECONDS)
    try:
        connection.request("POST", url._replace(scheme="", netloc="").geturl(), delivery.body, delivery.headers)
        response = connection.getresponse()
        response.read()
        return response.status
    except (OSError, HTTPException):
        return 0
    finally:
        connection.close()
