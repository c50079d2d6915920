from typing import Annotated

from msgspec import Meta, Struct

from maifi_udp.settings import Flag


class TrustSettings(Struct, frozen=True, kw_only=True):
    trust: Annotated[
        Annotated[list[str], Meta(description="a list of CIDR strings")] | None,
        Flag("Addresses that need no cookie, in place of loopback. Repeatable.", "Network", "CIDR"),
    ] = None
