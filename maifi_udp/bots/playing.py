"""What a reference bot is, and the loop that plays one."""

from collections.abc import Callable
from typing import Protocol

from maifi_udp.protocol.messages import SAFE_BATCH, Action, GameInfo
from maifi_udp.sdk.errors import MaifiError
from maifi_udp.sdk.player import Player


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
        info = _reveal_all(client, moves, info)
        x, y = moves[0]
        if info.state == "inprogress" and info.layout[y][x] in " F":
            raise MaifiError("a reveal left its cell closed; run the server without --x-axis row")
        if on_board is not None:
            on_board(info)
    return info


def _reveal_all(client: Player[GameInfo], cells: list[tuple[int, int]], info: GameInfo) -> GameInfo:
    """In batches that cross any network. A cell that an earlier batch has opened is left out."""
    actions: list[Action] = []
    for x, y in cells:
        shown = info.layout[y][x]
        if shown == "F":  # A flag protects its cell, and whoever began the game may have left some.
            actions.append(Action("unflag", x, y))
        if shown in " F":
            actions.append(Action("reveal", x, y))
        if len(actions) >= SAFE_BATCH:
            info = client.batch(actions[:SAFE_BATCH])
            del actions[:SAFE_BATCH]
            if info.state != "inprogress":
                return info
    return client.batch(actions) if actions else info
