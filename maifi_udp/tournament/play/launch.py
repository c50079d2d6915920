"""One run of a bot's command, at a fresh seat on a loopback port."""

import asyncio
import os
import select
import socket
from collections import deque
from collections.abc import Callable
from contextlib import closing
from time import monotonic

from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.tournament.entrants import LocalBot
from maifi_udp.tournament.play.process import describe_exit, guarded
from maifi_udp.tournament.play.seat import Seat
from maifi_udp.tournament.setup.commands import command_line
from maifi_udp.tournament.storage.records import FAULTS, GameRecord, Outcome
from maifi_udp.tournament.terms import Terms
from maifi_udp.transport.bind import bind
from maifi_udp.transport.polling import PollingTransport
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.udp import RequestProtocol

_HOST = "127.0.0.1"
_TICK_SECONDS = 0.05
_SECONDS_TO_EXIT = 2.0
_MOST_TURNS_TO_DRAIN = 100


class Launch:
    def __init__(
        self,
        terms: Terms,
        entrant: LocalBot,
        games: deque[int],
        on_record: Callable[[GameRecord], None],
        poll_seconds: float,
    ) -> None:
        self.seat = Seat(terms, entrant, games, self._record)
        self._terms = terms
        self._entrant = entrant
        self._poll_seconds = poll_seconds
        self._on_record = on_record
        self._traffic = Traffic()
        self._fault: GameRecord | None = None

    async def run(self, on_output: Callable[[bytes], None]) -> str:
        """Play until the bot is done, gone or at fault, and say what ended the launch."""
        entrant = self._entrant
        (sock,) = bind(_HOST, 0)
        port = sock.getsockname()[1]
        protocol = RequestProtocol(MAIFI_DECODER, self.seat.handler, traffic=self._traffic)
        env = os.environ | entrant.env | {"MAIFI_HOST": _HOST, "MAIFI_PORT": str(port)}
        env.setdefault("PYTHONUNBUFFERED", "1")  # Else a bot that is stopped leaves an empty log.
        command = command_line(entrant, _HOST, port)

        with closing(PollingTransport(sock, protocol, poll_seconds=self._poll_seconds)):
            try:
                async with guarded(command, entrant.cwd, env, on_output) as bot:
                    cause = await self._supervise(bot, sock)
            except OSError as error:
                cause = f"it could not start: {error.strerror}"
        if not self._traffic.requests:
            cause += ", and nothing arrived on MAIFI_PORT"
        cause = self.seat.explain(cause, self._traffic.last_refusal)
        if self._fault is not None:  # Held back until now, so that it follows the bot's output.
            self._fault.note = cause
            self._fault.opened_nothing = not self.seat.opened_a_cell
            self._on_record(self._fault)
        return cause

    async def _supervise(self, bot: asyncio.subprocess.Process, sock: socket.socket) -> str:
        started = monotonic()
        exited = asyncio.create_task(bot.wait())
        while not exited.done():
            await asyncio.wait([exited], timeout=_TICK_SECONDS)
            await _drain(sock)  # A bot may send its last move and exit without the reply.
            now = monotonic()
            self.seat.check_clocks(now)
            if self._fault is not None:
                return self._fault.note or ""
            if not exited.done() and (cause := self._overstayed(started, now)):
                return cause

        cause = describe_exit(exited.result())
        if self.seat.board is not None and self.seat.board.under_way:
            self.seat.abandon(Outcome.CRASH, monotonic())
        return cause

    def _overstayed(self, started: float, now: float) -> str | None:
        """Why a bot with no game on the board must go. That costs it no game."""
        seat, terms = self.seat, self._terms
        if seat.board is not None:
            return None
        if seat.ended_at is None:
            late = now - started >= terms.start_time
            return f"it asked for no game in {terms.start_time:g} s" if late else None
        allowed = terms.move_time if seat.games else _SECONDS_TO_EXIT
        return "it asked for no further game" if now - seat.ended_at >= allowed else None

    def _record(self, record: GameRecord) -> None:
        if record.outcome in FAULTS:
            self._fault = record
            self.seat.games = deque()  # The next game belongs to the next launch.
        else:
            self._on_record(record)


async def _drain(sock: socket.socket) -> None:
    for _ in range(_MOST_TURNS_TO_DRAIN):
        if not select.select([sock], [], [], 0)[0]:
            return
        await asyncio.sleep(0)
