"""Finds credentials by the syntax around them: URLs, headers, command lines and key blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from scanners.secrets.hit import Hit
from scanners.secrets.names import Role
from scanners.secrets.places import Place
from scanners.secrets.readings import base64_text
from scanners.secrets.values import Belief, belief_in, is_blanked, is_generated


@dataclass(frozen=True)
class _Form:
    kind: str
    title: str
    role: Role
    pattern: bytes
    """Run over lowered text, and opens with a literal, which keeps the search quick. Its group is the value."""


_QUOTED = rb"""["']([^\s"']{6,256})["']"""
_URL = ("url-password", "Password in a URL", Role.PASSWORD)
_HEADER = ("authorization-header", "Credential in a header", Role.KEY)
_PASSWORD = ("password", "Password", Role.PASSWORD)
_FORMS = tuple(
    (form, re.compile(form.pattern))
    for form in (
        _Form(*_URL, rb"""://[^\s:/"'`]{0,100}:(?!\d+,)([^\s/"'`]{6,256})@[\w\[${]"""),
        _Form(*_URL, rb":(?:thin|oci):\w{1,60}/([^\s@]{6,256})@"),
        _Form(*_URL, rb""":([^\s:"'`]{6,256})@tcp\("""),
        _Form("url-password", "Token in a URL", Role.KEY, rb"://([\w-]{20,256})@(?![\w.-]{0,80}sentry)\w"),
        _Form("url-password", "Token in a URL", Role.KEY, rb"\?key=([\w-]{24,256})"),
        _Form(*_HEADER, rb"bearer +([\w.~+/=-]{16,4096})"),
        _Form(
            *_HEADER, rb"""authorization[\\"'\]]{0,3} ?[:=,][ \\"'>]{0,5}(?:token|api-?key|bot) ([\w.+/=-]{16,512})"""
        ),
        _Form(*_PASSWORD, rb"""curl\b(?:[^\n]|\\\r?\n){0,300}? (?:-u|--user)[ =]?["']?[^\s:]{1,99}:([^\s"']{6,256})"""),
        _Form(*_PASSWORD, rb"""mysql\w{0,8} [^\n]{0,200}?(?<= )-p["']?([^\s"']{6,256})"""),
        _Form(*_PASSWORD, rb"""redis-cli [^\n]{0,200}?(?<= )-a ["']?([^\s"']{6,256})"""),
        _Form(*_PASSWORD, rb"""sshpass -p ?["']?([^\s"']{6,256})"""),
        _Form(*_PASSWORD, rb"""docker login [^\n]{0,200}?(?<= )-p ["']?([^\s"']{6,256})"""),
        _Form(*_PASSWORD, rb"""convertto-securestring (?:-string )?["']([^\s"']{6,256})["'] -asplaintext"""),
        _Form(*_PASSWORD, rb"""echo ["']?\w{1,32}:([^\s"']{6,256})["']? ?\| ?chpasswd"""),
        _Form(*_PASSWORD, rb":5432:[\w*-]{1,63}:[\w*-]{1,63}:(\S{6,256})"),
        _Form(*_PASSWORD, rb"identified (?:with \w{1,40} )?by '([^\s']{6,256})'"),
        _Form(*_PASSWORD, rb"""auth(?:entication| ?= ?)?\(["'][^\s"']{1,100}["'], ?%s[.)]""" % _QUOTED),
        _Form(*_PASSWORD, rb"""credentials?\(["'][^\s"':]{1,100}["'], ?%s\)""" % _QUOTED),
        _Form(*_PASSWORD, rb"""\.login\([^\s,()]{1,100}, ?%s\)""" % _QUOTED),
        _Form(*_PASSWORD, rb"password\.equals\(%s\)" % _QUOTED),
        _Form(*_PASSWORD, rb"""value=%s (?:key|name)=["'][\w.:-]{0,60}password["']""" % _QUOTED),
        _Form(
            "generic-secret",
            "Secret",
            Role.SECRET,
            rb"jwt\.(?:sign|verify|encode|decode)\((?:[\w.]{1,60}|\{[^{}]{0,300}\}), ?%s" % _QUOTED,
        ),
        _Form(*_PASSWORD, rb'getconnection\([^\n,]{1,200}, ?[^\n,]{1,100}, ?"([^\s"]{6,256})"\)'),
    )
)
_BASIC = tuple(
    re.compile(opening + rb"([a-z\d+/]{12,512}={0,2})") for opening in (rb"basic +", rb"""auth["']? ?[:=] ?["']?""")
)
_LOCAL_HOST = re.compile(rb"@(?:localhost|127\.0\.0\.1|\[::1\])")
_KEY_BLOCK = re.compile(
    rb"-----BEGIN[ A-Z\d]{0,40} PRIVATE KEY(?: BLOCK)?-----"
    rb"((?>(?:[^-]|-(?!----)){0,16000}))(?:-----END[ A-Z\d]+-----)?"
)
_KEY_OPENING = re.compile(
    rb"""(?>(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|\\+[nr]|&#\w+;|<br ?/?>|[\s"'`+,\\#>*.]|//)*)"""
    rb"[A-Za-z\d+/]{40}"
)
_KEY_LINE = re.compile(rb"[A-Za-z\d+/]{40,}={0,2}")
_PUTTY_KEY = re.compile(rb"Private-Lines: \d+\s+((?:[A-Za-z\d+/=]{20,80}\s+){1,200})Private-MAC")


def written_credentials(data: bytes, place: Place) -> Iterator[Hit]:
    lowered = data.lower()
    for form, pattern in _FORMS:
        for match in pattern.finditer(lowered):
            start, end = match.span(1)
            value = data[start:end].decode(errors="replace")
            value = unquote(value) if form.kind == "url-password" else value.rstrip(".")
            is_local = bool(_LOCAL_HOST.match(lowered, end))
            if belief := _belief_in(value, form, place, is_local):
                yield Hit(form.kind, form.title, value, start, end, confident=belief is Belief.CONFIDENT)
    for match in (match for pattern in _BASIC for match in pattern.finditer(lowered)):
        password = base64_text(data[match.start(1) : match.end(1)]).decode(errors="replace").partition(":")[2].strip()
        if belief := belief_in(password, Role.PASSWORD, place):
            yield Hit(*_HEADER[:2], password, *match.span(1), confident=belief is Belief.CONFIDENT)


def _belief_in(value: str, form: _Form, place: Place, is_local: bool) -> Belief:
    belief = belief_in(value, form.role, place)
    if form.kind != "url-password" or not belief:
        return belief
    if is_local:
        return belief if is_generated(value, form.role) else Belief.POSSIBLE
    # With a host beside it, a random password is ready to use, wherever it stands.
    return Belief.CONFIDENT if is_generated(value, form.role) else belief


def private_keys(data: bytes) -> Iterator[Hit]:
    """A block counts when key material follows its header, so code that only names the header does not."""
    for block in _KEY_BLOCK.finditer(data):
        if not _KEY_OPENING.match(block[1]):
            continue
        lines = list(_KEY_LINE.finditer(data, *block.span(1)))
        is_closed = block.end() > block.end(1)
        # Manuals show a key's first line and leave out the rest.
        is_whole = len(lines) > 1 or len(lines[0][0]) > 100 or (is_closed and b"..." not in block[1])
        if is_whole and not is_blanked(lines[0][0].decode()):
            yield _private_key(data, block.start(), block.end() if is_closed else lines[-1].end())
    for block in _PUTTY_KEY.finditer(data):
        yield _private_key(data, *block.span(1))


def _private_key(data: bytes, start: int, end: int) -> Hit:
    return Hit("private-key", "Private key", data[start:end].decode(errors="replace").strip(), start, end)
