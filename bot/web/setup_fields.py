"""Reads what a person types into the set-up form."""

import ipaddress
import re
from urllib.parse import urlsplit

_LOGIN = re.compile(r"[A-Za-z0-9][\w-]{0,38}", re.ASCII)


def read_organisation(text: str, github_url: str) -> str | None:
    """A login as people type or paste it. Raises ValueError with what to tell them."""
    login = text.removeprefix(github_url).strip("/").removeprefix("orgs/").removeprefix("@")
    if text and not _LOGIN.fullmatch(login):
        raise ValueError("Give the organisation's name as it is in its GitHub address, such as `acme`.")
    return login or None


def read_public_url(text: str, github_url: str) -> str | None:
    """Raises ValueError with what to tell them."""
    if not text:
        return None
    found = re.fullmatch(r"(https?://)?((?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(?:/webhook)?/?", text.lower(), re.ASCII)
    if not found:
        raise ValueError("Give an address with no path, such as `https://prgate.example.com`.")
    url = (found[1] or "https://") + found[2]
    if _is_local(url) and not _is_local(github_url):
        raise ValueError("GitHub cannot reach this address. Leave it empty, and prgate will poll instead.")
    return url


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
