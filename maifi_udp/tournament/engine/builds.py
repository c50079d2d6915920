"""Builds the submissions that have games to play, before the first of them."""

import asyncio
import os
from collections.abc import Callable, Sequence

from maifi_udp.system import usable_cores
from maifi_udp.tournament.engine.commands import why_it_cannot_run
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.play.building import build
from maifi_udp.tournament.storage.botlog import BotLog, log_folder
from maifi_udp.tournament.storage.store import Store


def unbuilt(bots: Sequence[LocalBot], store: Store) -> list[LocalBot]:
    return [
        bot
        for bot in bots
        if bot.built_in
        and store.games_left(store.bots[bot.name])
        and not os.path.isdir(bot.built_in)
    ]


async def build_all(
    bots: Sequence[LocalBot], plan: Plan, store: Store, on_failure: Callable[[BotLog], None]
) -> None:
    """One that fails forfeits."""
    cores = asyncio.Semaphore(plan.settings.jobs or usable_cores())

    async def build_one(bot: LocalBot) -> None:
        stored = store.bots[bot.name]
        log = BotLog(log_folder(store.path), stored, of_build=True)
        async with cores:
            problem = await build(bot, plan.terms, plan.settings.build_time, log, plan.run_files)
        if problem is None and (why := why_it_cannot_run(bot, in_a_sandbox=plan.terms.sandbox)):
            problem = f"after its build, {why}".replace(f"{bot.built_in}{os.sep}", "")
        if problem is not None:
            store.withdraw_from_all(stored, problem)
            on_failure(log)

    tasks = [asyncio.create_task(build_one(bot)) for bot in bots]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
