"""The calls by which a game is played, whatever carries their requests."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from maifi_udp.protocol.messages import (
    Action,
    ActionField,
    ActionFieldBatch,
    GetGameInfo,
    MaifiRequest,
    NewGame,
)

#: A `GameInfo`, or something to await for one.
Answer = TypeVar("Answer")


class Player(Generic[Answer]):
    def new_game(
        self,
        preset: str | None = None,
        *,
        width: int | None = None,
        height: int | None = None,
        mines: int | None = None,
        first_click: str | None = None,
        seed: str | int | None = None,
        shape: Sequence[str] | None = None,
        minefield: Sequence[str] | None = None,
    ) -> Answer:
        """Deal a board. What is left out takes the server's settings.

        In a tournament the arguments are ignored, and the state is `none` after the last game.
        """
        return self.request(
            NewGame(
                preset=preset,
                width=width,
                height=height,
                mines=mines,
                first_click=first_click,
                seed=seed,
                shape=rows_of(shape),
                minefield=rows_of(minefield),
            )
        )

    def game_info(self) -> Answer:
        """Ask for the board, with `GetGameInfo`."""
        return self.request(GetGameInfo())

    def reveal(self, x: int, y: int) -> Answer:
        """Open the cell in column `x` of row `y`."""
        return self.request(ActionField("reveal", x, y))

    def flag(self, x: int, y: int) -> Answer:
        """Put a flag on a closed cell."""
        return self.request(ActionField("flag", x, y))

    def unflag(self, x: int, y: int) -> Answer:
        """Take a flag off."""
        return self.request(ActionField("unflag", x, y))

    def batch(self, actions: Iterable[Action]) -> Answer:
        """Run actions in order, until the game ends. Up to 1,700 always fit one datagram."""
        return self.request(ActionFieldBatch(list(actions)))

    def request(self, request: MaifiRequest) -> Answer:
        """Have a request carried out exactly once, or raise a `MaifiError`."""
        raise NotImplementedError


def rows_of(grid: Sequence[str] | None) -> list[str] | None:
    """A single string is a drawing of the whole grid, and not a row for each character."""
    return grid.split() if isinstance(grid, str) else None if grid is None else list(grid)
