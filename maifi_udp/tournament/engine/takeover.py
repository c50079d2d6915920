"""Leaves a remote seat to one copy of its bot: the last to join.

A copy that wakes from a pause has fallen behind in its ids. If it were told only that, it would
renumber and play on, and the two would spoil each other's games.
"""

from collections import deque

from msgspec.structs import replace

from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import GetGameInfo, MaifiRequest, NewGame
from maifi_udp.tournament.play.seat import Seat
from maifi_udp.transport.udp import Address

_CLIENTS_REMEMBERED = 16


class Takeover:
    """A client that only looks takes nothing over, and is never refused."""

    def __init__(self) -> None:
        self._player: Address | None = None
        self._last_request: MaifiRequest | None = None
        self._highest_id = -1
        self._players: deque[Address] = deque(maxlen=_CLIENTS_REMEMBERED)
        #: Another copy may begin a game between the look of such a client and its `NewGame`.
        self._saw_no_game: deque[Address] = deque(maxlen=_CLIENTS_REMEMBERED)

    def check(self, request: MaifiRequest, client: Address, seat: Seat) -> MaifiRequest:
        """The request to carry out. Raises `Refusal` if another client has taken its place."""
        if client == self._player or request.id is None:
            return request
        is_under_way = seat.board is not None and seat.board.under_way
        if type(request) is GetGameInfo:
            if client in self._saw_no_game:
                self._saw_no_game.remove(client)
            if not is_under_way:
                self._saw_no_game.append(client)
        elif client in self._players and request.id <= self._highest_id:
            self._refuse_unless_a_repeat(request)
        elif type(request) is NewGame and is_under_way and client in self._saw_no_game:
            return GetGameInfo(id=request.id)  # It does not mean to resign, so it plays on.
        return request

    def note(self, request: MaifiRequest, client: Address) -> None:
        """The request has been accepted."""
        if request.id is not None and type(request) is not GetGameInfo:
            self._highest_id = max(self._highest_id, request.id)
            if client != self._player and client not in self._players:
                self._players.append(client)
            self._player = client
            self._last_request = request

    def _refuse_unless_a_repeat(self, request: MaifiRequest) -> None:
        """A repeat may come from another address, if the network has changed the player's."""
        last = self._last_request
        if last is None or replace(request, cookie=None) != replace(last, cookie=None):
            detail = "another copy of this bot has taken over its seat; run only one at a time"
            raise Refusal(Code.TAKEN_OVER, detail)
