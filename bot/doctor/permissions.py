"""The App asks for all that prgate needs."""

from collections.abc import Iterator

from bot.doctor.diagnosis import Diagnosis, Level
from bot.doctor.working_app import WorkingApp
from bot.github.grants import OPTIONAL, REQUIRED
from bot.settings import Settings
from bot.web.manifest import events_for

_WHERE = "under Permissions & events in the App's settings on GitHub"


def check(settings: Settings, app: WorkingApp) -> Iterator[Diagnosis]:
    identity = app.github.identity()
    missing = [each for each in REQUIRED if not each.is_in(identity.permissions)]
    for each in missing:
        yield Diagnosis(Level.FAULT, f"The App needs `{each}`, to {each.purpose}.", f"Grant it {_WHERE}.")
    if not missing:
        unused = [f" Without `{it}`, it cannot {it.purpose}." for it in OPTIONAL if not it.is_in(identity.permissions)]
        yield Diagnosis(Level.OK, "The App has every permission that it needs." + "".join(unused))
    # `checks: write` brings the check events with it, whether or not GitHub lists them.
    heard = (*identity.events, "check_run", "check_suite")
    if unheard := [event for event in events_for(identity.permissions) if event not in heard]:
        level = Level.FAULT if app.credentials.webhook_secret else Level.WARNING
        yield Diagnosis(level, f"The App does not hear of {', '.join(unheard)}.", f"Subscribe {_WHERE}.")
