"""Which addresses may be fetched. Nothing here touches the network."""

import os
import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pathfinder.documents.errors import Forbidden

ALLOW_VARIABLE = "PATHFINDER_ALLOW_HOSTS"

_NAT64 = ip_network("64:ff9b::/96")
# Not the public internet, though some versions of Python count them as global.
_SPECIAL = [
    ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "64:ff9b:1::/48")
]
# VPNs such as Clash and Surge answer every name with an address of these, and connect by the name.
_PLACEHOLDERS = [ip_network("198.18.0.0/15"), ip_network("fdfe:dcba:9876::/64")]
_PRIVATE_NAME = re.compile(
    r"[^.]*|.*\.(?:localhost|local|localdomain|internal|intranet|lan|corp|home|home\.arpa)"
)

Address = IPv4Address | IPv6Address


def is_public(address: Address) -> bool:
    """Tell whether an IP address is on the public internet, looking inside one that wraps an IPv4 address."""
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address.is_site_local or address.teredo:
            return False
    special = address.is_multicast or address.is_reserved or any(address in each for each in _SPECIAL)
    return address.is_global and not special


def is_placeholder(address: Address) -> bool:
    """Tell whether an IP address is of the kind that some VPNs hand out in the place of the real one."""
    return any(address in network for network in _PLACEHOLDERS)


def is_private_name(host: str) -> bool:
    """Tell whether a host name is one that only a local network would know, such as `wiki.corp`."""
    return bool(_PRIVATE_NAME.fullmatch(host))


def parse_ip(host: str) -> Address | None:
    """Parse a host as an IP address in any spelling that resolvers accept, such as 0x7f.1, or return None."""
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        try:
            return IPv4Address(socket.inet_aton(host.rstrip(".")))
        except (OSError, ValueError):
            return None


def allowed_hosts() -> frozenset[str]:
    """Return the private hosts that the user allows to be fetched, each as `host` or `host:port`."""
    return frozenset(os.environ.get(ALLOW_VARIABLE, "").lower().replace(",", " ").split())


def check(host: str, port: int, resolved: list[Address], allowed: frozenset[str]) -> None:
    """Refuse a host that is private by its spelling or by any address that it resolved to."""
    name = host.lower().rstrip(".")
    if allowed & {name, f"{name}:{port}", f"[{name}]", f"[{name}]:{port}"}:
        return
    literal_ip = parse_ip(name)
    public = is_public(literal_ip) if literal_ip else not is_private_name(name)
    if not (public and all(map(is_public, resolved))):
        raise Forbidden(
            f"{host} is a private, loopback or link-local address, so it was not fetched. "
            f"If it is yours and you want it read, set {ALLOW_VARIABLE}={name}."
        )
