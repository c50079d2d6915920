from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from maifi_udp.settings import Flag
from maifi_udp.transport.trust import LOOPBACK, Trust, parse_network


@dataclass(frozen=True, kw_only=True)
class TrustSettings:
    trust: Annotated[
        Annotated[list[str], Meta(description="a list of CIDR strings")] | None,
        Flag("Addresses that need no cookie, in place of loopback. Repeatable.", "Network", "CIDR"),
    ] = None

    def trusted(self) -> Trust:
        """Raises `ValueError`, with a message for the user."""
        try:
            return Trust(list(map(parse_network, self.trust)) if self.trust else LOOPBACK)
        except ValueError as error:
            raise ValueError(f"--trust: {error}; give one like 192.168.1.0/24") from None
