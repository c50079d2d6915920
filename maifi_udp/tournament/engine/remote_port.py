"""The port of one remote entrant in a tournament, at which it plays at its own pace."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hmac import compare_digest
from math import inf
from time import perf_counter

from maifi_udp.protocol.messages import MaifiRequest
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.remote_seat import RemoteSeat, invite, no_secret
from maifi_udp.tournament.engine.takeover import Takeover
from maifi_udp.tournament.errors import MachineError, TournamentError
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import Link, RemoteEntrant
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.play.clock import TICK_SECONDS, BotClock
from maifi_udp.tournament.play.links import open_link
from maifi_udp.transport.bind import TCP, UDP, BindError, bind, url
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.trust import Trust
from maifi_udp.transport.udp import Address

# After the last game, long enough for a client to repeat a request whose reply was lost.
_QUIET_SECONDS = 2.5
_MOST_SECONDS_AFTER_LAST_GAME = 15.0


class RemotePort:
    def __init__(
        self,
        ledger: Ledger,
        save: Callable[[], None],
        entrant: RemoteEntrant,
        host: str,
        trust: Trust,
        clocks: list[BotClock],
    ) -> None:
        """Take the entrant's port: the one that it had before, if any. `save` reaches the disk.

        `clocks` are those of all the remote seats, which share this thread.
        """
        self.name = entrant.name
        self._ledger = ledger
        self._save = save
        self._entrant = entrant
        self._trust = trust
        self._clocks = clocks
        self._takeover = Takeover()
        self._heard_at: float | None = None
        self._failure: Exception | None = None
        self._is_http = entrant.link is Link.HTTP
        try:
            kinds = [TCP if self._is_http else UDP]
            self._sockets = bind(host, entrant.port or self._entry.port or 0, kinds)
        except BindError as error:
            raise MachineError(f"remote entrant {self.name!r}: {error}") from None
        port = self._sockets[0].getsockname()[1]
        self.address = url(entrant.link, host, port)
        self.secret = invite(ledger, self.name, port)
        ledger.present.add(self.name)

    @property
    def _entry(self) -> Entry:
        return self._ledger.contest.bots[self.name]

    def close(self) -> None:
        for sock in self._sockets:
            sock.close()

    async def run(self, deadline: float | None) -> None:
        """Serve it up to its last game, which may come nearer, or for `deadline` seconds."""
        self._clock = clock = BotClock()  # It stands still while the runner does.
        self._clocks.append(clock)
        now = started = clock.tick()
        self._remote = self._take_seat()
        self._seat = seat = self._remote.seat
        handle = self._handle if self._is_http else self._handle_datagram
        async with open_link(
            self._sockets,
            seat,
            handle,
            clock,
            Traffic(),
            trust=self._trust,
            admit=self._admit,
        ):
            while seat.games and now - started < (deadline or inf):
                now = await self._tick()
            if seat.games:
                seat.abandon(Outcome.FORFEIT, now, "the deadline passed")
            if seat.games:
                fault = Fault(FaultKind.DEADLINE, "the deadline passed")
                self._ledger.withdraw_from_all(self.name, fault, is_provisional=False)
                seat.close()
            give_up_at = now + _MOST_SECONDS_AFTER_LAST_GAME
            while self._heard_at is not None and now < min(
                self._heard_at + _QUIET_SECONDS, give_up_at
            ):
                now = await self._tick()

    def _take_seat(self) -> RemoteSeat:
        ledger = self._ledger
        dealt = self._entry.dealt
        games = deque(
            game for block in ledger.contest.blocks for game in ledger.missing(self.name, block)
        )
        while games and games[0] <= dealt:
            note = "the runner stopped during this game, and a board is never shown twice"
            ledger.add(self.name, GameRecord(games.popleft(), Outcome.FORFEIT, note=note))
        return RemoteSeat(ledger, self._entrant, self._clock, games, self._record, self._note_deal)

    async def _tick(self) -> float:
        await asyncio.sleep(TICK_SECONDS)
        if self._failure is not None:
            raise self._failure
        now = self._clock.tick()
        self._seat.judge_silence(now)
        self._drop_what_is_not_needed()
        return now

    def _drop_what_is_not_needed(self) -> None:
        needed = (self._ledger.last_needed(self.name, each) for each in self._ledger.contest.stages)
        games = self._seat.games
        last = max(self._entry.dealt, *needed)
        while games and games[-1] > last:
            games.pop()

    def _admit(self, secret: str | None) -> None:
        if not compare_digest((secret or "").encode(errors="replace"), self.secret.encode()):
            raise no_secret(self._entrant.link)

    def _handle_datagram(self, request: MaifiRequest, client: Address, now: float) -> bytes | None:
        self._admit(request.session)
        request = self._takeover.check(request, client, self._seat)
        reply = self._handle(request, client, now)
        self._takeover.note(request, client)
        return reply

    def _handle(self, request: MaifiRequest, client: Address, now: float) -> bytes | None:
        self._heard_at = self._clock.now
        if self._failure is None:
            if self._entry.stops:  # Perhaps since the last tick.
                self._drop_what_is_not_needed()
            try:
                return self._seat.handler(request, client, now)
            except TournamentError as error:  # The file cannot be written: show nothing more.
                self._failure = error
        return None

    def _note_deal(self, game: int) -> None:
        with self._off_the_other_clocks():
            self._ledger.contest.deck.make_ahead(self.name, [game])
            self._ledger.amend(self.name, dealt=game)
            self._save()

    @contextmanager
    def _off_the_other_clocks(self) -> Iterator[None]:
        """This seat is between games, but the others keep their entrants waiting meanwhile."""
        started = perf_counter()
        yield
        for clock in self._clocks:
            if clock is not self._clock:
                clock.excuse(perf_counter() - started)

    def _record(self, record: GameRecord) -> None:
        with self._off_the_other_clocks():
            self._remote.keep(record)
            self._save()
        games = self._seat.games
        while games and not self._ledger.counted(self.name, range(games[0], games[0] + 1)):
            games.popleft()  # It was withdrawn from that game's stage.
