"""Renders the templates. Every value in a page is escaped, and has its invisible characters spelt out."""

import re
from collections.abc import Container, Iterable, Mapping
from datetime import UTC, datetime
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from bot.report.review import State, gate_state, overall_state, steps
from bot.report.text import by_urgency, place, printable
from rules.verdict import Severity
from rules.wording import counted


def render(template: str, values: Mapping[str, object]) -> str:
    return _environment().get_template(template).render(values)


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _prose(text: str) -> Markup:
    """Plain text, in which only `backticked` spans keep their meaning."""
    parts = enumerate(re.split(r"`([^`\n]+)`", printable(text)))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)


def _last_if(items: Iterable[object], attribute: str, settled: Container[object]) -> list[object]:
    """So that a list that is cut short keeps what needs attention."""
    return sorted(items, key=lambda item: getattr(item, attribute) in settled)


def _duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot.web"),
        autoescape=select_autoescape((), ("txt",), default=True),
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        by_urgency=by_urgency,
        counted=counted,
        duration=_duration,
        last_if=_last_if,
        place=place,
        prose=_prose,
        quoted=lambda path: quote(path, errors="replace"),
        timestamp=timestamp,
    )
    environment.globals.update(
        Severity=Severity, State=State, gate_state=gate_state, overall_state=overall_state, steps=steps
    )
    return environment
