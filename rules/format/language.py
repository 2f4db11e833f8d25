"""Headers and bodies are written in the policy's language."""

import re
from collections.abc import Iterator

from rules.format.body import Body
from rules.format.header import Header
from rules.format.policy import BodyPolicy, TitlePolicy
from rules.format.prose import lacks, stray_line
from rules.format.rule import Problem, Rule
from rules.format.scripts import name_of
from rules.markdown import Kind, Section


def _header_problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if policy.language == "any":
        return
    prose = re.sub(r"`[^`]*`", " ", header.description)
    scopes = [scope for scope in header.scopes if scope not in policy.scopes]
    if lacks(prose, policy.language) or any(stray_line(part, policy.language) for part in (prose, *scopes)):
        yield Problem(f"It is not in {name_of(policy.language)}.", _fix(policy.language))


def _body_problems(body: Body, policy: BodyPolicy) -> Iterator[Problem]:
    if policy.language == "any":
        return
    name = name_of(policy.language)
    parts = [(section.heading, _prose(section)) for section in body.sections]
    strays = [(heading, line) for heading, prose in parts if (line := stray_line(prose, policy.language))]
    for heading, line in strays:
        place = f"The text under `{heading}`" if heading else "The body"
        yield Problem(f"{place} is not in {name}.", _fix(policy.language), excerpt=line)
    if not strays and lacks("\n".join(prose for _, prose in parts), policy.language):
        yield Problem(f"The body has no prose in {name}.", _fix(policy.language))


def _prose(section: Section) -> str:
    # An address is kept for the closing keyword before it, and its link's text is left out.
    return "".join(
        span.text if span.kind is Kind.TEXT else f" {span.text} " if _is_web_address(span.kind, span.text) else " "
        for span in section.spans
        if not span.quoted
    )


def _is_web_address(kind: Kind, text: str) -> bool:
    return kind is Kind.ADDRESS and text.startswith(("http://", "https://"))


def _fix(language: str) -> str:
    return f"Write it in {name_of(language)}. Put names, strings and logs in another language in backticks."


def _header_in_force(policy: TitlePolicy) -> Iterator[str]:
    if policy.language != "any":
        yield f"The description is in {name_of(policy.language)}."


def _body_in_force(policy: BodyPolicy) -> Iterator[str]:
    if policy.language != "any":
        yield f"The body's prose is in {name_of(policy.language)}; code, links and quotations may be in any language."


HEADER_RULE = Rule("language", _header_problems, _header_in_force)
BODY_RULE = Rule("language", _body_problems, _body_in_force)
