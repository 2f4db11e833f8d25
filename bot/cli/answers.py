"""What the commands that front an agent tool share."""

import json
from typing import BinaryIO, NoReturn

import click

from bot.cli.lint import read_text
from bot.report.terminal import echo
from bot.tools.answer import Answer

json_option = click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
title_option = click.option("--title", "-t", required=True, help="The title.")
body_option = click.option("--body", "-b", help="The body, in Markdown.")
body_file_option = click.option("--body-file", "-F", type=click.File("rb"), help="The body; - is standard input.")
label_option = click.option("--label", "-l", "labels", multiple=True, help="A label to add. May be repeated.")


def body_of(body: str | None, file: BinaryIO | None) -> str:
    if body is not None and file is not None:
        raise click.UsageError("Give either --body or --body-file.")
    return read_text(file) if body is None else body


def finish(answer: Answer, as_json: bool) -> NoReturn:
    if as_json:
        click.echo(json.dumps(answer.json, indent=2))
    else:
        echo(answer.text, err=answer.failed)
    raise click.exceptions.Exit(answer.status)
