"""Which IP addresses are trusted, and whose quota the others use."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network

# NAT and containers make strangers look private, so private ranges earn no trust.
LOOPBACK: tuple[Network, ...] = (ip_network("127.0.0.0/8"), ip_network("::1"))

_IPV4_MAPPED = IPv6Network("::ffff:0:0/96")


def parse_network(text: str) -> Network:
    """Read a CIDR block or a single address, or raise `ValueError`."""
    network = ip_network(text, strict=False)
    if isinstance(network, IPv6Network) and network.subnet_of(_IPV4_MAPPED):
        return IPv4Network((network.network_address.ipv4_mapped, network.prefixlen - 96))
    return network


def parse_host(host: str) -> IPv4Address | IPv6Address:
    address = ip_address(host.partition("%")[0])
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


class Trust:
    def __init__(self, networks: Sequence[Network] = LOOPBACK) -> None:
        self.networks = tuple(networks)
        #: The address or network whose quota a host uses; None if the host is trusted.
        self.untrusted_source = lru_cache(maxsize=4096)(self._classify)

    def _classify(self, host: str) -> str | None:
        address = parse_host(host)
        if any(address in network for network in self.networks):
            return None
        # One IPv6 subscriber can send from a whole /64 (RFC 4291, section 2.5.4).
        if address.version == 6:
            return address.packed[:8].hex()
        return str(address) if ":" in host else host  # A session holds that string already.
