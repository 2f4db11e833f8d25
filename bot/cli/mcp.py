"""`prgate mcp`."""

import click


@click.command(name="mcp")
def command() -> None:
    """Serve the agent tools over MCP, on standard input and output."""
    from bot.tools.server import server

    server().run("stdio")
