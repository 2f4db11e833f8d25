"""`prgate status`."""

from pathlib import Path

import click

from bot.cli.answers import finish, json_option


@click.command(name="status")
@json_option
def command(as_json: bool) -> None:
    """Show the App's verdict on the pushed head, and the next action."""
    from bot.tools.status import status

    finish(status(Path.cwd()), as_json)
