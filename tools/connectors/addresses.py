"""Which addresses a connection may have, and which a name may resolve to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2
from django.utils.translation import gettext as _

_NAT64 = ip_network("64:ff9b::/96")
# Clouds hand out the machine's own credentials on link-local addresses, and on these.
_METADATA = {
    *map(ip_address, ("fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16"))
}


def is_reachable(address: str) -> bool:
    """Private and loopback addresses are, since a company's own services have them."""
    found: IPv4Address | IPv6Address = ip_address(address)
    if isinstance(found, IPv6Address):
        inner = IPv4Address(int(found) & 0xFFFFFFFF) if found in _NAT64 else None
        found = found.ipv4_mapped or found.sixtofour or inner or found
    special = found.is_link_local or found.is_multicast or found.is_reserved or found in _METADATA
    return found.is_loopback or not (special or found.is_unspecified)


def address_problem(text: str) -> str:
    """Why this cannot be a connection's address, or nothing."""
    try:
        url = httpx2.URL(text)
        host = url.host
    except (httpx2.InvalidURL, ValueError):
        host = ""
    if not host or url.scheme not in ("http", "https") or not 0 < (url.port or 1) < 2**16:
        return _("Give an address that starts with https:// or http://.")
    if url.userinfo or {*"?#"} & {*text}:
        return _("Leave out the user name, query and fragment. Credentials have their own fields.")
    if "%" in host or {*"{} "} & {*text}:
        return _("The address still has a space or a {placeholder} in it.")
    try:
        reachable = is_reachable(host)
    except ValueError:  # A name, which is checked each time that it is resolved.
        reachable = True
    return "" if reachable else _("Link-local, multicast and metadata addresses are refused.")


def origin_of(text: str) -> tuple[str, str, int | None]:
    url = httpx2.URL(text)
    return url.scheme, url.host, url.port
