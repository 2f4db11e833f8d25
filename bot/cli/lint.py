"""`prgate lint`: the format rules on one text, or on a range of commits."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NoReturn, TypeVar

import click

from bot.cli.exit_status import ExitStatus, WrongUsageError
from bot.gates.format import judge_message, judge_range
from bot.gates.policy import local_policy
from bot.report.terminal import print_standing
from rules.change import Description
from rules.format.gate import issue_findings, pull_findings
from rules.policy.model import Policy, is_among
from rules.sequence import standing_of
from rules.verdict import Gate, Verdict
from scanners.git.repository import Repository

Command = TypeVar("Command", bound=Callable[..., None])


def _policy_and_output_options(function: Command) -> Command:
    function = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")(function)
    return click.option(
        "--policy",
        "policy_file",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The policy. By default, this work tree's .github/prgate.yml.",
    )(function)


def _text_options(function: Command) -> Command:
    function = click.option("--author", metavar="LOGIN", help="Who wrote it; named bots are spared.")(function)
    function = click.option("--body-file", type=click.File("rb"), help="The body; - is standard input.")(function)
    return click.option("--title", required=True, help="The title.")(function)


@click.group(name="lint")
def command() -> None:
    """Check the format of a pull request, an issue or commits."""
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them would take a tenth of the whole run


@command.command()
@_text_options
@click.option("--repository", metavar="OWNER/NAME", help="Lets `Closes owner/name#N` count as a linked issue.")
@_policy_and_output_options
def pr(
    title: str, body_file: BinaryIO | None, author: str | None, repository: str | None,
    policy_file: Path | None, as_json: bool,
) -> None:  # fmt: skip
    """Check a pull request's title and body."""
    policy = local_policy(Path.cwd(), policy_file)
    description = Description(title, read_text(body_file), author, repository=repository)
    _finish(Verdict(Gate.FORMAT, pull_findings(description, policy)), policy, as_json, author)


@command.command()
@_text_options
@_policy_and_output_options
def issue(title: str, body_file: BinaryIO | None, author: str | None, policy_file: Path | None, as_json: bool) -> None:
    """Check an issue's title and body."""
    policy = local_policy(Path.cwd(), policy_file)
    _finish(Verdict(Gate.FORMAT, issue_findings(title, read_text(body_file), author, policy)), policy, as_json, author)


@command.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--range", "revisions", metavar="A..B", help="Check each commit that B has and A lacks.")
@_policy_and_output_options
def commit(file: BinaryIO | None, revisions: str | None, policy_file: Path | None, as_json: bool) -> None:
    """Check the commit message in FILE, as a commit-msg hook; - is standard input."""
    if (file is None) == (revisions is None):
        raise click.UsageError("Give either FILE or --range A..B.")
    repository, policy = Repository(Path.cwd()), local_policy(Path.cwd(), policy_file)
    if revisions is None:
        _finish(judge_message(repository, read_text(file), policy), policy, as_json)
    base, head = _ends(repository, revisions)
    _finish(judge_range(repository, base, head, policy), policy, as_json)


def read_text(file: BinaryIO | None) -> str:
    if file is None:
        return ""
    try:
        return file.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WrongUsageError(f"{file.name} is not UTF-8 text (see byte {error.start}). Save it as UTF-8.") from None


def _ends(repository: Repository, revisions: str) -> list[str]:
    names = revisions.split("..")
    if len(names) != 2 or "..." in revisions:
        raise WrongUsageError(f"`{revisions}` is not a range. Write A..B, such as `origin/main..HEAD`.")
    ends = []
    for name in names:
        if (end := repository.resolve(name or "HEAD")) is None:
            raise WrongUsageError(f"`{name or 'HEAD'}` names no commit here. Check its spelling, or fetch it.")
        ends.append(end)
    return ends


def _finish(verdict: Verdict, policy: Policy, as_json: bool, author: str | None = None) -> NoReturn:
    if not policy.format.enabled:
        verdict = Verdict(Gate.FORMAT, remarks=("Nothing was checked: the policy says `format: off`.",))
    elif is_among(author, policy.bots):
        verdict = Verdict(Gate.FORMAT, remarks=(f"Nothing was checked: `{author}` is a named bot.",))
    standing = standing_of([verdict])
    print_standing(standing, as_json)
    raise click.exceptions.Exit(ExitStatus.of(standing.next_action, signoff_open=False))
