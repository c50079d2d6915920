"""MinesweeperAPI's games on a server. An ID is a session name, so MAIFI reaches the same game."""

from time import perf_counter

from maifi_udp.game.view import BoardView
from maifi_udp.protocol.errors import Refusal
from maifi_udp.protocol.messages import NewGame
from maifi_udp.server.http.minesweeper_api import Creation, random_id
from maifi_udp.service.server import GameService
from maifi_udp.text.seeds import series_seed


class ServedGames:
    def __init__(self, service: GameService) -> None:
        self._service = service

    def create(self, wanted: Creation, client: tuple[str]) -> str:
        name = next(name for name in iter(random_id, None) if not self._service.holds(name))
        # Each of these sessions has one game, so they share the series out between them.
        series = self._service.settings.series
        new_game = NewGame(
            width=wanted.width,
            height=wanted.height,
            mines=wanted.mine_count,
            first_click="safe",
            seed=None if series is None else series_seed(series, self._service.shared_games + 1),
            session=name,
        )
        self._service.shared_games += 1  # First, so that it is stored with the game.
        try:
            self._service.handle(new_game, client, perf_counter())
        except Refusal as refusal:
            self._service.shared_games -= 1
            raise Refusal(refusal.code, refusal.detail.replace("mines ", "mine_count ")) from None
        return name

    def has(self, game_id: str) -> bool:
        return self._service.has_a_board(game_id, perf_counter())

    def view(self, game_id: str) -> BoardView:
        return self._service.view(game_id)

    def open_cell(self, game_id: str, x: int, y: int, client: tuple[str]) -> str | None:
        return self._service.open_cell(game_id, x, y, client, perf_counter())

    def delete(self, game_id: str) -> None:
        self._service.close(game_id)
