"""Shards in real processes of this machine."""

import asyncio

import pytest

from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.engine.workers.shard import Shard
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.entrants import PYTHON, Program
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage


async def test_an_error_in_the_last_batch_of_a_stopped_shard_logs_nothing(caplog):
    deck = Deck([PlannedStage(settings=StageSettings(seed="1"))])
    bot = Program(name="b", command=[PYTHON, "-m", "maifi_udp.bots", "random"])
    shard = Shard(deck, bot, list(range(1, 1_000_000)), 1.0, 0.0)
    late_batches = []

    def take(batch):
        if playing.cancelling():
            late_batches.append(batch)
            raise MachineError("another shard has said this already")
        playing.cancel()

    async with LocalWorkers(1) as workers:
        playing = asyncio.create_task(workers.run(shard, take))
        with pytest.raises(asyncio.CancelledError):
            await playing
    assert late_batches
    assert caplog.text == ""
