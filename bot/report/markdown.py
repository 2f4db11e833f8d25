"""Renders the Markdown templates, within GitHub's limits."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bot.report import inert
from bot.report.review import State, gate_state, overall_state, steps
from bot.report.text import log_end, place, size
from rules.verdict import Coverage, Severity
from rules.wording import counted

MAX_BYTES = 65_000
"""GitHub takes 65,535. The rest is room for the hidden marker."""
MAX_ITEMS = 200


def render(template: str, *, most: int = MAX_ITEMS, **values: object) -> str:
    """The template's text. It shows `limit` items of each list: `most`, or as many as fit."""
    return fitted(lambda limit: _environment().get_template(template).render(values, limit=limit).strip() + "\n", most)


def fitted(write: Callable[[int], str], most: int) -> str:
    """What `write` gives for the greatest limit, from 0 to `most`, at which it fits."""
    whole = write(most)
    if size(whole) <= MAX_BYTES:
        return whole
    return write(bisect_right(range(1, most), MAX_BYTES, key=lambda limit: size(write(limit))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot.report"),
        # Together these make every value inert prose unless a filter or a macro has already made it Markdown.
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else inert.prose(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        brief=partial(inert.prose, limit=inert.CODE_BYTES),
        cell=inert.cell,
        code=inert.code,
        counted=counted,
        fence=inert.fence,
        log_end=partial(log_end, most_bytes=inert.FENCE_BYTES),
        place=place,
    )
    environment.globals.update(
        Coverage=Coverage,
        Severity=Severity,
        State=State,
        gate_state=gate_state,
        overall_state=overall_state,
        steps=steps,
    )
    return environment
