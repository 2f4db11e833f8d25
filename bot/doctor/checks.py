"""The list of checks."""

from collections.abc import Iterator

from bot.doctor import credentials, database, deliveries, installations, permissions, sandbox, scanners
from bot.doctor.diagnosis import Diagnosis, Level
from bot.doctor.working_app import github_fault, working_app
from bot.github.errors import GitHubError
from bot.settings import Settings

_OF_THE_APP = {
    "credentials": credentials.check,
    "permissions": permissions.check,
    "installations": installations.check,
    "deliveries": deliveries.check,
}
_OF_THE_MACHINE = {
    "database": database.check,
    "sandbox": sandbox.check,
    "scanners": scanners.check,
}


def examine(settings: Settings) -> Iterator[tuple[str, Diagnosis]]:
    """Each diagnosis as it is reached, with its check's name."""
    app = working_app(settings)
    if isinstance(app, Diagnosis):
        yield "credentials", app
        yield "GitHub", Diagnosis(Level.SKIPPED, "Permissions, installations and deliveries need working credentials.")
    else:
        for name, check in _OF_THE_APP.items():
            try:
                yield from ((name, each) for each in check(settings, app))
            except GitHubError as error:
                yield name, github_fault(error)
    for name, local_check in _OF_THE_MACHINE.items():
        yield from ((name, each) for each in local_check(settings))
