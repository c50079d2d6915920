"""Notes in which game, and after which move, a bot printed each part of its output."""

from collections.abc import Callable

from maifi_udp.tournament.model.output import Prints

MOST_BYTES_OF_A_GAME = 1 << 16
_CUT = b"\n(the rest of this game's output was not kept)\n"


class PrintKeeper:
    def __init__(self, on_game: Callable[[int, Prints], None]) -> None:
        self._on_game = on_game
        self._game = 0
        self._prints: Prints = []
        self._room = MOST_BYTES_OF_A_GAME

    def add(self, game: int, moves: int, text: bytes) -> None:
        """What comes between two games belongs to the end of the first."""
        if game != self._game:
            self.flush()
            self._game = game
        if self._room >= 0:
            kept = text if len(text) <= self._room else text[: self._room] + _CUT
            self._prints.append((moves, kept))
            self._room -= len(text)

    def flush(self) -> None:
        if self._prints and self._game:
            self._on_game(self._game, self._prints)
        self._prints = []
        self._room = MOST_BYTES_OF_A_GAME
