"""The boards of a tournament: drawn from its seed, or read from files."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from maifi_udp.game.board import Board
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import Rules, resolve
from maifi_udp.seeds import series_seed
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.terms import Terms


class StoredBoard(NamedTuple):
    #: That of the file that it came from.
    name: str
    #: Rows, with newlines between them.
    minefield: str


class Deck:
    def __init__(
        self, terms: Terms, board_of: Callable[[int], StoredBoard | None] = lambda game: None
    ) -> None:
        """`board_of` gives a game's board, in a tournament whose boards come from files."""
        self.terms = terms
        self._board_of = board_of
        self._drawn_rules = terms.rules()

    def part(self, games: Iterable[int]) -> dict[int, StoredBoard]:
        """What another process needs, beside the terms, to deal these games."""
        return {game: self._stored(game) for game in games} if self.terms.boards else {}

    def name_of(self, game: int) -> str | None:
        return self._stored(game).name if self.terms.boards else None

    def title(self, game: int) -> str:
        return f"game {game} ({self.name_of(game)})" if self.terms.boards else f"game {game}"

    def rules(self, game: int) -> Rules:
        if not self.terms.boards:
            return self._drawn_rules
        try:
            return resolve(minefield=self._stored(game).minefield.split("\n"))
        except RulesError:
            raise TournamentError(f"the board of game {game} is damaged; restore a copy") from None

    def deal(self, bot: str, game: int) -> Board:
        terms = self.terms
        series = f"{terms.seed}/{bot}" if terms.independent_boards else terms.seed
        return Board(self.rules(game), series_seed(series, game))

    def _stored(self, game: int) -> StoredBoard:
        if (board := self._board_of(game)) is None:
            raise TournamentError(f"the board of game {game} is missing; restore a copy")
        return board
