"""Boards that stand in for a contest's own, where a team gets to see them."""

from contextlib import suppress

from maifi_udp.boardfiles.making import drawn_board
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import FirstClick, resolve
from maifi_udp.text.seeds import random_seed
from maifi_udp.tournament.model.deck import StoredBoard


def drawn_like(board: StoredBoard) -> StoredBoard:
    """A random board of this one's size and mines, with an open start if this one has one."""
    rows = board.minefield.split("\n")
    size = len(rows[0]), len(rows), board.minefield.count("*")

    def drawn(start: FirstClick) -> StoredBoard:
        rules = resolve(width=size[0], height=size[1], mines=size[2], first_click=start)
        return StoredBoard(board.name, "\n".join(drawn_board(rules, random_seed())))

    with suppress(RulesError):  # A crowded board has no room for an opening.
        return drawn(FirstClick.OPENING if "o" in board.minefield else FirstClick.NONE)
    return drawn(FirstClick.SAFE)
