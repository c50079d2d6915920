"""Gets the submissions that have games to play ready, before the first game."""

import asyncio
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from maifi_udp.system import usable_cores
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.engine.tasks import task_group
from maifi_udp.tournament.intake.building import make_copy
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.play.commands import why_it_cannot_run
from maifi_udp.tournament.storage.botlog import BotLog


async def prepare_all(
    bots: Sequence[LocalBot], plan: Plan, path: Path, on_failure: Callable[[str, str, BotLog], None]
) -> None:
    """`on_failure` is told the name of each that cannot play, the cause, and its build's log."""
    spec, terms = plan.spec, plan.terms
    cores = asyncio.Semaphore(spec.jobs or usable_cores())

    async def prepare(bot: LocalBot) -> None:
        entry, problem = plan.contest.bots[bot.name], None
        log = BotLog(path, entry, of_build=True)
        if not os.path.isdir(bot.copy or ""):
            async with cores:
                await asyncio.sleep(0)  # Copying blocks, so a cancellation gets its chance first.
                problem = await make_copy(bot, entry, terms, spec.build_time, log, plan.run_files)
        is_checked_here = problem is None and (bot.build or spec.cluster is None)
        if is_checked_here and (why := why_it_cannot_run(bot, in_a_sandbox=terms.sandbox)):
            problem = f"after its build, {why}" if bot.build else f"it cannot run: {why}"
        if problem is not None:
            on_failure(bot.name, problem.replace(f"{bot.copy}{os.sep}", ""), log)

    async with task_group() as tasks:
        for bot in bots:
            tasks.create_task(prepare(bot))
