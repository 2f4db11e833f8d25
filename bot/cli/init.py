"""`prgate init`."""

from pathlib import Path

import click

from bot.cli.answers import finish
from bot.tools.init.agents import AGENTS


@click.command(name="init")
@click.option("--hook", is_flag=True, help="Add the commit-msg hook.")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(AGENTS), case_sensitive=False),
    help="Add this agent's MCP entry, and deny it the raw git and gh commands. May be repeated.",
)
def command(hook: bool, agents: tuple[str, ...]) -> None:
    """Write a policy that fits this repository. Nothing is overwritten."""
    from bot.tools.init.files import init

    finish(init(Path.cwd(), hook, agents), as_json=False)
