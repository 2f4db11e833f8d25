"""`prgate worker`"""

import os
import signal
import threading

import click

from bot.cli.exit_status import CouldNotJudgeError, WrongUsageError


@click.command("worker")
def command() -> None:
    """Run jobs only, beside one or more `prgate serve` on the same database."""
    from bot.cli.server_settings import read_settings
    from bot.jobs.worker import Worker
    from bot.resources import Resources, StartError

    try:
        resources = Resources.open(read_settings())
    except StartError as error:
        raise CouldNotJudgeError(str(error)) from None
    if resources.credentials is None:
        raise WrongUsageError("A worker needs the App's keys. Set PRGATE_APP_ID and PRGATE_PRIVATE_KEY_FILE.")
    told_to_stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: told_to_stop.set())
    worker = Worker(resources)
    worker.start()
    told_to_stop.wait()
    worker.stop()
    os._exit(0)  # a job that outlasted the drain is another worker's now, and Python would wait for its thread
