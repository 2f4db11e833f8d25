"""`prgate check`"""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.exit_status import ExitStatus, WrongUsageError
from bot.cli.lint import read_text
from rules.verdict import Gate


@click.command("check")
@click.option("--base", metavar="REF", help="The branch that this work goes into. Default: origin's default branch.")
@click.option(
    "--gate", "gates", multiple=True, type=click.Choice(Gate, case_sensitive=False), help="Only this gate. Repeatable."
)
@click.option("--title", help="The pull request's title. Without it, no title or body is judged.")
@click.option("--body-file", type=click.File("rb"), help="The pull request's body; - reads stdin.")
@click.option("--json", "as_json", is_flag=True, help="Print only the result, as JSON.")
@click.option(
    "--sarif", is_flag=False, flag_value="-", metavar="[FILE]", help="Write SARIF 2.1.0 to FILE, or print it."
)
def command(
    base: str | None,
    gates: tuple[Gate, ...],
    title: str | None,
    body_file: BinaryIO | None,
    as_json: bool,
    sarif: str | None,
) -> None:
    """Judge the committed HEAD against a base branch, with that branch's policy."""
    if set(gates) != {Gate.FORMAT}:
        from bot.folders import cache_folder
        from bot.gates.secops.start import started_scanner

        started_scanner(cache_folder())
    from bot.gates.local import NoChangeError, check
    from bot.report.terminal import print_standing

    if body_file and title is None:
        raise WrongUsageError("--body-file needs --title: without a title, no title or body is judged.")
    if as_json and sarif == "-":
        raise WrongUsageError("--json and --sarif would both be printed. Give --sarif a file.")
    try:
        standing = check(Path.cwd(), base, gates or tuple(Gate), title, read_text(body_file))
    except NoChangeError as error:
        raise WrongUsageError(str(error)) from None
    if sarif:
        from bot.report.sarif import sarif as as_sarif

        with click.open_file(sarif, "w", encoding="utf-8", lazy=True) as file:
            file.write(as_sarif([gate.verdict for gate in standing.gates if gate.verdict]))
    if sarif != "-":
        print_standing(standing, as_json)
    sys.exit(ExitStatus.of(standing.next_action, signoff_open=bool(standing.open_signoffs)))
