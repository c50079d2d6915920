"""The runner and the engine, with workers that play in memory."""

import asyncio
import random
from pathlib import Path

import msgspec
import pytest

from maifi_udp.tournament import MachineError, events
from maifi_udp.tournament.api.running import run_tournament
from maifi_udp.tournament.config.config import Config
from tests.tournament.cups import games
from tests.tournament.engine.ledger.contests import record


class InMemory:
    """Each bot's command spells its results, over and over. A shard's process may die."""

    poll_seconds = 0.0

    def __init__(self, capacity=1, deaths=0.0, after_game=lambda name, game: None):
        self.capacity, self.unfit = capacity, {}
        self._dice, self._deaths, self._after_game = random.Random(capacity), deaths, after_game

    async def refresh(self):
        pass

    async def run(self, shard, on_batch):
        marks = shard.bot.command[-1]
        for game in shard.games:
            for _ in range(self._dice.randint(1, 4)):
                await asyncio.sleep(0)
            if self._dice.random() < self._deaths:
                return
            on_batch(msgspec.msgpack.encode([record(game, marks[(game - 1) % len(marks)])]))
            self._after_game(shard.bot.name, game)


async def played(db, workers, on_event=lambda event: None, **settings):
    bots = {"a": "true WWLW", "b": "true LWLLW", "c": "true " + "W" * 17 + "C" * 12}
    await run_tournament(Config(bots=bots, shard_games=7, **settings), Path(db), on_event, workers)
    return games(db)


@pytest.mark.parametrize(
    "settings", [{"games": 60}, {"until_decided": True, "margin": 20}], ids=str
)
async def test_neither_the_jobs_nor_deaths_nor_a_stop_change_the_games(settings):
    in_turn = await played("one.db", InMemory(), **settings)
    assert await played("many.db", InMemory(5, deaths=0.01), **settings) == in_turn

    stopping = InMemory(3, after_game=lambda name, game: (name, game) == ("b", 16) and run.cancel())
    with pytest.raises(asyncio.CancelledError):
        await (run := asyncio.create_task(played("cup.db", stopping, **settings)))
    assert 0 < len(games()) < len(in_turn)
    assert await played("cup.db", InMemory(2), **settings) == in_turn


async def test_a_shard_whose_process_keeps_dying_stops_the_run():
    with pytest.raises(MachineError, match="games 1 to 7 of 'a' died 3 times"):
        await played("cup.db", InMemory(deaths=1))


async def test_a_withdrawal_is_told_once_and_the_last_progress_is_in_rank_order():
    await played("cup.db", InMemory(4), (told := []).append, games=60)
    assert [event.bot for event in told if isinstance(event, events.Withdrawn)] == ["c"]
    assert [score[:3] for score in told[-2].scores] == [("a", 60, 45), ("b", 60, 24), ("c", 60, 17)]
