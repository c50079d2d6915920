"""The clients that play against a server, and a game that needs none."""

from importlib import import_module
from typing import TYPE_CHECKING

from maifi_udp import core as _core  # noqa: F401 (it decides where the other modules load from)

if TYPE_CHECKING:
    from maifi_udp.in_process import Game
    from maifi_udp.protocol.messages import Action, GameInfo
    from maifi_udp.sdk.async_client import AsyncClient
    from maifi_udp.sdk.client import Client
    from maifi_udp.sdk.errors import MaifiError, NoReplyError, ServerError, SessionLostError

__version__ = "1.5.0"
__all__ = [
    "Action",
    "AsyncClient",
    "Client",
    "Game",
    "GameInfo",
    "MaifiError",
    "NoReplyError",
    "ServerError",
    "SessionLostError",
]

# Each name loads on first use, so that a bot's process starts quickly.
_HOMES = {
    "Action": "protocol.messages",
    "GameInfo": "protocol.messages",
    "Game": "in_process",
    "AsyncClient": "sdk.async_client",
    "Client": "sdk.client",
    "MaifiError": "sdk.errors",
    "NoReplyError": "sdk.errors",
    "ServerError": "sdk.errors",
    "SessionLostError": "sdk.errors",
}

if not TYPE_CHECKING:  # Type checkers would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
