"""Plays what a results file is missing: cuts shards, keeps them in flight, and stores events."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from time import monotonic

from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.ledger.cutting import Cutter
from maifi_udp.tournament.ledger.stopping import StopRule
from maifi_udp.tournament.ledger.withdrawal import games_that_bear_on, judge_faults
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.records import (
    FAULTS,
    Ending,
    GameRecord,
    LaunchRecord,
    Withdrawal,
)
from maifi_udp.tournament.play.remote import RemoteSeat
from maifi_udp.tournament.spec.settings import RunSettings
from maifi_udp.tournament.storage.botlog import BotLog, log_folder
from maifi_udp.tournament.storage.results import StoredBot
from maifi_udp.tournament.storage.store import Store
from maifi_udp.tournament.workers.shard import (
    Failure,
    Output,
    Shard,
    Workers,
    decode_events,
)

_COMMIT_SECONDS = 0.25
_TRIES_PER_SHARD = 3


class Runner:
    def __init__(
        self,
        store: Store,
        workers: Workers,
        entrants: Sequence[LocalBot],
        settings: RunSettings,
        remote_seats: Sequence[RemoteSeat] = (),
    ) -> None:
        self.logs = {
            name: BotLog(log_folder(store.path), stored) for name, stored in store.bots.items()
        }
        present = [bot.name for bot in entrants] + [seat.stored.name for seat in remote_seats]
        self.stop_rule = StopRule(store, present)
        self._store = store
        self._workers = workers
        self._entrants = entrants
        self._cutter = Cutter(store, self.stop_rule, entrants)
        self._remote_seats = remote_seats
        self._settings = settings
        self._shards: dict[asyncio.Task[None], tuple[StoredBot, range]] = {}

    async def run(self, on_progress: Callable[[], None]) -> None:
        """If it fails or is cancelled, every shard stops and the games so far are kept."""
        tasks = {asyncio.create_task(self._host(seat)) for seat in self._remote_seats}
        has_more = True
        try:
            while True:
                for name, reason in self._workers.unfit.items():
                    self._store.withdraw_from_all(
                        self._store.bots[name], f"it cannot run: {reason}"
                    )
                self.stop_rule.update()
                self._cancel_what_is_not_needed()
                capacity = self._workers.capacity
                while has_more and len(self._shards) < capacity:
                    if work := self._cutter.cut(capacity):
                        tasks.add(self._start(*work))
                    has_more = work is not None
                if not (tasks or (has_more and self._has_local_games_left())):
                    break
                for task in await _finished_soon(tasks):
                    tasks.remove(task)
                    self._shards.pop(task, None)
                    if not task.cancelled():
                        task.result()
                self._store.commit_if_free()
                on_progress()
                await self._workers.refresh()
        finally:
            for task in tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._store.commit()

    def _has_local_games_left(self) -> bool:
        store = self._store
        return any(
            store.first_missing(stored, self.stop_rule.to_play(stored, block))
            for stored in (store.bots[bot.name] for bot in self._entrants)
            for block in store.blocks
        )

    async def _host(self, seat: RemoteSeat) -> None:
        await seat.run(
            partial(self._add, seat.stored),
            partial(self.stop_rule.last_needed, seat.stored),
            self._settings.deadline or inf,
        )

    def _start(self, entrant: LocalBot, games: range) -> asyncio.Task[None]:
        stored = self._store.bots[entrant.name]
        task = asyncio.create_task(self._play(entrant, stored, games))
        self._shards[task] = stored, games
        return task

    async def _play(self, entrant: LocalBot, stored: StoredBot, games: range) -> None:
        tries = 0
        while missing := self._store.missing(stored, games):
            if tries:
                cause = "the process that held its seat died"
                self._store.add_launch(
                    stored, LaunchRecord(missing[0], 0, Ending.INTERRUPTED, cause, relaunched=True)
                )
            if (tries := tries + 1) > _TRIES_PER_SHARD:
                raise MachineError(
                    f"the process for {_named(games)} of {stored.name!r} died {_TRIES_PER_SHARD} "
                    "times; see whether memory ran out, and run the same command again"
                )
            shard = Shard(
                self._store.deck.part(missing),
                entrant,
                missing,
                self._settings.exit_time,
                self._workers.poll_seconds,
            )
            started = monotonic()
            await self._workers.run(shard, partial(self._take_batch, stored, games))
            self._cutter.note_pace(entrant, missing, monotonic() - started)

    def _take_batch(self, stored: StoredBot, games: range, batch: bytes) -> None:
        source = _named(games)
        for event in decode_events(batch):
            if isinstance(event, Output):
                self.logs[stored.name].write(source, event.text)
            elif isinstance(event, Failure):
                raise MachineError(event.problem)
            elif isinstance(event, Withdrawal):
                self._withdraw(stored, games.start, event)
            elif isinstance(event, LaunchRecord):
                self._store.add_launch(stored, event)
                if event.ending not in (Ending.FINISHED, Ending.INTERRUPTED):
                    self.logs[stored.name].remark(source, event.cause)
            else:
                self._add(stored, event)

    def _add(self, stored: StoredBot, record: GameRecord) -> None:
        store, game = self._store, record.game
        if store.add(stored, record) and record.outcome in FAULTS:
            block = store.deck.stage_of(game).block_of(game) or range(0)
            if withdrawal := judge_faults(store.records(stored, games_that_bear_on(game, block))):
                self._withdraw(stored, game, withdrawal)

    def _withdraw(self, stored: StoredBot, during_game: int, withdrawal: Withdrawal) -> None:
        self._store.withdraw(stored, self._store.deck.stage_of(during_game), withdrawal)
        self._cancel_what_is_not_needed()

    def _cancel_what_is_not_needed(self) -> None:
        """A shard whose games all count is left to end, so that its bot can save its work."""
        for task, (stored, games) in self._shards.items():
            runs_over = self._store.to_play(stored, games) != games
            if runs_over and not task.cancelling() and not self._store.missing(stored, games):
                task.cancel()


def _named(games: range) -> str:
    return f"games {games[0]} to {games[-1]}" if len(games) > 1 else f"game {games[0]}"


async def _finished_soon(tasks: set[asyncio.Task[None]]) -> set[asyncio.Task[None]]:
    if not tasks:  # A cluster with no worker yet.
        await asyncio.sleep(_COMMIT_SECONDS)
        return set()
    done, _ = await asyncio.wait(
        tasks, timeout=_COMMIT_SECONDS, return_when=asyncio.FIRST_COMPLETED
    )
    return done
