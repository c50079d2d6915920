"""Plays what the ledger says is owed: it keeps shards in flight, and hands back their records."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

from maifi_udp.system.tasks import task_group
from maifi_udp.text.wording import listed
from maifi_udp.tournament.engine.ledger.cutting import Cutter
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.ledger.withdrawal import MAX_EMPTY_LAUNCHES
from maifi_udp.tournament.engine.workers.shard import (
    Failure,
    Faulted,
    Output,
    Printed,
    Shard,
    Workers,
    decode_events,
)
from maifi_udp.tournament.entries.identity import CodeInUse
from maifi_udp.tournament.errors import BotChangedError, MachineError
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.records import Ending, GameRecord, LaunchRecord, Withdrawal
from maifi_udp.tournament.model.stages import stage_of
from maifi_udp.tournament.storage.botlog import BotLog

_TICK_SECONDS = 0.25
_TRIES_PER_SHARD = 3


class Runner:
    def __init__(
        self,
        ledger: Ledger,
        workers: Workers,
        bots: Mapping[str, tuple[Program, BotLog]],
        *,
        code: Mapping[str, CodeInUse] | None = None,
        exit_time: float,
        is_timed: bool = False,
        most_empty_launches: int = MAX_EMPTY_LAUNCHES,
    ) -> None:
        """Each bot must be in the ledger. A run whose check `is_timed` needs many launches.

        The run stops if any of a bot's `code` changes.
        """
        self._ledger = ledger
        self._workers = workers
        self._exit_time = exit_time
        self._most_empty_launches = most_empty_launches
        self._bots = dict(bots)
        self._code = code or {}
        stateless = {name for name, (bot, _) in bots.items() if bot.is_stateless and not is_timed}
        self._cutter = Cutter(ledger, stateless)
        self._shards: dict[asyncio.Task[None], tuple[str, range]] = {}
        self._has_news = asyncio.Event()
        ledger.present |= bots.keys()

    async def run(
        self,
        on_tick: Callable[[], None] = lambda: None,
        seats: Sequence[Coroutine[Any, Any, None]] = (),
    ) -> None:
        """Play until nothing is owed and the remote `seats` have closed.

        If it fails or is cancelled, every shard stops, and the ledger has the games that ended.
        """
        ledger = self._ledger
        next_tick = 0.0
        async with task_group() as tasks:
            hosting = [tasks.create_task(seat) for seat in seats]
            while True:
                for name in self._workers.unfit.keys() & ledger.present:
                    ledger.present.remove(name)
                    note = f"it cannot run: {self._workers.unfit[name]}"
                    ledger.withdraw_from_all(name, Fault(FaultKind.CANNOT_RUN, note))
                ledger.decide()
                self._shards = {
                    task: work for task, work in self._shards.items() if not task.done()
                }
                self._cancel_what_is_not_needed()
                self._start_shards(tasks)
                is_waiting = self._shards or not all(seat.done() for seat in hosting)
                if not (is_waiting or any(map(ledger.owed, self._bots))):
                    return
                if perf_counter() >= next_tick:
                    # New shards go out first, since a tick waits for the disk.
                    await asyncio.sleep(0)
                    on_tick()
                    next_tick = perf_counter() + _TICK_SECONDS
                with suppress(TimeoutError):
                    async with asyncio.timeout(next_tick - perf_counter()):
                        await self._has_news.wait()
                self._has_news.clear()
                await self._workers.refresh()

    def _start_shards(self, tasks: asyncio.TaskGroup) -> None:
        capacity = self._workers.capacity
        while len(self._shards) < capacity and (
            work := self._cutter.cut(self._bots, self._shards.values(), capacity)
        ):
            task = tasks.create_task(self._play_one_version(*self._bots[work[0]], work[1]))
            task.add_done_callback(lambda _: self._has_news.set())
            self._shards[task] = work

    async def _play_one_version(self, bot: Program, log: BotLog, games: range) -> None:
        """No game is kept that may have met an edit, even if the shard is cancelled."""
        first_missing = self._ledger.missing(bot.name, games)[:1]
        failure = None
        try:
            await self._play(bot, log, games)
        except MachineError as error:  # An edit may be why the bot cannot start.
            failure = error
        finally:
            if (changed := self._code.get(bot.name, CodeInUse()).changed()) and first_missing:
                self._ledger.take_back(bot.name, first_missing[0])
        if changed:
            problem = (
                "{} changed while bot {!r} played, so its latest games were dropped; "
                "undo that and run again, or add {} if it is a new version"
            )
            raise BotChangedError(
                Message(problem, listed(changed), bot.name, Option("redo", bot.name)),
                bots=[bot.name],
            )
        if failure:
            raise failure

    async def _play(self, bot: Program, log: BotLog, games: range) -> None:
        ledger = self._ledger
        tries = 0
        while missing := ledger.missing(bot.name, games):
            if tries:
                cause = "the process that held its seat died"
                ledger.add_launch(
                    bot.name,
                    LaunchRecord(missing[0], 0, Ending.INTERRUPTED, cause, relaunched=True),
                )
            if (tries := tries + 1) > _TRIES_PER_SHARD:
                raise MachineError(
                    f"the process for {_named(games)} of {bot.name!r} died {_TRIES_PER_SHARD} "
                    "times; see whether memory ran out"
                )
            deck = ledger.contest.deck.part(missing)
            started = perf_counter()
            shard = Shard(
                deck,
                bot,
                missing,
                self._exit_time,
                self._workers.poll_seconds,
                most_empty_launches=self._most_empty_launches,
            )
            await self._workers.run(shard, partial(self._take_batch, bot, log, games))
            self._cutter.note_pace(bot.name, missing, perf_counter() - started)

    def _take_batch(self, bot: Program, log: BotLog, games: range, batch: bytes) -> None:
        ledger = self._ledger
        name = bot.name
        printed = []
        for event in decode_events(batch):
            match event:
                case GameRecord():
                    ledger.add(name, event)
                case LaunchRecord(ending=ending, cause=cause):
                    ledger.add_launch(name, event)
                    if ending not in (Ending.FINISHED, Ending.INTERRUPTED):
                        log.remark(_named(games), cause)
                case Faulted(game, output):
                    log.keep_fault(game, output)
                case Withdrawal(game, fault):
                    log.keep_fault(game, fault.output)
                    ledger.withdraw(name, stage_of(ledger.contest.stages, games.start), event)
                case Printed(game, prints):
                    printed.append((game, prints))
                case Output(text):
                    log.write(_named(games), text)
                case Failure(problem):
                    raise MachineError(problem)
        if printed:
            log.keep_prints(printed)

    def _cancel_what_is_not_needed(self) -> None:
        """A shard whose games all count is left to end, so that its bot can save its work."""
        ledger = self._ledger
        for task, (name, games) in self._shards.items():
            is_wanted = ledger.counted(name, games) == games or ledger.missing(name, games)
            if not (is_wanted or task.cancelling()):
                task.cancel()


def _named(games: range) -> str:
    return f"games {games[0]} to {games[-1]}" if len(games) > 1 else f"game {games[0]}"
