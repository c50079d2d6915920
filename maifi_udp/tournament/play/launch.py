"""One run of a bot's command, at a fresh seat."""

import asyncio
import re
from collections import deque
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Protocol

from maifi_udp.protocol.messages import MaifiRequest
from maifi_udp.system.exits import STATUS_WITH_A_CAUSE
from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.scheduler import Meter
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_seconds
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.entrants import Link, Program
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.output import Prints, output_tail
from maifi_udp.tournament.model.records import (
    NO_LONGER_NEEDED,
    Ending,
    GameRecord,
    LaunchRecord,
    Outcome,
    is_a_fault,
)
from maifi_udp.tournament.model.settings import BLITZ_SECONDS, HANG_SECONDS
from maifi_udp.tournament.play import blame
from maifi_udp.tournament.play.clock import STRETCH_SECONDS, TICK_SECONDS, BotClock
from maifi_udp.tournament.play.links import OpenLink, open_link
from maifi_udp.tournament.play.prints import PrintKeeper
from maifi_udp.tournament.play.quoting import quoting
from maifi_udp.tournament.play.seat import Seat
from maifi_udp.tournament.play.sharing import CoreSharing
from maifi_udp.tournament.play.starting import start_bot
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.udp import Address, Handler

# From SIGTERM to SIGKILL. A bot that has finished may have a model to save.
_GRACE_SECONDS = 1.0
_GRACE_SECONDS_AFTER_LAST_GAME = 5.0
# A bot that has sent this many requests since its last game, and still sends after this long, is
# not about to exit.
_NAGGING_REQUESTS = 5
_NAGGING_SECONDS = 2.0
_TICK_SECONDS_UNDER_LIMITS = 0.01  # So that the very game in which one is passed is lost.
_SECONDS_BETWEEN_SCORING = 0.1
_OUTPUT_BYTES_SEARCHED = 1 << 14
_REFUSED = re.compile(rb"Connection refused|ECONNREFUSED|ConnectException")


class Sink(Protocol):
    def add(self, record: GameRecord) -> None: ...

    def add_output(self, text: bytes) -> None: ...

    def add_fault(self, game: int, output: str) -> None: ...

    def add_prints(self, game: int, prints: Prints) -> None: ...


class Launch:
    def __init__(
        self,
        deck: Deck,
        bot: Program,
        games: deque[int],
        sink: Sink,
        *,
        exit_time: float,
        poll_seconds: float,
    ) -> None:
        """Each game is taken off `games` as it ends."""
        #: Complete once `run` has returned, or has been cancelled.
        self.record = LaunchRecord(games[0], 0, Ending.INTERRUPTED, NO_LONGER_NEEDED)
        self._settings = settings = deck.settings_of(games[0])
        self._usage = Usage(settings.limits)
        self._meter = Meter()
        self._sharing = CoreSharing(self._meter, has_a_spare_core=bool(poll_seconds))
        self._clock = BotClock(
            self._meter.read,
            stretch=min(STRETCH_SECONDS, settings.move_time / 2),
            shares_a_core=settings.is_scored_for_speed,
        )
        self._seat = Seat(deck, bot, self._clock, games, self._on_game_end, self._note_deal)
        self._cpu_at_first_deal: float | None = None
        self._bot = bot
        self._sink = sink
        self._prints = PrintKeeper(sink.add_prints)
        self._exit_time = exit_time
        self._poll_seconds = poll_seconds
        self._traffic = Traffic()
        self._fault: GameRecord | None = None
        # Scoring a game pushes the bot out of the caches, so in a race many are scored at once.
        counts_late = settings.is_scored_for_speed and settings.removes_luck
        self._seconds_to_hold = _SECONDS_BETWEEN_SCORING if counts_late else 0.0
        self._held: list[GameRecord] = []
        self._held_until = perf_counter() + self._seconds_to_hold
        self._last_output = b""
        self._hints_at_fault: list[str] = []
        self._requests_at_game_end = self._requests_at_tick = 0

    @property
    def was_dealt(self) -> bool:
        return self._seat.shown is not None

    @property
    def fault(self) -> Fault:
        """How it ended, for a launch that ended no game."""
        kind = FaultKind.IDLE if self.record.ending is Ending.IDLE else FaultKind.EXITED
        if not self._traffic.requests:
            kind = FaultKind.SILENT
        return Fault(kind, self.record.cause, output=output_tail(self._last_output))

    async def run(self) -> None:
        """Play until the bot is done, gone or at fault."""
        with closing(self._meter), closing(self._sharing):
            await self._run()

    async def _run(self) -> None:
        try:
            process, sock = await start_bot(
                self._bot, self._settings, self._on_output, may_poll=bool(self._poll_seconds)
            )
        except OSError as error:
            blame.check_for_a_shortage(error, f"start {self._bot.name!r}")
            self.record.ending = Ending.EXITED
            self.record.cause = f"it could not start: {error.strerror}"
            return
        self._usage.roots = self._meter.roots = process.roots
        self._usage.disks = process.disks
        seat = self._seat
        clock = self._clock
        poll = self._poll_seconds
        try:
            async with open_link(
                [sock],
                seat,
                _after_its_output(process, seat.handler),
                clock,
                self._traffic,
                poll_seconds=poll,
                output=process.output,
            ) as link:
                try:
                    ending, cause = await self._supervise(process, link)
                    self._note_ending(ending, cause, has_exited=process.exited.done())
                finally:
                    link.stop_reading()
                    await self._stop(process)
        finally:
            self._prints.flush()
            self._hand_over_games()
            self._check_for_room()
            if self._fault is not None:  # Held back until now, so that it follows the bot's output.
                self._fault.opened_nothing = not self._seat.opened_a_cell
                self._sink.add_fault(self._fault.game, output_tail(self._last_output))
                self._sink.add(self._fault)

    async def _supervise(self, process: BotProcess, link: OpenLink) -> tuple[Ending, str]:
        started = self._clock.tick()
        ending = None
        tick = _TICK_SECONDS_UNDER_LIMITS if self._settings.limits else TICK_SECONDS
        while True:
            await asyncio.wait([process.exited], timeout=self._sharing.seconds_to_wait(tick))
            has_exited = process.exited.done()
            await link.drain()  # A bot may send its last move and exit without the reply.
            now = self._clock.tick(wants_a_core=self._meter.wants_a_core())
            self._enforce_limits(process, now)
            self._seat.judge_silence(now)
            if self._fault is not None:
                return Ending.FAULT, self._fault.note or ""
            if self._usage.breach is not None and not self._seat.games:
                return Ending.FAILED_AT_END, f"{self._usage.breach} after its last game"
            if has_exited:
                process.read_last_output()
                ending = self._judge_exit(process.exited.result().status, now)
            elif self._seat.board is None:
                ending = self._judge_wait(started, now)
            if ending is not None:
                if link.has_refused_a_deal and not self._seat.games:
                    return Ending.FINISHED, "it was refused a board after its last game"
                return ending
            self._requests_at_tick = self._traffic.requests
            if self._sharing.review(self._traffic.requests):
                link.poll_for(0.0 if self._sharing.is_shared else self._poll_seconds)

    def _judge_exit(self, status: int, now: float) -> tuple[Ending, str]:
        seat = self._seat
        cause = describe_exit(status)
        if self._bot.has_our_client and status == STATUS_WITH_A_CAUSE:
            cause = output_tail(self._last_output).rpartition("\n")[2]
        # A command may exit before it opens a cell, but our own client has no cause to.
        if seat.board is not None and (seat.board.under_way or self._bot.has_our_client):
            seat.abandon(Outcome.CRASH, now, fault=FaultKind.EXITED)
            return Ending.FAULT, cause
        if not seat.games:
            return (
                Ending.FAILED_AT_END if status else Ending.FINISHED,
                f"{cause} after its last game",
            )
        return Ending.EXITED, f"{cause} between games" if self.record.games else cause

    def _judge_wait(self, started: float, now: float) -> tuple[Ending, str] | None:
        """Why a bot with no game on the board must go, if it must. That costs it no game."""
        seat = self._seat
        settings = self._settings
        requests = self._traffic.requests
        waited = now - (started if seat.ended_at is None else seat.ended_at)
        if seat.ended_at is None:
            if waited >= settings.start_time:
                return Ending.IDLE, f"it asked for no game in {in_seconds(settings.start_time)}"
        elif seat.games:
            if waited >= (
                most := HANG_SECONDS if settings.move_time < BLITZ_SECONDS else settings.move_time
            ):
                return Ending.IDLE, f"it asked for no further game in {in_seconds(most)}"
        elif waited >= self._exit_time:
            cause = f"it still ran {in_seconds(self._exit_time)} after its last game (exit_time)"
            return Ending.OVERSTAYED, cause
        elif (
            waited >= _NAGGING_SECONDS
            and requests > self._requests_at_tick
            and requests - self._requests_at_game_end >= _NAGGING_REQUESTS
        ):
            return Ending.OVERSTAYED, "it went on sending requests after its last game"
        return None

    def _note_ending(self, ending: Ending, cause: str, *, has_exited: bool) -> None:
        if not (self._traffic.requests or self._usage.breach):
            cause += ", and nothing arrived on MAIFI_PORT"
            if _REFUSED.search(self._last_output) and self._bot.link is not Link.HTTP:
                cause += '; if it speaks HTTP, it needs link = "http"'
        has_failed = self._fault is not None or not self.record.games
        if self._bot.is_quoted and has_failed and (has_exited or not self._traffic.requests):
            cause += quoting(self._last_output, self._bot)
        if self._fault is not None:
            cause = self._fault.note = "; ".join(
                [cause, *(() if self._bot.has_our_client else self._hints_at_fault)]
            )
        elif not self.record.games:
            cause = "; ".join([cause, *self._seat.hints(self._traffic.last_refusal)])
        self.record.ending = ending
        self.record.cause = cause

    async def _stop(self, process: BotProcess) -> None:
        record = self.record
        usage = self._usage
        usage.check()
        self._clock.tick()
        try:
            if record.ending is Ending.OVERSTAYED:
                obeyed = await process.terminate(_GRACE_SECONDS_AFTER_LAST_GAME)
                record.cause += ", so it was sent SIGTERM" + ("" if obeyed else " and then SIGKILL")
            elif not process.exited.done():
                await process.terminate(_GRACE_SECONDS)
        finally:
            ended = await process.close()
            record.cpu_us = round(max(ended.cpu_seconds, self._clock.cpu_seconds) * 1e6) or None
            record.peak_bytes = max(ended.peak_bytes, usage.peak_bytes) or None

    def _check_for_room(self) -> None:
        """A fault that comes of a full disk is not recorded. A sandbox has disks of its own."""
        record = self.record
        folder = Path(self._bot.folder or "")
        is_suspect = record.ending in (Ending.FAULT, Ending.EXITED) and not self._settings.sandbox
        if is_suspect and blame.NO_ROOM.search(record.cause.encode() + self._last_output):
            try:
                blame.check_for_room([folder], blame.LEAST_ROOM, f"{self._bot.name!r} failed")
            except MachineError:
                record.games -= self._fault is not None
                record.ending = Ending.INTERRUPTED
                raise

    def _enforce_limits(self, process: BotProcess, now: float) -> None:
        self._usage.check()
        if (breach := self._usage.breach) and self._fault is None:
            process.kill()
            if (seat := self._seat).board is not None:
                seat.abandon(Outcome.CRASH, now, breach, FaultKind.LIMIT)
            elif seat.games:
                game = seat.games.popleft()
                self._on_game_end(
                    GameRecord(game, Outcome.CRASH, note=breach, fault=FaultKind.LIMIT)
                )

    def _note_deal(self, game: int) -> None:
        if self._cpu_at_first_deal is None:
            self._clock.settle()
            self._cpu_at_first_deal = self._clock.cpu_seconds

    def _on_game_end(self, game: GameRecord) -> None:
        self.record.games += 1
        self._requests_at_game_end = self._traffic.requests
        if self._clock.cpu_seconds and self._cpu_at_first_deal is not None:
            self.record.play_cpu_us = round(
                (self._clock.cpu_seconds - self._cpu_at_first_deal) * 1e6
            )
        if is_a_fault(game.outcome, game.fault):
            # What it sends to a board that has been lost explains nothing.
            self._fault = game
            self._hints_at_fault = self._seat.hints(self._traffic.last_refusal)
            self._seat.close()  # The next game belongs to the next launch.
        else:
            self._held.append(game)
            if perf_counter() >= self._held_until:
                self._hand_over_games()
        if not self._seat.games:
            self._usage.check()  # It may be gone before the next tick.

    def _hand_over_games(self) -> None:
        self._seat.score_games()
        for game in self._held:
            self._sink.add(game)
        self._held.clear()
        self._held_until = perf_counter() + self._seconds_to_hold

    def _on_output(self, text: bytes) -> None:
        self._clock.note_output()
        self._last_output = (self._last_output + text)[-_OUTPUT_BYTES_SEARCHED:]
        self._sink.add_output(text)
        self._prints.add(*self._seat.position, text)


def _after_its_output(process: BotProcess, handle: Handler[MaifiRequest]) -> Handler[MaifiRequest]:
    """What a bot printed before a request is read first, so it falls between the right moves."""
    has_output = process.has_output

    def read_and_handle(request: MaifiRequest, client: Address, now: float) -> bytes | None:
        if has_output():
            process.read_last_output()
        return handle(request, client, now)

    return read_and_handle
