"""`prgate create-pr`."""

from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.answers import body_file_option, body_of, body_option, finish, json_option, label_option, title_option


@click.command(name="create-pr")
@title_option
@body_option
@body_file_option
@click.option("--issue", type=click.IntRange(min=1), metavar="N", help="Adds `Closes #N` unless the body has it.")
@label_option
@click.option("--base", metavar="BRANCH", help="The branch that it goes into. By default, the repository's own.")
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@json_option
def command(
    title: str, body: str | None, body_file: BinaryIO | None, issue: int | None, labels: tuple[str, ...],
    base: str | None, draft: bool, as_json: bool,
) -> None:  # fmt: skip
    """Open a pull request for the pushed branch, if its title and body are right."""
    from bot.tools.create_pr import create_pr

    finish(create_pr(Path.cwd(), title, body_of(body, body_file), issue, labels, base, draft), as_json)
