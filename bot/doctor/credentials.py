"""The App's keys are whole, and kept to prgate's own user."""

import shlex
import stat
from collections.abc import Iterator

from bot.doctor.diagnosis import Diagnosis, Level
from bot.doctor.working_app import WorkingApp
from bot.settings import Settings


def check(settings: Settings, app: WorkingApp) -> Iterator[Diagnosis]:
    identity = app.github.identity()
    yield Diagnosis(Level.OK, f"GitHub knows the key as that of {identity.slug}, owned by {identity.owner.login}.")
    file = app.key_file
    if file.stat().st_mode & stat.S_IROTH:
        yield Diagnosis(Level.WARNING, f"Other users can read {file}.", f"Run `chmod 600 {shlex.quote(str(file))}`.")
    if not app.credentials.client_id:
        yield Diagnosis(
            Level.WARNING,
            "Nobody can sign in to the pages.",
            "Set PRGATE_CLIENT_ID and PRGATE_CLIENT_SECRET, and give the App the callback URL `/auth/callback`.",
        )
