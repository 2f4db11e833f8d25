"""Real prgate processes beside the stand-in, for the demo, the tests and the benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from pydantic import SecretStr

from bot.demo.github import StandIn
from bot.demo.github.apps import EVENT_PERMISSIONS
from bot.demo.github.pulls import Pull
from bot.jobs.queue import JobQueue
from bot.settings import Settings
from bot.store.database import Database, database_url
from bot.store.ledger import Ledger

T = TypeVar("T")


class Deployment:
    """One App on the stand-in, and the processes that serve it. `settings` are further `PRGATE_*` variables."""

    def __init__(self, github: StandIn, folder: Path, settings: Mapping[str, str] | None = None, port: int = 0) -> None:
        self.github = github
        self.folder = folder
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.app = github.create_app(
            f"{self.url}/webhook", events=EVENT_PERMISSIONS, callback_urls=[f"{self.url}/auth/callback"], public=True
        )
        self.log_file = folder / "prgate.log"
        self.processes: list[subprocess.Popen[bytes]] = []
        folder.mkdir(parents=True, exist_ok=True)
        key_file = folder / "app.pem"
        key_file.touch(mode=0o600)
        key_file.write_text(self.app.private_key)
        self.settings = {
            "PRGATE_APP_ID": str(self.app.id),
            "PRGATE_PRIVATE_KEY_FILE": str(key_file),
            "PRGATE_WEBHOOK_SECRET": self.app.webhook_secret or "",
            "PRGATE_CLIENT_ID": self.app.client_id,
            "PRGATE_CLIENT_SECRET": self.app.client_secret,
            "PRGATE_GITHUB_URL": github.url,
            "PRGATE_GITHUB_API_URL": github.api_url,
            "PRGATE_PUBLIC_URL": self.url,
            "PRGATE_DATA_DIR": str(folder / "data"),
            **(settings or {}),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in list(self.processes):
            self.kill(process)
        self.database.engine.dispose()

    def serve(self, *options: str) -> "subprocess.Popen[bytes]":
        """Starts `prgate serve`, and returns once it answers."""
        started = self.log.count("prgate is listening")
        process = self.start("serve", "--port", str(self.port), *options)
        wait_for(lambda: process.poll() is not None or self.log.count("prgate is listening") > started, 120)
        if process.poll() is not None:
            raise RuntimeError(f"prgate serve did not start:\n{self.log[-2000:]}")
        return process

    def start(self, *arguments: str, settings: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
        # None of the user's own settings or proxies, which could lead to their real App or database.
        inherited = {
            k: v for k, v in os.environ.items() if not (k.startswith("PRGATE_") or k.lower().endswith("_proxy"))
        }
        with self.log_file.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-I", "-c", "import app; app.main()", *arguments],
                env={**inherited, **self.settings, **(settings or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def kill(self, process: "subprocess.Popen[bytes]") -> None:
        """As `kill -9` would, with all that it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.processes.remove(process)

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    @cached_property
    def database(self) -> Database:
        url = self.settings.get("PRGATE_DATABASE_URL")
        data_dir = Path(self.settings["PRGATE_DATA_DIR"])
        return Database(
            database_url(Settings.model_construct(data_dir=data_dir, database_url=(url and SecretStr(url)) or None))
        )

    @cached_property
    def queue(self) -> JobQueue:
        return JobQueue(self.database, Settings.model_fields["lanes"].default)

    def settle(self, seconds: float = 120) -> None:
        """Waits until no delivery is on its way and no job is ready or running. A postponed job is not waited for."""

        def is_quiet() -> bool:
            self.github.deliveries.wait()
            sent = len(self.github.deliveries.sent)
            idle = not self.queue.backlog(most=1)
            self.github.deliveries.wait()
            return idle and sent == len(self.github.deliveries.sent)

        wait_for(is_quiet, seconds)

    def ledger(self, pull: Pull) -> Ledger | None:
        with self.database.read() as session:
            return Ledger.find(session, pull.repository.id, pull.number)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(condition: Callable[[], T | None], seconds: float = 60) -> T:
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing came of it in {seconds} seconds")
        time.sleep(0.03)
    return value
