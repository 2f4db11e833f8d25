"""`prgate demo`"""

import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import click

from bot.cli.exit_status import CouldNotJudgeError


@click.command("demo")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="The pages' port. Default: a free one.")
@click.option("--stay/--no-stay", default=None, help="Keep serving the pages at the end. Default: on a terminal.")
def command(port: int, stay: bool | None) -> None:
    """Play a pull request's story against a real server and a local stand-in for GitHub."""
    from rich.console import Console

    from bot.demo.deployment import Deployment
    from bot.demo.github import StandIn
    from bot.demo.story import MAINTAINER, Story, StoryError
    from scanners.suite.sandbox import Sandbox
    from scanners.suite.settings import SandboxSettings

    console = Console(highlight=False)
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that the server is stopped too
        signal.signal(number, lambda *_: sys.exit(0))
    settings = {"PRGATE_EXTERNAL_SCANNERS": "false"}
    if problem := Sandbox(SandboxSettings()).problem():
        settings["PRGATE_DEMO_WITHOUT_SANDBOX"] = "true"
        notice = f"There is no sandbox here, so the demo runs its own bundled suite without one. {problem}"
        console.print(notice, style="yellow", markup=False)
    with (
        tempfile.TemporaryDirectory(prefix="prgate-demo-", ignore_cleanup_errors=True) as folder,
        StandIn(Path(folder, "github")) as github,
        Deployment(github, Path(folder, "prgate"), settings, port) as deployment,
    ):
        console.print(f"Starting prgate on {deployment.url}, and a stand-in for GitHub on {github.url}.")
        try:
            deployment.serve()
            pull = Story(deployment, console).play()
        except (RuntimeError, StoryError, TimeoutError) as error:
            raise CouldNotJudgeError(str(error)) from None
        if not (sys.stdout.isatty() if stay is None else stay):
            console.print("\nRun `prgate demo --stay` to look at the pages.")
            return
        console.print(
            f"\nThe pages are at [bold]{deployment.url}/[/]. Choose to sign in, then to continue as {MAINTAINER}."
        )
        console.print(f"The story's timeline: {deployment.url}/acme/shop/pull/{pull.number}\nPress Ctrl+C to stop.")
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
