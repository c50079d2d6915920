"""Keeps a bot of the organiser's running through a match."""

import asyncio
from contextlib import closing
from functools import partial
from time import perf_counter

from maifi_udp.system import own_cores
from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.scheduler import on_cores
from maifi_udp.text.wording import in_seconds
from maifi_udp.tournament.engine.ledger.withdrawal import MAX_EMPTY_LAUNCHES
from maifi_udp.tournament.match.entrant import Entrant
from maifi_udp.tournament.match.lobby import Lobby
from maifi_udp.tournament.match.port import own_port
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.records import Outcome, is_a_fault
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play.clock import TICK_SECONDS
from maifi_udp.tournament.play.starting import start_bot
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.transport.polling import PollingTransport

_SOURCE_IN_THE_LOG = "the match"
_SECONDS_FROM_SIGTERM_TO_SIGKILL = 1.0


class OwnBot:
    def __init__(
        self, program: Program, log: BotLog, entrant: Entrant, settings: StageSettings, lobby: Lobby
    ) -> None:
        self.transport: PollingTransport | None = None
        self._program = program
        self._log = log
        self._entrant = entrant
        self._settings = settings
        self._lobby = lobby
        self._has_played = False

    @property
    def last_line(self) -> str:
        """Of its output."""
        return self._log.tail().rpartition("\n")[2]

    async def run(self) -> str | None:
        """Launch it again after each exit or fault. Returns why it cannot play, if it cannot."""
        empty_launches = 0
        while True:
            self._has_played = False
            cause = await self._launch()
            if self._entrant.is_dismissed:
                return None
            self._log.remark(_SOURCE_IN_THE_LOG, cause)
            empty_launches = 0 if self._has_played else empty_launches + 1
            if empty_launches == MAX_EMPTY_LAUNCHES:
                return cause

    async def _launch(self) -> str:
        entrant = self._entrant
        on_output = partial(self._log.write, _SOURCE_IN_THE_LOG)
        try:
            # One core is left to the match. A bot that shared it would be timed unlike the others.
            with on_cores(own_cores()[1:]):
                process, sock = await start_bot(
                    self._program, self._settings, on_output, may_poll=False
                )
        except OSError as error:
            return f"it could not start: {error.strerror}"
        entrant.take_a_new_seat()
        try:
            with closing(transport := own_port(sock, entrant)):
                self.transport = transport
                return await self._supervise(process, transport)
        finally:
            self.transport = None
            entrant.leave()
            try:
                await process.terminate(_SECONDS_FROM_SIGTERM_TO_SIGKILL)
            finally:
                await process.close()

    async def _supervise(self, process: BotProcess, transport: PollingTransport) -> str:
        entrant = self._entrant
        start_time = self._settings.start_time
        give_up_at = perf_counter() + start_time
        earlier = entrant.record
        while True:
            await asyncio.wait([process.exited], timeout=TICK_SECONDS)
            has_exited = process.exited.done()
            await transport.drain()  # A bot may send its last move and exit without the reply.
            record = None if entrant.record is earlier else entrant.record
            self._has_played |= record is not None or entrant.is_playing
            if has_exited:
                process.read_last_output()
                cause = describe_exit(process.exited.result().status)
                if entrant.is_playing:
                    self._log.keep_fault(entrant.seat.games[0], self._log.tail())
                    entrant.abandon(Outcome.CRASH, note=cause, fault=FaultKind.EXITED)
                return cause
            if record and is_a_fault(record.outcome, record.fault):
                return record.note or ""
            has_asked = self._has_played or entrant.name in self._lobby.ready
            if not has_asked and perf_counter() >= give_up_at:
                return f"it asked for no game in {in_seconds(start_time)}"
