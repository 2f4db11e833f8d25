"""Headers and bodies are written in the policy's language."""

import re
from collections.abc import Iterator

from rules.format.body import Body
from rules.format.header import Header
from rules.format.policy import BodyPolicy, TitlePolicy
from rules.format.prose import lacks, own_words, stray_line
from rules.format.rule import Problem, Rule
from rules.format.scripts import name_of
from rules.markdown import Kind, Section, Span


def _header_problems(header: Header, policy: TitlePolicy) -> Iterator[Problem]:
    if policy.language == "any":
        return
    prose = re.sub(r"`[^`]*`", " ", header.description)
    if not any(map(str.isalpha, prose)):  # backticks around the whole of it do not make it code
        prose = header.description
    scopes = [scope for scope in header.scopes if scope not in policy.scopes]
    if lacks(prose, policy.language) or stray_line("\n".join([prose, *scopes]), policy.language):
        yield Problem(f"It is not in {name_of(policy.language)}.", _fix(policy.language))


def _body_problems(body: Body, policy: BodyPolicy) -> Iterator[Problem]:
    if policy.language == "any":
        return
    name = name_of(policy.language)
    parts = [(section.heading, _prose(section)) for section in body.sections]
    whole = "\n".join(prose for _, prose in parts)
    if not stray_line(whole, policy.language):
        # A template's checklist or a tool's footer may be outweighed by the rest; a required section may not.
        required = filter(None, body.under(policy.headings).values())
        parts = [(under[0].heading, "\n".join(map(_prose, under))) for under in required]
    strays = [(heading, line) for heading, prose in parts if (line := stray_line(prose, policy.language))]
    for heading, line in strays:
        place = f"The text under `{heading}`" if heading else "The body"
        yield Problem(f"{place} is not in {name}.", _fix(policy.language), excerpt=line)
    if not strays and lacks(whole, policy.language):
        yield Problem(f"The body has no prose in {name}.", _fix(policy.language))


def _prose(section: Section) -> str:
    return own_words("".join(_as_prose(span) for span in section.spans if not span.quoted))


def _as_prose(span: Span) -> str:
    if span.kind is Kind.ADDRESS and span.text.startswith(("http://", "https://")):
        return f"{span.text} "  # kept so that a closing keyword before it is known for one
    return span.text if span.kind is Kind.TEXT else " "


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
