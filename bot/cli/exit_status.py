"""What a command's exit status means."""

from enum import IntEnum

import click

from rules.sequence import Action


class ExitStatus(IntEnum):
    APPROVED = 0
    CHANGES_REQUESTED = 1
    WRONG_USAGE = 2
    COULD_NOT_JUDGE = 3
    SIGNOFF_OPEN = 4

    @classmethod
    def of(cls, next_action: Action, *, signoff_open: bool) -> "ExitStatus":
        if next_action is Action.DONE:
            return cls.SIGNOFF_OPEN if signoff_open else cls.APPROVED
        return cls.COULD_NOT_JUDGE if next_action is Action.RUN else cls.CHANGES_REQUESTED


class WrongUsageError(click.ClickException):
    """Bad arguments or an invalid policy."""

    exit_code = ExitStatus.WRONG_USAGE


class CouldNotJudgeError(click.ClickException):
    exit_code = ExitStatus.COULD_NOT_JUDGE
