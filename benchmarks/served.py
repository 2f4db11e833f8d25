"""A real `prgate serve` beside the stand-in, with default settings and the built-in scanners."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import benchmarks.measure  # noqa: F401 - sets up the environment that the server inherits
from bot.demo.deployment import Deployment
from bot.demo.github import StandIn


@contextmanager
def served():
    with (
        tempfile.TemporaryDirectory(prefix="prgate-bench-") as folder,
        StandIn(Path(folder, "github")) as github,
        Deployment(github, Path(folder, "prgate"), {"PRGATE_EXTERNAL_SCANNERS": "false"}) as server,
    ):
        server.serve()
        yield server
