from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from maifi_udp.settings import Flag


@dataclass(frozen=True, kw_only=True)
class TrustSettings:
    trust: Annotated[
        Annotated[list[str], Meta(description="a list of CIDR strings")] | None,
        Flag("Addresses that need no cookie, in place of loopback. Repeatable.", "Network", "CIDR"),
    ] = None
