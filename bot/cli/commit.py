"""`prgate commit`."""

from pathlib import Path

import click

from bot.cli.answers import finish, json_option


@click.command(name="commit")
@click.option("--message", "-m", "paragraphs", required=True, multiple=True, help="As in git, each is a paragraph.")
@json_option
def command(paragraphs: tuple[str, ...], as_json: bool) -> None:
    """Commit the staged files, if the message is right and none holds a secret."""
    from bot.tools.commit import commit

    finish(commit(Path.cwd(), "\n\n".join(paragraphs)), as_json)
