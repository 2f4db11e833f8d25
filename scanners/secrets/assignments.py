"""Finds a value that is given to a telling name, in the syntax of any common language or settings file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scanners.secrets.hit import Hit
from scanners.secrets.names import STEMS, Role, role_of
from scanners.secrets.places import Place
from scanners.secrets.readings import base64_text
from scanners.secrets.values import Belief, belief_in

_LABELS = {
    Role.PASSWORD: ("password", "Password"),
    Role.SECRET: ("generic-secret", "Secret"),
    Role.KEY: ("generic-api-key", "API key or token"),
    Role.VAGUE: ("generic-api-key", "API key or token"),
}
_CONTEXT = 200
_LONGEST_PASSWORD = 128

_NAME_END = re.compile(rf"""(?:{STEMS})[\w.-]{{0,60}}+(?=[\s,"'`\\=:>\]<?*]|[({{]["'])""".encode())
_NAME_START = re.compile(rb"[\w.-]{0,80}")

_PARTS = {
    b"quoted": rb"""(?:[bfruLN@]|\[\]byte\(|SecretStr\(|Field\((?:default=)?|[\w.:]{1,30}\((?=["'][^\s"']{16}))?
        (?P<quote>\\?(?:"{3}|["'`]))(?P<quoted>(?>(?:(?!(?P=quote))(?:\\\S|[^\s\\])){1,512}))(?P=quote)""",
    b"bare": rb"""(?P<bare>[^\s"'`\\<][^\s"'`\\]{5,511}+)""",
    b"close": rb"""(?:\\?["'`]|\*\*)?\]{0,2}""",
    b"type": rb"(?:[ ]?:[ ]?[&\w][\w.\[\]<>|?'& ]{0,30}?|[ ](?:string|As[ ]String)|\[\d{0,4}\])?",
    b"gap": rb"[ \t]{0,80}+",
    b"break": rb"\s{0,120}+",
    # A quoted name that opens the next line is another key, and no value.
    b"wrap": rb"""(?!\r?\n\s{0,120}["'][\w.-]{1,80}["']:)\s{0,120}+(?:\(\s{1,120}+)?""",
}


@dataclass(frozen=True)
class _Form:
    after: re.Pattern[bytes]
    """What follows the name. Its last named group is the value."""
    name: re.Pattern[bytes]
    """What the text must end in, up to the end of the name."""


def _form(after: bytes, name: bytes = b"") -> _Form:
    return _Form(re.compile(after % _PARTS, re.VERBOSE), re.compile(name))


_FORMS = (
    # <password>v</password>, <string name="api_key">v</string>, <key>Token</key><string>v</string>
    _form(
        rb"""(?:["']?(?:[ ][\w:]{1,20}=["'][^"']{0,40}["']){0,4}>|</\w{1,20}>)(?:%(break)s<(?:string|value)>)?%(break)s
        (?:<!\[CDATA\[)?(?P<text>[^\s<]{6,512}?)(?:\]\]>)?%(break)s</"""
    ),
    # key="Password" value="v"; `name: TOKEN` above `value: v`; a Terraform variable's default
    _form(
        rb"""["']?,?%(break)s(?:\{%(break)s(?:(?:type|description|sensitive)\b[^\n]{0,200}\n%(break)s){0,3})?
        ["']?(?:\w{1,20}:)?(?:[vV]alue|default)["']?%(gap)s[:=]%(gap)s(?:%(quoted)s|%(bare)s)"""
    ),
    # password: str = "v", also where a formatter moved the value to the next line
    _form(rb"%(close)s%(type)s%(gap)s(?:[:?]?=|=>|:\*{0,2}|<-|={2,3})%(wrap)s%(quoted)s"),
    # password = getenv("ANY_NAME", "v")
    _form(
        rb"""%(type)s%(gap)s=%(gap)s(?:[\w.]{1,20}\.)?(?:getenv|environ\.get|env|ENV\.fetch)
        \(["']\w{1,80}["'],%(break)s(?:default=)?%(quoted)s"""
    ),
    # setPassword("v"), env.TOKEN || "v", key{"v"}, fetch("TOKEN") { "v" }
    _form(rb"\(%(quoted)s\)", name=rb"(?:\.|set|[wW]ith)\w*$"),
    _form(rb"%(close)s\)?[ ](?:\|\||\?\?|\?:|or)%(break)s%(quoted)s"),
    _form(rb"""(?:["']\)[ ])?\{[ ]?%(quoted)s[ ]?\}"""),
    # define("PASSWORD", "v"), getenv("TOKEN", "v")
    _form(rb"""["'],%(break)s%(quoted)s,?%(break)s\)""", name=rb"""(?:[\w>]\(\s*|\(\w+, )["'][\w.:-]+$"""),
    # YAML: password: &anchor v, and a value on a line of its own
    _form(rb":[ ](?:&[\w-]{1,60}|!!str)[ ](?:%(quoted)s|%(bare)s)"),
    _form(rb":[\r\n]{1,2}[ ]{1,80}+%(bare)s(?<!:)(?=[\r\n]|$)"),
    # PASSWORD=v, password: v, ${PASSWORD:-v}, and a YAML block
    _form(rb"%(close)s%(gap)s(?::-|[:?]?=|:(?:\*\*|[ ][|>]-?[\r\n]%(break)s)?)%(gap)s%(bare)s"),
    # ENV TOKEN v, #define KEY "v", PASSWORD 'v' in SQL, settings files with no separator, and --password v
    _form(
        rb"[ \t]%(gap)s(?:%(quoted)s|%(bare)s(?=%(gap)s(?:[\r\n\\#-]|$)))",
        name=rb"""(?:(?:^|\n)[ \t]*|[\s"'$@](?:ENV|ARG|setenv|set|login \S+) +|^ENV |#define +|\n@)[\w.-]+$"""
        rb"|(?i:(?:with|login|encrypted|(?:user|role) \S+) password)$",
    ),
    _form(rb"[ ]%(gap)s(?!-)(?:%(quoted)s|%(bare)s)", name=rb"""[\s"']--[\w-]+$"""),
    # "the password is v"
    _form(rb"[ ]is:?[ ](?:%(quoted)s|%(bare)s)", name=rb"(?i:password|token|key|secret)$"),
)
_BARE_END = re.compile(rb"(?:;[A-Za-z][A-Za-z ]*(?:=.*)?|&(?:amp;)?[a-z_]+=.*|</.*|[;,.)\]}]+)$")
_CODE_PUNCTUATION = re.compile(rb"[(){}\[\],?]|&&|\|\||^[!=]|=[^=]")
_BASE64 = re.compile(rb"[A-Za-z\d+/]+={0,2}")
_TOKEN = re.compile(rb"[\w+/.~-]++={0,2}")
_ONE_WORD = re.compile(rb"[\w!@#$%^&*.-]{5,}\n?")
_COMMENT = re.compile(rb"(?:^|\s)(?:#|//|/\*|\*|--)\s")
_PARAMETER = re.compile(rb"[;?&][\w -]+$")


def assigned_secrets(data: bytes, place: Place) -> Iterator[Hit]:
    if place.is_lock_file:
        return
    for stem in _NAME_END.finditer(data.lower()):
        lead = data[max(0, stem.start() - _CONTEXT) : stem.end()]
        name = _NAME_START.match(lead[::-1])
        if not name or not (role := role_of(name[0][::-1].decode())):
            continue
        for form in _FORMS:
            if (match := form.after.match(data, stem.end())) and form.name.search(lead):
                yield from _judged(match, role, place, line=lead.rpartition(b"\n")[2])
                break


def _judged(match: re.Match[bytes], role: Role, place: Place, line: bytes) -> Iterator[Hit]:
    group = match.lastgroup
    assert group
    written = match[group]
    if group == "bare":
        written = _BARE_END.sub(b"", written)
        if len(written) > _LONGEST_PASSWORD and not _TOKEN.fullmatch(written):
            return
        if place.is_code and (_CODE_PUNCTUATION.search(written) or not _is_inside_text(line)):
            return
    # A Kubernetes secret holds base64, in which even "changeme" looks random.
    decoded = base64_text(written) if len(written) % 4 == 0 and _BASE64.fullmatch(written) else b""
    value = (decoded.strip() if _ONE_WORD.fullmatch(decoded) else written).decode(errors="replace")
    start = match.start(group)
    if belief := belief_in(value, role, place):
        yield Hit(*_LABELS[role], value, start, start + len(written), confident=belief is Belief.CONFIDENT)


def _is_inside_text(line: bytes) -> bool:
    """Whether a line of code, up to a name, has opened a string or a comment."""
    in_string = len(line) < _CONTEXT and any(line.count(quote) % 2 for quote in b"\"'`")
    return in_string or bool(_PARAMETER.search(line) or _COMMENT.search(line))
