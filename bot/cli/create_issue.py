"""`prgate create-issue`."""

from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.answers import body_file_option, body_of, body_option, finish, json_option, label_option, title_option


@click.command(name="create-issue")
@title_option
@body_option
@body_file_option
@label_option
@json_option
def command(title: str, body: str | None, body_file: BinaryIO | None, labels: tuple[str, ...], as_json: bool) -> None:
    """Open an issue, if its title, body and labels are right."""
    from bot.tools.create_issue import create_issue

    finish(create_issue(Path.cwd(), title, body_of(body, body_file), labels), as_json)
