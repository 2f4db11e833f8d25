"""Which addresses a set-up may reach. Pure: the proxy supplies the facts."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

_CARRY_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))
_GLOBAL_IPV6 = IPv6Network("2000::/3")
# Tunnels to any IPv4 address, ranges that older Pythons take for public, and a cloud's service for its own machines.
_NOT_PUBLIC = tuple(map(ip_network, ("2002::/16", "2001::/23", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16")))


@dataclass(frozen=True)
class _Entry:
    target: str | IPv4Network | IPv6Network
    port: int | None = None


@dataclass(frozen=True)
class AllowList:
    entries: tuple[_Entry, ...] = ()

    @classmethod
    def of(cls, texts: Iterable[str]) -> "AllowList":
        return cls(tuple(_entry(text.strip()) for text in texts if text.strip()))

    def names(self, host: str, port: int) -> bool:
        return any(entry.target == host.lower().rstrip(".") and entry.port in (None, port) for entry in self.entries)

    def permits(self, host: str, address: Address, port: int, *, own: bool) -> bool:
        """Whether to connect to `address`, which `host` resolved to. `own` says that it is one of this machine's."""
        address = _unwrapped(address)
        listed = [
            entry.target
            for entry in self.entries
            if not isinstance(entry.target, str) and address in entry.target and entry.port in (None, port)
        ]
        if self.names(host, port) or any(network.num_addresses == 1 for network in listed):
            return True
        # Whoever lists a range means its other machines, not this one's database or the cloud's metadata service.
        if own or address.is_loopback or address.is_link_local or address.is_unspecified:
            return False
        return bool(listed) or _is_public(address)


def _entry(text: str) -> _Entry:
    with suppress(ValueError):
        return _Entry(ip_network(text, strict=False))
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = parts.hostname, parts.port
        if host and ("://" in text or not parts.path) and not any(sign in host for sign in "* ,"):
            with suppress(ValueError):
                return _Entry(ip_network(host), port)
            return _Entry(host.rstrip("."), port)
    raise ValueError(f"The allowed host `{text}` is no name, address or range. Write it like `mirror.internal:8443`.")


def _unwrapped(address: Address) -> Address:
    return IPv4Address(address.packed[-4:]) if any(address in network for network in _CARRY_IPV4) else address


def _is_public(address: Address) -> bool:
    if address.is_multicast or any(address in network for network in _NOT_PUBLIC):
        return False
    return address.is_global and (address.version == 4 or address in _GLOBAL_IPV6)
