"""Runs the Flask app under gunicorn, with a worker in the same process. Only this module knows gunicorn."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from bot.settings import Settings

if TYPE_CHECKING:
    from flask import Flask

    from bot.jobs.worker import Worker

AppFactory = Callable[[Settings], "Flask"]


class Server(BaseApplication):  # type: ignore[misc]  # gunicorn ships no types
    """gunicorn's own `Application` would put the current folder on the import path; its base class does not.

    All that is heavy is imported after the fork, so the supervising process stays small.
    """

    def __init__(self, create_app: AppFactory, settings: Settings, host: str, port: int, *, poll: bool) -> None:
        self._create_app = create_app
        self._settings = settings
        self._host = f"[{host.strip('[]')}]" if ":" in host else host
        self._port = port
        self._poll = poll
        self._worker: Worker | None = None
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"{self._host}:{self._port}",
            "worker_class": "gthread",
            "workers": 1,
            "threads": 16,
            "timeout": 120,
            "graceful_timeout": self._settings.drain_seconds + 10,
            "control_socket_disable": True,
            "loglevel": "warning",
            "post_worker_init": self._started,
            "worker_exit": self._stopping,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> "Flask":
        from bot.resources import StartError

        try:
            return self._create_app(self._settings)
        except StartError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(Arbiter.WORKER_BOOT_ERROR)

    def _started(self, process: Any) -> None:
        from bot.jobs.worker import Worker
        from bot.web.setup import setup_link

        resources = process.wsgi.extensions["prgate"]
        self._worker = Worker(resources, poll=self._poll)
        self._worker.start()
        host = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(self._host, self._host)
        url = f"http://{host}:{process.sockets[0].getsockname()[1]}"
        print(f"prgate is listening on {url}", flush=True)
        if link := setup_link(resources, url):
            print(f"There is no GitHub App yet. Create it here; the link works once:\n\n  {link}\n", flush=True)

    def _stopping(self, _: Any, __: Any) -> None:
        if self._worker:
            self._worker.stop()
            os._exit(0)  # a job that outlasted the drain is another worker's now, and Python would wait for its thread
