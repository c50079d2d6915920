"""How `tournament` and `league` are stopped. Their own tests send signals to real processes."""

import asyncio
import signal
import time
from contextlib import suppress

import pytest

from maifi_udp.cli.tournament import cancelled_by_a_signal

pytestmark = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])


async def test_a_signal_that_comes_with_a_tick_is_not_lost(number):
    async def wait_for_news():
        with cancelled_by_a_signal(), suppress(TimeoutError):
            async with asyncio.timeout(0.001):
                signal.raise_signal(number)
                time.sleep(0.002)  # So the loop finds the signal and the timeout together.
                await asyncio.Event().wait()
        await asyncio.sleep(1)

    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(wait_for_news())


async def test_a_second_signal_does_not_cut_the_saving_short(number):
    async def play_and_save():
        with cancelled_by_a_signal():
            with suppress(asyncio.CancelledError):
                signal.raise_signal(number)
                await asyncio.Event().wait()
            signal.raise_signal(number)
            await asyncio.sleep(0.05)
            return "saved"

    assert await asyncio.create_task(play_and_save()) == "saved"
