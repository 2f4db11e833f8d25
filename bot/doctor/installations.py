"""The App is installed where prgate serves, and each installation has accepted what the App asks for."""

from collections.abc import Iterator

from bot.doctor.diagnosis import Diagnosis, Level
from bot.doctor.working_app import WorkingApp
from bot.github.grants import OPTIONAL, REQUIRED
from bot.github.models import Installation
from bot.settings import Settings
from rules.policy.model import is_among


def check(settings: Settings, app: WorkingApp) -> Iterator[Diagnosis]:
    identity = app.github.identity()
    working = False
    for installation in app.github.installations():
        login = installation.account.login
        if not is_among(login, (identity.owner.login, *settings.accounts)):
            yield Diagnosis(Level.WARNING, f"{login} is not served.", "If it should be, add it to PRGATE_ACCOUNTS.")
        elif installation.suspended:
            yield Diagnosis(Level.WARNING, f"{login} is suspended.", "Unsuspend it in that account's settings.")
        else:
            working = True
            yield _acceptance(installation, identity.permissions)
    if not working:
        cure = f"Install it at {identity.html_url}/installations/new."
        yield Diagnosis(Level.FAULT, "The App is not at work on any account that prgate serves.", cure)


def _acceptance(installation: Installation, asked: dict[str, str]) -> Diagnosis:
    login = installation.account.login
    pending = [it for it in (*REQUIRED, *OPTIONAL) if it.is_in(asked) and not it.is_in(installation.permissions)]
    if not pending:
        return Diagnosis(Level.OK, f"{login} is served.")
    return Diagnosis(
        Level.FAULT if pending[0] in REQUIRED else Level.WARNING,
        f"{login} has not accepted {', '.join(f'`{each}`' for each in pending)}.",
        "An owner of that account accepts the request, in its settings under GitHub Apps.",
    )
