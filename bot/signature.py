"""A webhook's signature, in GitHub's form, for those that prgate receives and those that it sends."""

import hashlib
import hmac


def signature(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
