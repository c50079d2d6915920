"""The boards of a tournament: drawn from its seed, or read from files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from maifi_udp.game.board import Board
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import Rules, resolve
from maifi_udp.seeds import series_seed
from maifi_udp.tournament.errors import DamagedFileError
from maifi_udp.tournament.model.stages import Stage
from maifi_udp.tournament.model.terms import Terms


class StoredBoard(NamedTuple):
    #: That of the file that it came from.
    name: str
    #: Rows, with newlines between them.
    minefield: str


class Deck:
    def __init__(
        self,
        stages: Sequence[Stage],
        board_of: Callable[[int], StoredBoard | None] = lambda game: None,
        own_series: Mapping[str, str] | None = None,
    ) -> None:
        """`board_of` gives a game's board, in a stage whose boards come from files.

        `own_series` has, by name, the seed of each bot that does not play the tournament's.
        """
        self._stages = stages
        self._board_of = board_of
        self._own_series = own_series or {}
        self._drawn_rules = {stage.id: stage.terms.rules() for stage in stages}

    def stage_of(self, game: int) -> Stage:
        *others, last = self._stages
        return next((stage for stage in others if stage.block_of(game)), last) if others else last

    def terms_of(self, game: int) -> Terms:
        return self.stage_of(game).terms

    def part(self, games: Iterable[int]) -> "DeckPart":
        boards = {game: self._stored(game) for game in games if self.terms_of(game).boards}
        return DeckPart(list(self._stages), boards, dict(self._own_series))

    def name_of(self, game: int) -> str | None:
        return self._stored(game).name if self.terms_of(game).boards else None

    def title(self, game: int) -> str:
        where = ", ".join(filter(None, (self.stage_of(game).name, self.name_of(game))))
        return f"game {game} ({where})" if where else f"game {game}"

    def rules(self, game: int) -> Rules:
        if not (stage := self.stage_of(game)).terms.boards:
            return self._drawn_rules[stage.id]
        try:
            return resolve(minefield=self._stored(game).minefield.split("\n"))
        except RulesError:
            raise DamagedFileError(f"the board of game {game} is damaged; restore a copy") from None

    def deal(self, bot: str, game: int) -> Board:
        return Board(self.rules(game), series_seed(self._series(bot), game))

    def deals_alike(self, a: str, b: str, game: int) -> bool:
        return self.terms_of(game).boards or self._series(a) == self._series(b)

    def _series(self, bot: str) -> str:
        terms = self._stages[0].terms
        seed = self._own_series.get(bot, terms.seed)
        return f"{seed}/{bot}" if terms.independent_boards else seed

    def _stored(self, game: int) -> StoredBoard:
        if (board := self._board_of(game)) is None:
            raise DamagedFileError(f"the board of game {game} is missing; restore a copy")
        return board


class DeckPart(Struct, frozen=True):
    """What another process needs to deal some of the games."""

    stages: list[Stage]
    boards: dict[int, StoredBoard]
    own_series: dict[str, str]

    def deck(self) -> Deck:
        return Deck(self.stages, self.boards.get, self.own_series)
