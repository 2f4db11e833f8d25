"""Kingfisher's rules for the tokens of known providers. Only its scanner is used, which opens no connection."""

import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from scanners.secrets.error import SecretScanError
from scanners.secrets.hit import Hit
from scanners.secrets.places import Place
from scanners.secrets.readings import base64_text
from scanners.secrets.values import Belief, is_blanked, is_wordy

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

TIMEOUT_SECONDS = 60

CONTEXTUAL_RULES = frozenset(
    {
        "curl-auth-header", "curl-auth-user", "gcp-service-account", "generic-api-key", "generic-credential-uri",
        "hashicorp-tf-password", "kubernetes-secret-yaml", "mongodb-connection-string", "nuget-config-password",
        "private-key",
    }
)  # fmt: skip
"""Rules of Kingfisher and gitleaks that know no provider's format. prgate's own rules judge what they look for."""

_PUBLIC_RULE = re.compile(r"-id$|-pub-|-public-key|-browser-|-test-|client-sdk|mobile-sdk|posthog-project|^mapbox")
_GITLEAKS_IDS = {
    "digitaloceanapikey": "digitalocean-pat",
    "npmjsaccesstoken": "npm-access-token",
    "postmanapikey": "postman-api-token",
    "sendgrid": "sendgrid-api-token",
    "slackappleveltoken": "slack-app-token",
}
_SPELLINGS = {
    "api": "API", "aws": "AWS", "gcp": "Google Cloud", "github": "GitHub", "gitlab": "GitLab", "jwt": "JSON Web Token",
    "npm": "npm", "oauth": "OAuth", "openai": "OpenAI", "pat": "token", "pypi": "PyPI", "sendgrid": "SendGrid",
    "url": "URL",
}  # fmt: skip
# Most rules want a quote or a space after a token, and so miss one in a tag, a call, a list or a query.
_SPACED_OUT = bytes.maketrans(b"<)]},&|*!?#", b" " * 11)
# The same goes for one that ends a sentence, or stands on a line of its own inside a string.
_BREAKS = ((b". ", b"  "), (b".\n", b" \n"), (b"\\n", b"  "), (b"\\r", b"  "), (b"\\t", b"  "))
# Kingfisher cannot turn a rule off. Its contextual rules take quadratic time where these repeat, so it never sees them.
_CONTEXTUAL_TRIGGERS = (b"curl ", b"-----BEGIN", b"kind:", b"@")
_FURTHER_FORMATS = {
    "discord-webhook-url": re.compile(rb"discord(?:app)?\.com/api/webhooks/\d{17,20}/([\w-]{60,100})"),
    "openai-api-key": re.compile(rb"(sk-(?:proj|svcacct|admin)-[\w-]{40,250})"),
    "stripe-webhook-secret": re.compile(rb"(whsec_[A-Za-z\d+/]{32,64})"),
}
"""Formats that Kingfisher lacks, or knows only at one length."""
# Kingfisher reports this id only beside its secret key, and then leaves the secret key out.
_AWS_KEY_ID = re.compile(rb"A[KS]IA(?:(?<![A-Za-z\d+/]....)|(?<=\\[nrt]....))[A-Z2-7]{16}(?![A-Za-z\d+/])")
_AWS_SECRET_KEY = re.compile(rb"(?:(?<![\w/+])|(?<=\\[nrt]))[A-Za-z\d/+]{40}(?![\w/+=])")
_AWS_PAIR_DISTANCE = 300


class ProviderRules:
    def __init__(self, cache_folder: Path) -> None:
        self._cache_folder = cache_folder
        self._starting = threading.Lock()
        self._scanner: Scanner | None = None

    def start(self) -> "Scanner":
        with self._starting:
            if self._scanner is None:
                try:
                    import kingfisher_sdk

                    # Kingfisher writes its cache atomically, so processes that start together need no lock.
                    rules = kingfisher_sdk.Rules(cache_dir=self._cache_folder / "kingfisher")
                    # Without a detection policy it honours no inline comment.
                    self._scanner = kingfisher_sdk.Scanner(rules, base64=False)
                except (ImportError, OSError, RuntimeError, ValueError) as error:
                    raise SecretScanError(f"Kingfisher could not start: {error}") from error
            return self._scanner

    def hits(self, data: bytes, place: Place) -> Iterator[Hit]:
        yield from _aws_keys(data)
        for kind, pattern in _FURTHER_FORMATS.items():
            for match in pattern.finditer(data):
                if belief_in_token(kind, value := match[1].decode(), place):
                    yield Hit(kind, title_of(kind), value, *match.span(1))
        # The first line keeps Kingfisher from guessing at an encoding. It is given no path, as it skips some.
        text = b"\n" + data + b"\n"
        for trigger in _CONTEXTUAL_TRIGGERS:
            text = text.replace(trigger, b" " * len(trigger))
        for view in (text, _spaced_out(text)):
            try:
                findings = self.start().scan(view, timeout=TIMEOUT_SECONDS)
            except (OSError, RuntimeError, ValueError) as error:
                raise SecretScanError(f"Kingfisher could not finish its scan: {error}") from error
            for finding in findings:
                kind, value = _kind(finding.rule_id), finding.secret
                if not finding.visible or kind in CONTEXTUAL_RULES:
                    continue
                start, end = (finding.location[edge] - 1 for edge in ("start_offset", "end_offset"))
                if belief := belief_in_token(kind, value, place):
                    yield Hit(kind, title_of(kind), value, start, end, belief is Belief.CONFIDENT, "kingfisher")


def _spaced_out(text: bytes) -> bytes:
    """Of the same length, so that offsets hold."""
    for written, blank in _BREAKS:
        text = text.replace(written, blank)
    return text.translate(_SPACED_OUT)


def belief_in_token(kind: str, value: str, place: Place) -> Belief:
    if is_blanked(value) or (is_wordy(value) and "://" not in value):
        return Belief.HARMLESS
    if kind.startswith("jwt"):
        claims = base64_text("".join(value.split(".")[1:2]).encode())
        if b"John Doe" in claims or b'"1234567890"' in claims:
            return Belief.HARMLESS
        # Anyone can sign one, and tests and manuals often do.
        return Belief.POSSIBLE if place.is_test or place.is_manual else Belief.CONFIDENT
    return Belief.POSSIBLE if _PUBLIC_RULE.search(kind) else Belief.CONFIDENT


def title_of(kind: str) -> str:
    first, *rest = kind.split("-")
    return " ".join([_SPELLINGS.get(first, first.capitalize()), *(_SPELLINGS.get(word, word) for word in rest)])


def _kind(rule_id: str) -> str:
    """Most of Kingfisher's rules descend from gitleaks', and keep its ids."""
    name = re.sub(r"^betterleaks\.|^veles\.secrets/|\.\d+$", "", rule_id)
    return _GITLEAKS_IDS.get(name, name)


def _aws_keys(data: bytes) -> Iterator[Hit]:
    for key_id in _AWS_KEY_ID.finditer(data):
        if is_blanked(key_id[0].decode()) or len(set(key_id[0])) < 8:
            continue
        yield Hit("aws-access-token", "AWS access key", key_id[0].decode(), *key_id.span())
        for key in _AWS_SECRET_KEY.finditer(
            data, max(0, key_id.start() - _AWS_PAIR_DISTANCE), key_id.end() + _AWS_PAIR_DISTANCE
        ):
            value = key[0].decode()
            if value != value.lower() and not is_blanked(value) and not is_wordy(value):
                yield Hit("aws-secret-access-key", "AWS secret key", value, *key.span())
