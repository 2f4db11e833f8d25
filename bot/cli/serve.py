"""`prgate serve`"""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from bot.server import AppFactory


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8080, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--poll", is_flag=True, help="Ask GitHub for news, for a machine that webhooks cannot reach.")
@click.pass_obj
def command(create_app: "AppFactory", host: str, port: int, poll: bool) -> None:
    """Run the App: the webhook receiver, the pages and a worker."""
    from bot.cli.server_settings import read_settings
    from bot.server import Server

    Server(create_app, read_settings(), host, port, poll=poll).run()
