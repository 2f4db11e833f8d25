"""The `prgate` command. A subcommand's module is imported only when it runs, which keeps `lint` quick."""

import sys
from importlib import import_module
from typing import Any

import click

from bot.cli.exit_status import CouldNotJudgeError, WrongUsageError
from rules.policy.load import InvalidPolicyError
from scanners.git.repository import GitError

COMMANDS = {
    "check": "bot.cli.check",
    "lint": "bot.cli.lint",
    "commit": "bot.cli.commit",
    "create-pr": "bot.cli.create_pr",
    "create-issue": "bot.cli.create_issue",
    "status": "bot.cli.status",
    "wait": "bot.cli.wait",
    "mcp": "bot.cli.mcp",
    "init": "bot.cli.init",
    "replay": "bot.cli.replay",
    "serve": "bot.cli.serve",
    "worker": "bot.cli.worker",
    "doctor": "bot.cli.doctor",
    "demo": "bot.cli.demo",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(COMMANDS[cmd_name]).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InvalidPolicyError as error:
            raise WrongUsageError(f"The policy is invalid.\n{error}") from None
        except GitError as error:
            raise CouldNotJudgeError(str(error)) from None
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:  # Python would exit with 1, which here means that changes are requested
            sys.excepthook(type(error), error, error.__traceback__)
            raise CouldNotJudgeError(f"prgate itself failed: {error}") from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prgate")
def cli() -> None:
    """Walk a change through three gates: format, QA and SecOps."""
