"""Wires up one run of a tournament, and says what happens in it."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from maifi_udp.cli import tournament_notices as notices
from maifi_udp.cli.options import trusted_networks
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.system import usable_cores
from maifi_udp.text.wording import counted
from maifi_udp.tournament.engine.builds import build_all, unbuilt
from maifi_udp.tournament.engine.plan import Plan, apply_plan, note_what_bots_wrote
from maifi_udp.tournament.engine.runner import Runner
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.play.building import forget_builds, with_its_build
from maifi_udp.tournament.play.remote import RemoteSeat
from maifi_udp.tournament.reports import checks
from maifi_udp.tournament.scoring.standings import compute_standings
from maifi_udp.tournament.storage.botlog import BotLog, log_folder
from maifi_udp.tournament.storage.store import open_store
from maifi_udp.tournament.workers.local import LocalWorkers
from maifi_udp.tournament.workers.shard import Workers
from maifi_udp.transport.trust import Trust


def run(plan: Plan) -> list[str] | None:
    """A line for each required check that failed. None if a signal stopped it."""
    log_to_stderr(verbose=False)
    try:
        return asyncio.run(_run(plan))
    except asyncio.CancelledError:
        return None


async def _run(plan: Plan) -> list[str]:
    _cancel_on_signal()
    trust = Trust(trusted_networks(plan.settings.trust))
    async with AsyncExitStack() as stack:
        workers = await stack.enter_async_context(_workers(plan))
        # These take long to load, and the first worker is loading meanwhile.
        from maifi_udp.cli.tables import plain_console
        from maifi_udp.cli.tournament_display import Display

        gc.freeze()  # Spares every later collection, and the exit, a walk through the modules.
        store = stack.enter_context(
            open_store(
                plan.path, plan.terms, plan.stages[0].games, seed_was_drawn=plan.seed_was_drawn
            )
        )
        sealed = store.last_run and store.last_run.digest
        was_edited = sealed is not None and sealed != store.digest()
        joining = [bot.name for bot in plan.joining(store)]
        before = apply_plan(plan, store)
        seats = [
            RemoteSeat(store, store.bots[entrant.name], entrant, plan.settings.host, trust)
            for entrant in plan.remote
        ]
        store.commit()

        bots = [with_its_build(bot, store.bots[bot.name], store.path) for bot in plan.runnable]
        runner = Runner(store, workers, bots, plan.settings, seats)
        for name in joining:
            runner.logs[name].clear()
            BotLog(log_folder(store.path), store.bots[name], of_build=True).clear()
            forget_builds(store.bots[name], store.path)
        names = [entrant.name for entrant in plan.entrants]
        display = Display(plain_console(), store, names, runner)
        kept = sum(sheet.games for name, sheet in store.sheets.items() if name not in plan.unfit)
        display.say(*notices.introduction(store, kept, display.games_left()))
        display.say(*notices.on_known_boards(plan, store, joining, display.games_left()))
        if was_edited:
            display.say("warning: this file's records were edited after its last run")
        display.say(*notices.warnings_before(plan, store, before))
        for seat in seats:
            display.say(seat.invitation)
        if not workers.capacity:
            display.say("the cluster has no worker yet; waiting for one")
        if plan.settings.watch:
            from maifi_udp.tournament.reports.watch import watching

            display.say(f"watch: {await stack.enter_async_context(watching(store))}")
        try:
            if to_build := unbuilt(bots, store):
                display.say(f"building {counted(len(to_build), 'submission')}")
                await build_all(to_build, plan, store, display.announce_withdrawals)
            with display:
                await runner.run(display.update)
        except BaseException:  # A signal, or a terminal or a pipe that has closed, among others.
            with suppress(TournamentError, OSError):
                after = note_what_bots_wrote(plan, store)
                store.end_run()
                display.say(*notices.warnings_after(plan, store, before, after))
            raise
        after = note_what_bots_wrote(plan, store)
        digest = store.end_run()
        standings = compute_standings(store)
        display.show_final(standings)
        display.say(*notices.boards_lost(store))
        display.say(*notices.warnings_after(plan, store, before, after))
        if store.is_complete:
            store.note_seed_shown()
        display.say(*notices.conclusion(store, standings, names, digest))
        failures = list(checks.failures(plan.requirements.require, standings))
        if plan.requirements.require and not failures:
            display.say(checks.success(plan.requirements.require, standings))
        return failures


@asynccontextmanager
async def _workers(plan: Plan) -> AsyncIterator[Workers]:
    if plan.settings.cluster is None:
        async with LocalWorkers(plan.settings.jobs or usable_cores()) as local:
            if plan.runnable:
                await local.warm_up()
            yield local
        return
    try:
        from maifi_udp.tournament.workers.cluster import connect
    except ImportError:
        raise TournamentError(
            '--cluster needs Dask; in the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    async with connect(
        plan.settings.cluster, plan.runnable, plan.terms, keep_going=plan.settings.keep_going
    ) as workers:
        yield workers


def _cancel_on_signal() -> None:
    task = asyncio.current_task()
    assert task is not None

    def cancel_once() -> None:  # A second Ctrl-C must not cut the saving short.
        if not task.cancelling():
            task.cancel()

    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        asyncio.get_running_loop().add_signal_handler(number, cancel_once)
