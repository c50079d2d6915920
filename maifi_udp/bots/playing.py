"""What a reference bot is, and the loop that plays one."""

from collections.abc import Callable
from typing import Protocol

from maifi_udp.protocol.messages import Action, GameInfo
from maifi_udp.sdk.errors import MaifiError
from maifi_udp.sdk.player import Player

_ACTIONS_PER_DATAGRAM = 1500


class Bot(Protocol):
    """Plays one game, so make a new one for each, from its first board."""

    def __init__(self, info: GameInfo) -> None: ...

    def moves(self, info: GameInfo) -> list[tuple[int, int]]:
        """The (x, y) of one or more closed cells to reveal."""


def play_game(
    client: Player[GameInfo],
    bot_class: Callable[[GameInfo], Bot],
    info: GameInfo,
    on_board: Callable[[GameInfo], None] | None = None,
) -> GameInfo:
    """Play the board in `info` to its end, and return the last board."""
    bot = bot_class(info)
    while info.state == "inprogress":
        moves = bot.moves(info)
        # A flag protects its cell, and whoever began the game may have left some.
        actions = [Action("unflag", x, y) for x, y in moves if info.layout[y][x] == "F"]
        actions += [Action("reveal", x, y) for x, y in moves]
        for start in range(0, len(actions), _ACTIONS_PER_DATAGRAM):
            info = client.batch(actions[start : start + _ACTIONS_PER_DATAGRAM])
        x, y = moves[0]
        if info.state == "inprogress" and info.layout[y][x] in " F":
            raise MaifiError("a reveal left its cell closed; run the server without --x-axis row")
        if on_board is not None:
            on_board(info)
    return info
