"""Realistic secrets that open nothing. They are made at run time, so that the repository holds none.

The same seed always gives the same secret.
"""

import base64
import json
import random
import string
import textwrap
import zlib

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
BASE32 = string.ascii_uppercase + "234567"
HEX = "0123456789abcdef"


def characters(seed, length, alphabet=BASE62):
    return "".join(random.Random(f"{seed}/{length}/{alphabet}").choices(alphabet, k=length))


def github_token(seed=0):
    """Its last six characters are the checksum that GitHub documents."""
    body = characters(seed, 30)
    checksum = zlib.crc32(body.encode())
    return "ghp_" + body + "".join(BASE62[checksum // 62**place % 62] for place in reversed(range(6)))


def gitlab_token(seed=0):
    return "glpat-" + characters(seed, 20)


def slack_token(seed=0):
    team, bot = (characters(f"{seed}/{part}", 12, "123456789") for part in ("team", "bot"))
    return f"xoxb-{team}-{bot}-{characters(seed, 24)}"


def stripe_key(seed=0):
    return "sk_live_" + characters(f"{seed}/stripe", 24)


def google_key(seed=0):
    return "AIzaSy" + characters(seed, 33)


def sendgrid_key(seed=0):
    return f"SG.{characters(seed, 22)}.{characters(seed, 43)}"


def aws_key_pair(seed=0):
    """The access key id and its secret key."""
    return "AKIA" + characters(seed, 16, BASE32), characters(seed, 40, BASE62 + "+/")


def api_key(seed=0, length=32):
    """A key with no provider's prefix, which only its context gives away."""
    return characters(f"{seed}/api", length)


def hex_key(seed=0, length=32):
    return characters(seed, length, HEX)


def password(seed=0, length=16):
    """As a password manager makes it. It needs no quoting or escaping, even in a URL."""
    kinds = (string.ascii_uppercase, string.digits, string.ascii_lowercase, "!-_", string.digits)
    return characters(f"{seed}/password", length - len(kinds) - 1) + "".join(
        characters(f"{seed}/{place}", 1, kind) for place, kind in enumerate((*kinds, string.ascii_letters))
    )


def json_web_token(seed=0):
    claims = {"sub": characters(seed, 12), "role": "service", "iat": 1_700_000_000}
    parts = (b'{"alg":"HS256","typ":"JWT"}', json.dumps(claims).encode(), random.Random(seed).randbytes(32))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def private_key(seed=0, label="RSA PRIVATE KEY"):
    """A PEM block of the usual size and opening, whose numbers are noise."""
    opening = bytes.fromhex("308204a30201000282010100")
    body = base64.b64encode(opening + random.Random(seed).randbytes(1179)).decode()
    return "\n".join([f"-----BEGIN {label}-----", *textwrap.wrap(body, 64), f"-----END {label}-----", ""])
