"""What the name of a variable, setting or header says about its value."""

import re
from enum import Enum, auto
from functools import lru_cache

STEMS = "pass|pw|secret|token|key|auth|cred|psk|pepper"
"""Every name that has a role holds one of these."""


class Role(Enum):
    PASSWORD = auto()
    """A person may have chosen it."""
    SECRET = auto()
    """Often made by a person, but as often the name of a secret that is kept elsewhere."""
    KEY = auto()
    """A machine made it, so it looks random."""
    VAGUE = auto()
    """As likely an identifier as a credential."""


def _one_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(r"\w*(?:password|passwd|passphrase)|(?:db|ssh|user|admin|root|store|key|require)?(?:pass|pwd?)")
_KEY = re.compile(r"\w*token|(?:api|app|access|secret|private|auth|master|license)key|credentials?|creds|psk|pepper")
_VARIANTS = _one_of("prod production live staging stage dev value val str string raw plain text b base hex default v")
_KEY_KINDS = _one_of(
    "api app application access secret private priv auth master signing sign encryption encrypt crypto aes hmac jwt"
    " license licence account client consumer service server shared subscription admin session webhook deploy write"
)
_NOT_SECRET = _one_of(
    "public pub publishable hash hashed digest checksum sha md fingerprint encrypted sealed example sample dummy fake"
    " mock placeholder invalid wrong bad expired csrf xsrf page next continuation pagination cursor idempotency"
    " cancellation authenticity"
)
_LOOKUP_KEYS = _one_of(
    "cache primary foreign partition sort row object index map unique gpg pgp host site translation message storage"
    " product project issue dedup routing lookup item entity node field column query group meta i search"
    " recv state data config pref preference"
)
_ROUNDS = _one_of("first second last final single multi render shadow compiler low high band boarding")
_DESCRIPTIONS = _one_of(
    "id ids name names type kind url uri path file dir ref arn label title hint prompt field param header prefix suffix"
    " pattern regex regexp format length len size min max chars characters charset alphabet policy version algorithm"
    " alg address addr endpoint provider class method mode error message msg description uuid guid env var salt iv"
    " nonce signature user username selector icon hash code commit rev template encoder at time date expiry location"
)


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    words = [word.lower() for word in _WORD.findall(name)]
    while words and words[-1] in _VARIANTS:
        words.pop()
    # What stands before a dot is an owner, as in `page.password`, and says little.
    own_words = {word.lower() for word in _WORD.findall(name.rpartition(".")[2])}
    if not words or not _NOT_SECRET.isdisjoint(own_words) or words[-1] in _DESCRIPTIONS:
        return None
    if role := _role_of_ending(words):
        # `WEATHER_KEY` is how settings name a service's key.
        return Role.KEY if role is Role.VAGUE and name.isupper() and len(words) > 1 else role
    # `API_KEY_BILLING` holds a key, while `PASSWORD_RESET_VIEW` does not: only a random value tells them apart.
    opening = _role_of_ending(words[:-1]) if len(own_words) > 1 else None
    return Role.KEY if opening and opening is not Role.VAGUE and words[-2] != "auth" else None


def _role_of_ending(words: list[str]) -> Role | None:
    before, last = ["", "", *words][-2:]
    if _PASSWORD.fullmatch(last) and not (last == "pass" and before in _ROUNDS):
        return Role.PASSWORD
    if last.endswith("secret") or last == "secretkey" or (before, last) == ("secret", "key"):
        return Role.SECRET
    if _KEY.fullmatch(last) or last in ("auth", "authorization"):
        return Role.KEY
    if last != "key" or before in _LOOKUP_KEYS:
        return None
    return Role.KEY if before in _KEY_KINDS else Role.VAGUE
