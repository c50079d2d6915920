"""One entrant of a match. It holds back the reply to `NewGame` until the round is dealt.

Every reply is sent from here, since the entrant's next turn begins as that reply leaves.
"""

from collections import deque
from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import Any

from msgspec import Struct

from maifi_udp.protocol.codec import encode
from maifi_udp.protocol.messages import GetGameInfo, MaifiRequest, NewGame, Wait
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.remote_seat import RemoteSeat
from maifi_udp.tournament.engine.takeover import Takeover
from maifi_udp.tournament.match.lobby import Lobby
from maifi_udp.tournament.model.entrants import Player
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.transport.udp import Address

#: Clients of release 1.5 give up after 10 s, and do not know `Wait`. So a shorter wait is silent.
SILENT_SECONDS = 8.0
_SECONDS_BETWEEN_WAITS = 0.5
#: A client repeats its request about once a second. One that has stopped for so long is gone.
_SECONDS_UNTIL_GONE = 5.0
_ROUND_TRIPS_KEPT = 5


class _Held(Struct):
    """A `NewGame` that awaits its board, and the way back to its sender."""

    request: NewGame
    client: Address
    pump: Any
    arrival: Any
    heard_at: float
    #: When it is next told to wait.
    wait_at: float
    was_repeated: bool = False
    #: When it was told to wait, until it has answered that.
    told_at: float | None = None

    def answer(self, reply: bytes) -> None:
        self.pump.send_back(reply, self.client, self.arrival)


class Entrant:
    def __init__(
        self, ledger: Ledger, player: Player, lobby: Lobby, on_change: Callable[[], None]
    ) -> None:
        """`on_change` is called when it becomes ready, and when its game ends."""
        self.name = player.name
        #: Its game of this round, once that has ended.
        self.record: GameRecord | None = None
        #: Its last game ran out of time, and nothing has come from it since.
        self.is_silent = False
        # As the clock's stamps: when the request in hand came, and when the last reply left.
        self.arrived_at = self.sending_at = 0.0
        self._ledger = ledger
        self._player = player
        self._lobby = lobby
        self._on_change = on_change
        self.is_dismissed = False
        self.takeover = Takeover()
        self._held: _Held | None = None
        #: The last deal and its reply, for as long as that may have been lost.
        self._deal: tuple[_Held, bytes] | None = None
        self._round_trips: deque[float] = deque(maxlen=_ROUND_TRIPS_KEPT)
        self._looked_at: float | None = None
        settings = ledger.contest.settings
        self._clocks = {
            name: getattr(settings, name) for name in ("move_time", "game_time", "min_turn")
        }
        # A bot that we start has them in its environment, and may know only MAIFI's own fields.
        self._is_remote = ledger.contest.bots[self.name].is_remote
        self._tail = b"," + encode(self._clocks)[1:] if self._is_remote else b"}"
        self._sit_down()

    @property
    def sent_at(self) -> float:
        return self.sending_at

    @property
    def is_playing(self) -> bool:
        return self.seat.board is not None

    @property
    def is_overdue(self) -> bool:
        return self.is_playing and self.seat.is_overdue(self._clock.tick())

    @property
    def round_trip(self) -> float | None:
        """In seconds, as measured outside its games. It is only shown, and never given back."""
        return median(self._round_trips) if self._round_trips else None

    def take_a_new_seat(self) -> None:
        """Each launch of a bot gets one, since it may count its ids from the start again."""
        self.seat.score_games()
        self._sit_down()

    def _sit_down(self) -> None:
        self._clock = BotClock(min_turn=self._clocks["min_turn"], gives_time_back=False)
        self._clock.stamps = self
        self._remote = RemoteSeat(self._ledger, self._player, self._clock, deque(), self._on_record)
        self.seat = self._remote.seat

    def note_round_trip(self, seconds: float) -> None:
        self._round_trips.append(seconds)

    def handle(self, request: MaifiRequest, client: Address, pump: Any) -> None:
        """The request must be the pump's datagram in hand. It may raise `Refusal`."""
        self._deal = None
        if type(request) is NewGame:
            self._on_new_game(request, client, pump)
        elif type(request) is GetGameInfo:
            self._on_look(request, client, pump)
        else:
            if self.seat.board is None:
                self._note_that_it_spoke()
            self._send(self._carry_out(request, client, pump.arrived_at), client, pump)
            if self._held is not None and not self.seat.is_new(self._held.request):
                self.leave()  # It has gone on to later ids, so it no longer awaits that reply.

    # A round.

    def prepare_the_deal(self, game: int) -> None:
        """Put the board on its seat. The clock starts only with `send_the_deal`."""
        held = self._held
        assert held is not None
        self._held = self.record = None
        self.seat.games.append(game)
        reply = self._carry_out(held.request, held.client, perf_counter())
        assert reply is not None
        self._deal = held, self._with_clocks(reply)

    def send_the_deal(self) -> None:
        assert self._deal is not None
        held, reply = self._deal
        held.answer(reply)
        self.sending_at = held.pump.sending_at

    def repeat_the_deal(self) -> None:
        """A lost deal would cost a whole retry. Only a client with ids can tell a copy apart."""
        if self._is_remote and self._deal is not None and self._deal[0].request.id is not None:
            self._deal[0].answer(self._deal[1])

    def keep(self, record: GameRecord) -> None:
        self._remote.keep(record)

    def abandon(self, outcome: Outcome, **cause: Any) -> None:
        self.seat.abandon(outcome, self._clock.tick(), **cause)

    def leave(self) -> None:
        """Whoever asked for a board is gone."""
        self._held = self._deal = None
        self._lobby.ready.discard(self.name)

    def dismiss(self) -> None:
        """Answer this entrant's `NewGame` with no game from now on, since it has no round left."""
        self.is_dismissed = True
        self._lobby.give_up_on(self.name)
        if held := self._held:
            self._held = None
            held.answer(self._with_clocks(self.seat.handle(held.request, held.client, 0.0)))

    def tick(self, now: float) -> None:
        """Call it a few times a second, once all that has arrived has been handled."""
        if self.is_playing:
            self.seat.judge_silence(self._clock.tick())
            self.is_silent = not self.is_playing
        elif (held := self._held) and held.request.id is not None:
            if held.was_repeated and now - held.heard_at > _SECONDS_UNTIL_GONE:
                self.leave()
            elif now >= held.wait_at and held.told_at is None:
                held.answer(encode(Wait(id=held.request.id, **self._clocks)))
                held.told_at = held.pump.sending_at
                held.wait_at = now + _SECONDS_BETWEEN_WAITS

    # Requests.

    def _on_new_game(self, request: NewGame, client: Address, pump: Any) -> None:
        self.is_silent = False
        seat = self.seat
        is_untouched = seat.board is not None and not seat.board.under_way
        if self.is_dismissed or is_untouched or not seat.is_new(request):
            reply = self._carry_out(request, client, pump.arrived_at)
            self._send(reply and self._with_clocks(reply), client, pump)
            return
        if seat.board is not None:
            self._count_the_turn(pump.arrived_at)
            seat.judge_request()
            seat.resign()
        self._hold(request, client, pump)

    def _hold(self, request: NewGame, client: Address, pump: Any) -> None:
        now = pump.arrived_at
        held = self._held
        if held and held.client == client and (request.id or 0) < (held.request.id or 0):
            return  # The network has kept a copy of an older one.
        if held and request.id is not None and request.id == held.request.id:
            if held.told_at is not None and now > held.told_at:  # A client answers `Wait` at once.
                self.note_round_trip(now - held.told_at)
                held.told_at = None
            held.client = client
            held.arrival = pump.arrival()
            held.heard_at = now
            held.was_repeated = True
            return
        request.after = None  # Nothing may refuse it when the round is dealt.
        self._held = _Held(request, client, pump, pump.arrival(), now, now + SILENT_SECONDS)
        self._lobby.arrive(self.name, now)
        self._on_change()

    def _on_look(self, request: GetGameInfo, client: Address, pump: Any) -> None:
        """Between games it changes nothing, so that it can measure the round trip at any time."""
        if self.seat.board is not None:
            reply = self._carry_out(request, client, pump.arrived_at)
        else:
            if self._looked_at is not None:
                self.note_round_trip(max(0.0, pump.arrived_at - self._looked_at))
            reply = self.seat.look(request.id)
        self._send(reply and self._with_clocks(reply), client, pump)
        self._looked_at = None if self.seat.board else self.sending_at

    def _note_that_it_spoke(self) -> None:
        self.is_silent = False
        if not self.is_dismissed:
            self._lobby.expect(self.name)

    def _carry_out(self, request: MaifiRequest, client: Address, arrived_at: float) -> bytes | None:
        return self.seat.handler(request, client, self._count_the_turn(arrived_at))

    def _count_the_turn(self, arrived_at: float) -> float:
        # A wait behind its own earlier requests is its own doing, so that counts too.
        self.arrived_at = max(arrived_at, self.sending_at)
        return self._clock.at_request()

    def _send(self, reply: bytes | None, client: Address, pump: Any) -> None:
        if reply is not None:
            pump.sendto(reply, client)
            self.sending_at = pump.sending_at

    def _with_clocks(self, game_info: bytes) -> bytes:
        return game_info[:-1] + self._tail

    def _on_record(self, record: GameRecord) -> None:
        self.record = record
        self._on_change()
