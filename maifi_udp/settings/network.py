from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from maifi_udp.settings import Flag
from maifi_udp.transport.trust import LOOPBACK, Trust, parse_network

Networks = Annotated[
    Annotated[list[str], Meta(description="a list of CIDR strings")] | None,
    Flag("Addresses that need no cookie, in place of loopback. Repeatable.", "Network", "CIDR"),
]


@dataclass(frozen=True, kw_only=True)
class TrustSettings:
    trust: Networks = None


def trust_in(networks: list[str] | None) -> Trust:
    """Raises `ValueError`, with a message for the user."""
    try:
        return Trust(list(map(parse_network, networks)) if networks else LOOPBACK)
    except ValueError as error:
        raise ValueError(f"{error}; give one like 192.168.1.0/24") from None
