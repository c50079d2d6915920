"""What is fixed for a results file, and who plays under it."""

from hashlib import sha256
from typing import Literal

from msgspec import Struct

from maifi_udp.game.board import Board
from maifi_udp.game.rules import Rules, resolve
from maifi_udp.seeds import series_seed

BUILTIN = "builtin:"


class Terms(Struct, frozen=True, kw_only=True):
    """Games are comparable only under equal terms. Each field is named after its flag."""

    seed: str
    width: int = 9
    height: int = 9
    mines: int = 10
    first_click: str = "safe"
    board: list[str] | None = None
    move_time: float = 5.0
    game_time: float = 60.0
    start_time: float = 30.0
    shard_games: int = 200
    independent_boards: bool = False

    @property
    def seed_hash(self) -> str:
        """Published before a contest, it shows afterwards that the seed was not changed."""
        return sha256(self.seed.encode()).hexdigest()

    def rules(self) -> Rules:
        return resolve(
            width=self.width,
            height=self.height,
            mines=self.mines,
            first_click=self.first_click,
            shape=self.board,
        )

    def deal(self, rules: Rules, bot: str, game: int) -> Board:
        series = f"{self.seed}/{bot}" if self.independent_boards else self.seed
        return Board(rules, series_seed(series, game))

    def describe_board(self) -> str:
        shape = " (shaped)" if self.board else ""
        size = f"{self.width}x{self.height}{shape}"
        return f"{size} with {self.mines} mines, first click {self.first_click}"


class Entrant(Struct, frozen=True, kw_only=True):
    name: str
    #: Split into words. Empty for a remote entrant.
    command: list[str] = []
    cwd: str | None = None
    env: dict[str, str] = {}
    x_axis: Literal["column", "row"] = "column"
    action_replies: bool = True
    #: A remote entrant's port, if the organiser chose one.
    port: int | None = None

    @property
    def is_remote(self) -> bool:
        return not self.command

    @property
    def builtin(self) -> str | None:
        is_builtin = len(self.command) == 1 and self.command[0].startswith(BUILTIN)
        return self.command[0].removeprefix(BUILTIN) if is_builtin else None
