"""`prgate wait`."""

from pathlib import Path

import click

from bot.cli.answers import finish, json_option


@click.command(name="wait")
@click.option("--timeout", type=click.FloatRange(min=0), default=1800, show_default=True, metavar="SECONDS")
@json_option
def command(timeout: float, as_json: bool) -> None:
    """Wait for the App's verdict on the pushed head."""
    from bot.tools.status import wait

    finish(wait(Path.cwd(), timeout), as_json)
