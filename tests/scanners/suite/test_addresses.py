from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scanners.suite.addresses import AllowList


def permits(address, *listed, host="mirror.example", port=443, own=False):
    return AllowList.of(listed).permits(host, ip_address(address), port, own=own)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:220:1::1", "::ffff:93.184.215.14"])
def test_a_public_address_is_permitted_unless_it_is_the_hosts_own(address):
    assert permits(address)
    assert not permits(address, own=True)


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "127.0.0.2",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "198.18.0.1",
        "192.0.0.192",
        "224.0.0.1",
        "255.255.255.255",
        "168.63.129.16",
        "::",
        "::1",
        "fe80::1",
        "fd00::1",
        "fec0::1",
        "ff0e::1",
        "::127.0.0.1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "64:ff9b:1::1",
        "2002:7f00:1::1",
        "2001:0:1::1",
    ],
)
def test_any_other_address_is_refused(address):
    assert not permits(address)


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_inside_an_ipv6_one_is_judged_as_itself(address):
    for prefix in ("::ffff:", "64:ff9b::"):
        assert permits(IPv6Address(f"{prefix}{address}")) == permits(address)


@pytest.mark.parametrize(
    "entry", ["10.1.2.3", "10.1.2.3:443", "10.0.0.0/8", " Mirror.Example. ", "https://mirror.example/simple"]
)
def test_the_operator_can_list_a_private_address(entry):
    assert permits("10.1.2.3", entry)


@pytest.mark.parametrize("entry", ["10.1.2.4", "10.1.2.3:80", "mirror.example:80", "example", "11.0.0.0/8"])
def test_an_entry_permits_only_what_it_names(entry):
    assert not permits("10.1.2.3", entry)


def test_a_range_never_opens_the_host_itself_but_its_own_entry_does():
    assert not permits("10.1.2.3", "10.0.0.0/8", own=True)
    assert not permits("169.254.1.1", "0.0.0.0/0")
    assert permits("::1", "[::1]:443", own=True)


@pytest.mark.parametrize("entry", ["*.example", "10.0.0.0/99", "mirror:port", "a, b"])
def test_a_malformed_entry_is_named(entry):
    with pytest.raises(ValueError, match="no name, address or range"):
        AllowList.of([entry])
