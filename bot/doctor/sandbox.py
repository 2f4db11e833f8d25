"""A suite can be run."""

from collections.abc import Iterator

from bot.doctor.diagnosis import Diagnosis, Level
from bot.settings import Settings
from scanners.suite.sandbox import Sandbox


def check(settings: Settings) -> Iterator[Diagnosis]:
    if problem := Sandbox(settings.sandbox).problem():
        yield Diagnosis(Level.FAULT, "No suite can run on this machine.", problem)
    else:
        yield Diagnosis(Level.OK, "bubblewrap starts, and runs a command.")
