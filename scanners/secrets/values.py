"""Whether a value is a credential, or only stands where one would."""

import re
from enum import IntEnum
from itertools import pairwise

from scanners.secrets.names import Role
from scanners.secrets.places import Place


class Belief(IntEnum):
    HARMLESS = 0
    POSSIBLE = 1
    CONFIDENT = 2


SHORTEST_GENERATED = {Role.PASSWORD: 10, Role.SECRET: 12, Role.KEY: 16, Role.VAGUE: 20}

_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxyz", "b": "aeijlorsuy", "c": "acehiklorstuy", "d": "abdegilmorsuy",
    "e": "abcdefgilmnopqrstuvwxy", "f": "aefilortuy", "g": "aeghilnorsu", "h": "aeimortuy", "i": "abcdefgklmnoprstvxz",
    "j": "aeosu", "k": "aeis", "l": "adefilopstuvy", "m": "abeilmopsuy", "n": "acdefgiklnopstuvy",
    "o": "abcdefgijklmnoprstuvwxy", "p": "adehiloprstuy", "q": "lu", "r": "acdefgiklmnoprstuvy",
    "s": "acehiklmnopqstuwy", "t": "acehilmoprstuwy", "u": "abcdefgilmnprst", "v": "aeio", "w": "aehinors",
    "x": "aceipt", "y": "elmnops", "z": "aeio",
}  # fmt: skip
"""The letters that commonly follow each letter in English and in identifiers."""

_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VOWEL = re.compile("[aeiouy]")
_HEX = re.compile(r"(?:0x)?[0-9a-f-]{16,}|(?:0x)?[0-9A-F-]{16,}")
_BLANKED = re.compile(
    r"xxxxx|XXXXX|\*\*\*|\.\.\.|…|EXAMPLE|[Ee]xample|REDACTED|redacted|YOUR[_-]|your[_-]|0{8}"
    r"|123e4567-e89b|550e8400-e29b"  # the UUIDs that every manual shows
)
_STAND_IN_WORDS = (
    "test|dummy|fake|mock|sample|example|placeholder|changeme|changeit|change.?this|change.me|replace|insert|your|todo"
    "|fixme|redacted|masked|invalid|wrong|notreal|not.a.|not.?used|foobar|insecure.?dev|xxxx|qwerty|asdf|deadbeef|hunter2"
)
_STAND_IN = re.compile(
    f"(?:(?<![A-Za-z])|my|super)(?:{_STAND_IN_WORDS})|(?<![A-Z])(?:{_STAND_IN_WORDS.upper()})|{_STAND_IN_WORDS.title()}"
)
_REFERENCE = re.compile(
    r"""
    \$\{[^}]*\} | \$\(\s*[A-Za-z][\w.-]+[\s)] | ^\$[{(] | \{\{.*\}\} | ^\{[{%] | \#\{\w.*\} | %\(\w+\)[sr] | <%
    | \{(?:[a-z_][a-z_.]{2,}[\w.]*|[A-Z_]{3,}\d?|\d?)\}
    | ^[$@%]?(?:<.*>|\[.*\]|\{.*\}|\(.*\))$ | ^%[\w.()]+%$ | ^@[\w.]+@$ | ^__\w+__$ | ^&lt;
    | ^\$(?:[A-Z_][A-Z\d_]*|[A-Z]?[a-z_]+(?:[A-Z][a-z]{2,})*\d?|env:\w+)(?:$|/)
    | ^[a-z][a-z\d+.-]*:// | ^(?:arn|vault|urn|env|file|ssm|ref|classpath|secretsmanager|data|projects):
    | ^(?:~|\.\.?|[A-Z]:)[/\\] | ^[\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|p12|jks|png|svg|html?|js|php)$
    | ^[\w.+-]+@[a-z\d-]+(?:\.[a-z]{2,})+$ | ^[~^<>=v]*\d+\.\d+\.[\dx] | ^\d{4}-\d\d-\d\d
    | ^\^.*\$$ | \[(?:a-z|A-Z|0-9) | \(\?[=:!i] | \\[dswux] | ^[+.,].*[+.,(]$ | ^[a-z_]{3,}=[^=] | \.\*\.
    | ^![a-z]+$
    """,
    re.VERBOSE,
)
_UNUSABLE = re.compile(
    r"""
    ^\$(?:2[abxy]?|[1567y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|[PH])\$ | ^(?:pbkdf2|bcrypt|argon2|scrypt)\w*[$:]
    | ^(?i:sha-?\d+|md5|h1)[-:$=] | ^\{\w+\} | ^\*[\dA-F]{40}$ | ^0x[\da-fA-F]{40}$
    | ^(?:ENC|EJ)[(\[] | ^(?:\$ANSIBLE_VAULT|encrypted:|U2FsdGVkX1|gAAAAA|AQICAH|CiQA) | ^Ag[A-D][\w+/]{300}
    | ^(?:pk_(?:live|test)|[sr]k_test|phc)_ | ^pk\.ey | ^ssh- | ^(?:AKIA|ASIA)\w{16}$
    """,
    re.VERBOSE,
)
"""Hashes, ciphertext, and keys that are public or open only a sandbox."""
_UNSPACED_PROSE = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}")
"""Thai, Lao, Japanese and Chinese, in which a sentence has no spaces to give it away."""
_ROLE_WORD = re.compile(
    r"(?i)p[a@][s$]{2}w[o0]?r?d|secret|token|(?<![a-z])(?:pass|pwd|key|admin|root|user|postgres|mysql)(?![a-z])"
)
_EXPRESSION = re.compile(r"[$@:*&!]?[A-Za-z_][\w-]*(?:(?:\.|::|->|/)[A-Za-z_][\w-]*)+|/[\w./-]+|[\w.]+[(\[<].*")
_CONSTANT = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_SLUG = re.compile(r"[a-z]+\d?[a-z]?(?:[_-](?:[a-z]+\d{0,3}[a-z]?|\d{1,8}))+")
_PHRASE = re.compile(r"[A-Za-z]{3,}(?:-[A-Za-z]{3,}){3,}")


def belief_in(value: str, role: Role, place: Place) -> Belief:
    if len(value) < 6 or _is_stand_in(value):
        return Belief.HARMLESS
    if _STAND_IN.search(value):
        # A key that calls itself a test key may still open a test account.
        has_key = any(is_generated(part, Role.VAGUE) for part in _STAND_IN.split(value))
        return Belief.POSSIBLE if has_key and not place.is_test else Belief.HARMLESS
    if is_generated(value, role):
        doubtful = role is Role.VAGUE or place.is_test or (place.is_manual and role is Role.KEY and len(value) < 20)
        return Belief.POSSIBLE if doubtful else Belief.CONFIDENT
    if role in (Role.KEY, Role.VAGUE) or place.is_test or place.is_manual or place.is_translation:
        return Belief.HARMLESS
    return _belief_in_chosen(value, role)


def is_blanked(value: str) -> bool:
    """Whether it is a provider's format filled in by hand, as manuals do."""
    return bool(_BLANKED.search(value)) or _counting_share(value) >= 0.6


def is_wordy(value: str) -> bool:
    """Whether words make up most of it, as they do in an identifier."""
    if _HEX.fullmatch(value):
        return False
    in_words = sum(len(run) for run in _RUN.findall(value) if _is_word(run.lower()))
    return in_words > sum(map(str.isalnum, value)) * (0.6 if len(value) >= 16 else 0.45)


def _is_word(run: str) -> bool:
    odd_pairs = sum(second not in _FOLLOWERS[first] for first, second in pairwise(run))
    return len(run) >= 3 and odd_pairs <= len(run) // 7 and bool(_VOWEL.search(run))


def _is_stand_in(value: str) -> bool:
    return bool(
        len(value.split()) > 1
        or _UNSPACED_PROSE.search(value)
        or _is_binary(value)
        or _BLANKED.search(value)
        or _REFERENCE.search(value)
        or _UNUSABLE.search(value)
        or _is_patterned(value)
    )


def _is_binary(value: str) -> bool:
    """One byte that is not UTF-8 may be an accent in an older encoding. More are the noise of an image or archive."""
    return not value.isprintable() or value.count("\ufffd") * 10 > len(value)


def _is_patterned(value: str) -> bool:
    """Whether it counts or repeats, as `abcd1234`, `a1b2c3d4` and `abababab` do."""
    return len(set(value)) < 5 or value in (value + value)[1:-1] or _counting_share(value) >= 0.5


def _counting_share(value: str) -> float:
    codes = [ord(character) for character in value.lower()]
    counting = max(sum(b - a == 1 for a, b in zip(codes, codes[gap:], strict=False)) for gap in (1, 2))
    return counting / max(len(codes), 1)


def is_generated(value: str, role: Role) -> bool:
    if len(value) < SHORTEST_GENERATED[role] or not value.isascii() or not any(map(str.isalpha, value)):
        return False
    if role in (Role.KEY, Role.VAGUE) and re.search(r"[(){}\[\]<>,;?]", value):
        return False
    if _CONSTANT.fullmatch(value) or _SLUG.fullmatch(value) or (_EXPRESSION.fullmatch(value) and _mean_run(value) > 3):
        return False
    # Without a digit, only frequent changes of case set it apart from a word of another language.
    return not is_wordy(value) and (any(map(str.isdigit, value)) or _mean_run(value) < 3.5)


def _mean_run(value: str) -> float:
    runs = _RUN.findall(value)
    return sum(map(len, runs)) / max(len(runs), 1)


def _belief_in_chosen(value: str, role: Role) -> Belief:
    """Judges what a person may have thought up, such as a word and a year."""
    if _CONSTANT.fullmatch(value) or _EXPRESSION.fullmatch(value):
        return Belief.HARMLESS
    has_digit, has_symbol = any(map(str.isdigit, value)), bool(re.search(r"[!@#$%^&*+?].|[!#$]$", value))
    if not any(map(str.isalpha, value)) or not (has_digit or (has_symbol and value.isascii())):
        is_phrase = role is Role.PASSWORD and _PHRASE.fullmatch(value) and not _ROLE_WORD.search(value)
        return Belief.POSSIBLE if is_phrase else Belief.HARMLESS
    if sum(map(str.isalpha, _ROLE_WORD.sub("", value))) < 4:
        return Belief.HARMLESS
    is_slug = re.fullmatch(r"[a-z\d_-]+", value)
    if is_slug and (role is Role.SECRET or _ROLE_WORD.search(value)):
        return Belief.HARMLESS
    return Belief.CONFIDENT if len(value) >= 8 and has_digit else Belief.POSSIBLE
