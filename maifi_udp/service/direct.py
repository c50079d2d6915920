"""A session whose player is in this process, so that nothing is encoded."""

from typing import Any

from maifi_udp.core import twin
from maifi_udp.game import showing
from maifi_udp.game.board import Board, State
from maifi_udp.protocol.messages import GameInfo, MaifiRequest
from maifi_udp.service.server import GameService, Settings
from maifi_udp.service.session import Memory

_layout_of = twin(showing.layout_of)
_STATE_NAMES: dict[str, Any] = {state: state.value for state in State}


class DirectSession:
    """It deals as `serve` does with no flags. Its clock stands still, so it never expires."""

    __slots__ = ("_session",)

    def __init__(self) -> None:
        service = GameService(Settings(), lambda host: None)
        self._session = service.table.draft(service.dealer, "", "", None, 0.0)

    def __reduce__(self) -> tuple[object, ...]:
        return DirectSession, (), (self._session.memory(), self.board)

    def __setstate__(self, state: tuple[Memory, Board | None]) -> None:
        self._session.recall(*state)

    @property
    def board(self) -> Board | None:
        return self._session.board

    def handle(self, request: MaifiRequest) -> GameInfo:
        """Takes a request with no id. Raises `Refusal`."""
        session = self._session
        session.carry_out(request, 0.0)
        board = session.board
        assert board is not None  # Its dealer never runs out.
        width, height = board.outline.width, board.outline.height
        layout, state = _layout_of(board.visible, width, height), _STATE_NAMES[board.state]
        return GameInfo(state, height, width, board.rules.mines, layout, session.game)
