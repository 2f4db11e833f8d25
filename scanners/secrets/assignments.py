"""Finds a value that is given to a telling name, in the syntax of any common language or settings file."""

import re
from collections.abc import Iterator

from scanners.secrets.hit import Hit
from scanners.secrets.names import STEMS, Role, role_of
from scanners.secrets.places import Place
from scanners.secrets.values import Belief, belief_in

_LABELS = {
    Role.PASSWORD: ("password", "Password"),
    Role.SECRET: ("generic-secret", "Secret"),
    Role.KEY: ("generic-api-key", "API key or token"),
    Role.VAGUE: ("generic-api-key", "API key or token"),
}
_CONTEXT = 200

# Run over lowered text. It skips the many names that nothing is given to, such as `token.text(` and `keys)`.
_NAME_END = re.compile(rf"""(?:{STEMS})[\w.-]{{0,60}}+(?=[ \t"'`\\=:>\]<?]|\(["'])""".encode())
_NAME_START = re.compile(rb"[\w.-]{0,80}")
_COMMENT = re.compile(rb"(?:^|\s)(?:#|//|/\*|\*|--)\s")

_QUOTED = rb"""(?:[bruLN@]|\[\]byte\(|\w{1,20}\((?=["']\S{16}))?
    (?P<quote>\\?(?:"{3}|["'`]))(?P<quoted>(?:\\\S|[^\s\\]){6,512}?)(?P=quote)"""
_BARE = rb"""(?P<bare>[^\s"'`\\<][^\s"'`\\]{5,511}+)"""
_VALUE = rb"(?:%s|%s)" % (_QUOTED, _BARE)
_CLOSE = rb"""(?:\\?["'`])?\]{0,2}"""
_TYPE = rb"(?:[ ]?:[ ]?[&\w][\w.\[\]<>|?'& ]{0,30}?|[ ](?:string|As[ ]String)|\[\d{0,4}\])"
_GAP = rb"[ \t]{0,80}"
_BREAK = rb"\s{0,120}"

_FORMS = tuple(
    re.compile(form, re.VERBOSE)
    for form in (
        # <password>v</password>, <string name="api_key">v</string>, <key>Token</key><string>v</string>
        rb"""(?:["']?>|</\w+>)(?:%s<(?:string|value)>)?%s(?:<!\[CDATA\[)?(?P<text>[^\s<]{6,512}?)(?:\]\]>)?%s</"""
        % (_BREAK, _BREAK, _BREAK),
        # key="Password" value="v", and `name: TOKEN` with `value: v` on the next line
        rb"""["']?,?%s(?:\{%s(?:(?:type|description|sensitive)\b[^\n]{0,200}\n%s){0,3})?
            ["']?(?:[vV]alue|default)["']?%s[:=]%s%s"""
        % (_BREAK, _BREAK, _BREAK, _GAP, _GAP, _VALUE),
        # password: str = "v", and a value that a formatter moved to the next line
        rb"%s%s?%s(?:[:?]?=|=>|:|<-|={2,3})%s(?:\(\s%s)?%s" % (_CLOSE, _TYPE, _GAP, _BREAK, _BREAK, _QUOTED),
        # define("PASSWORD", "v"), setPassword("v"), env.TOKEN || "v", storePassword "v"
        rb"""(?:["'],%s(?:default=)?|\(|%s\)?[ ](?:\|\||\?\?|\?:|or)%s|[ \t]{1,40})%s"""
        % (_BREAK, _CLOSE, _BREAK, _QUOTED),
        # PASSWORD=v, password: v, ${PASSWORD:-v}, and a YAML block
        rb"%s%s(?::-|[:?]?=|:(?:[ ][|>]-?\r?\n%s)?)%s%s" % (_CLOSE, _GAP, _BREAK, _GAP, _BARE),
    )
)
# ENV TOKEN v, --password v, and the settings files that put a mere space after a name
_SPACED = re.compile(rb"(?:[ ]is)?[ \t]{1,40}%s" % _BARE)
_BEFORE_SPACED = re.compile(rb"(?:^\s*|\b(?:ENV|ARG|setenv|set|login \S+)\s+)$")
_BARE_END = re.compile(rb"(?:;[A-Za-z][\w ]*(?:=.*)?|&(?:amp;)?[a-z_]+=.*|</.*|[;,.)\]}]+)$")


def assigned_secrets(data: bytes, place: Place) -> Iterator[Hit]:
    for stem in _NAME_END.finditer(data.lower()):
        name_end = stem.end()
        value = next(filter(None, (form.match(data, name_end) for form in _FORMS)), None)
        spaced = None if value else _SPACED.match(data, name_end)
        if not (value := value or spaced):
            continue
        before = data[max(0, stem.start() - _CONTEXT) : stem.start()].rpartition(b"\n")[2]
        opening = _NAME_START.match(before[::-1])
        assert opening
        name = opening[0][::-1] + data[stem.start() : name_end]
        before = before.removesuffix(opening[0][::-1])
        if (role := role_of(name.decode())) and (hit := _hit(value, role, place, before)):
            if not spaced or name.startswith(b"--") or _BEFORE_SPACED.search(before) or b" is " in value[0]:
                yield hit


def _hit(match: re.Match[bytes], role: Role, place: Place, before: bytes) -> Hit | None:
    group = match.lastgroup
    assert group
    written = match[group]
    if group == "bare":
        if place.is_code and not _is_inside_text(before):
            return None
        written = _BARE_END.sub(b"", written)
    value = written.decode(errors="replace")
    if not (belief := belief_in(value, role, place)):
        return None
    start = match.start(group)
    return Hit(*_LABELS[role], value, start, start + len(written), confident=belief is Belief.CONFIDENT)


def _is_inside_text(before: bytes) -> bool:
    """Whether the line so far has opened a string or a comment."""
    in_string = any(before.count(quote) % 2 for quote in b"\"'`")
    return in_string or before.endswith((b";", b"?", b"&")) or bool(_COMMENT.search(before))
