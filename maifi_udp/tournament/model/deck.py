"""The boards of a tournament: drawn from its seed, or read from files."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from maifi_udp.boardfiles.making import no_guess_board
from maifi_udp.game.board import Board
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import Rules, resolve
from maifi_udp.luck.odds_board import LateOddsBoard, OddsBoard
from maifi_udp.text.seeds import series_seed
from maifi_udp.tournament.errors import DamagedFileError, SettingError
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage, stage_of


class StoredBoard(NamedTuple):
    #: The name of the file that it came from.
    name: str
    #: Rows, with newlines between them.
    minefield: str


class Deck(Struct, dict=True):
    stages: list[PlannedStage]
    #: The boards from files, by game.
    boards: dict[int, StoredBoard] = {}
    #: By name, the seed of each bot that does not play the tournament's.
    own_series: dict[str, str] = {}
    #: By game, how often it has been given a new board.
    redeals: dict[int, int] = {}

    def stage_of(self, game: int) -> PlannedStage:
        return stage_of(self.stages, game)

    def settings_of(self, game: int) -> StageSettings:
        return self.stage_of(game).settings

    def part(self, games: Iterable[int]) -> "Deck":
        """What another process needs to deal these games."""
        boards = {game: self.boards[game] for game in games if game in self.boards}
        return Deck(self.stages, boards, self.own_series, self.redeals)

    def boards_of(self, stage: PlannedStage) -> list[StoredBoard]:
        """The stage's boards. A stop rule may leave a lone stage more of them than it has games."""
        is_alone = self.stages == [stage]
        own = (game for game in sorted(self.boards) if is_alone or stage.block_of(game))
        return [self.boards[game] for game in own]

    def name_of(self, game: int) -> str | None:
        return self._stored(game).name if self.settings_of(game).from_files else None

    def title(self, game: int) -> str:
        where = ", ".join(filter(None, (self.stage_of(game).name, self.name_of(game))))
        return f"game {game} ({where})" if where else f"game {game}"

    def rules(self, game: int) -> Rules:
        """All that can be known before the deal. A board from a file has its mines too."""
        if not (stage := self.stage_of(game)).settings.from_files:
            return self._drawn_rules[stage.id]
        try:
            return resolve(minefield=self._stored(game).minefield.split("\n"))
        except RulesError:
            raise DamagedFileError(f"the board of game {game} is damaged; restore a copy") from None

    def deal(self, bot: str, game: int, *, for_real: bool = False) -> Board:
        """With `for_real`, a mine ends the game whatever its stage scores."""
        settings = self.settings_of(game)
        seed = series_seed(self._series(bot), game)
        if game in self.redeals:
            seed += f"/again{self.redeals[game]}"
        if settings.no_guess:
            return Board(self._without_a_guess(game, seed), seed)
        if for_real or not settings.removes_luck:
            return Board(self.rules(game), seed)
        kind = LateOddsBoard if settings.is_scored_for_speed else OddsBoard
        return kind(self.rules(game), seed)

    def make_ahead(self, bot: str, games: Iterable[int]) -> None:
        """Find now the boards that take long to find, so that no deal has to."""
        for game in games:
            if self.settings_of(game).no_guess:
                self.deal(bot, game)

    def deals_alike(self, a: str, b: str, game: int) -> bool:
        return self.settings_of(game).from_files or self._series(a) == self._series(b)

    @cached_property
    def _drawn_rules(self) -> dict[int, Rules]:
        return {stage.id: stage.settings.rules() for stage in self.stages}

    def _without_a_guess(self, game: int, seed: str) -> Rules:
        try:
            return resolve(minefield=no_guess_board(self.rules(game), seed))
        except RulesError as error:
            raise SettingError(str(error), setting="no_guess") from None

    def _series(self, bot: str) -> str:
        settings = self.stages[0].settings
        seed = self.own_series.get(bot, settings.seed)
        return f"{seed}/{bot}" if settings.independent_boards else seed

    def _stored(self, game: int) -> StoredBoard:
        if game not in self.boards:
            raise DamagedFileError(f"the board of game {game} is missing; restore a copy")
        return self.boards[game]
