"""Wires up one run of a tournament, and says what happens in it."""

import asyncio
import shlex
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from maifi_udp.cli.options import trusted_networks
from maifi_udp.cli.tables import plain_console, print_standings
from maifi_udp.cli.tournament_display import Display
from maifi_udp.machine import usable_cores
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.play.remote import RemoteSeat
from maifi_udp.tournament.schedule.runner import Runner
from maifi_udp.tournament.schedule.shard import Workers
from maifi_udp.tournament.setup.commands import changed_part
from maifi_udp.tournament.setup.plan import Plan, apply_plan
from maifi_udp.tournament.storage.store import Store, open_store
from maifi_udp.tournament.workers.local import LocalWorkers
from maifi_udp.transport.trust import Trust


def run(path: Path, plan: Plan) -> bool:
    """False if a signal stopped it."""
    log_to_stderr(verbose=False)
    try:
        asyncio.run(_run(path, plan))
    except asyncio.CancelledError:
        return False
    return True


async def _run(path: Path, plan: Plan) -> None:
    _cancel_on_signal()
    trust = Trust(trusted_networks(plan.settings.trust))
    async with AsyncExitStack() as stack:
        workers = await stack.enter_async_context(_workers(plan))
        store = stack.enter_context(
            open_store(path, plan.terms, plan.settings.games, seed_was_drawn=plan.seed_was_drawn)
        )
        apply_plan(plan, store)
        seats = [
            RemoteSeat(store, store.bots[entrant.name], entrant, plan.settings.host, trust)
            for entrant in plan.remote
        ]
        store.commit()

        runner = Runner(store, workers, plan.local, plan.settings, seats)
        display = Display(
            plain_console(), store, [entrant.name for entrant in plan.entrants], runner.logs
        )
        _introduce(display, store)
        for seat in seats:
            display.say(seat.invitation)
        if not workers.capacity:
            display.say("the cluster has no worker yet; waiting for one")
        if plan.settings.watch:
            from maifi_udp.tournament.reports.watch import watching

            display.say(f"watch: {await stack.enter_async_context(watching(store))}")
        with display:
            await runner.run(display.update)
        _conclude(display, store, plan)


def _introduce(display: Display, store: Store) -> None:
    terms = store.terms
    display.say(f"{store.games} games of {terms.describe_board()}")
    display.say(f"results: {store.path}")
    if store.seed_was_drawn:
        display.say(f"seed SHA-256: {terms.seed_hash}")
    if kept := store.played.total():
        display.say(f"kept {kept} games from the file; {display.games_left()} to play")
    if store.seed_was_drawn and store.seed_was_shown and display.games_left():
        display.say(
            "warning: this file was finished and its seed printed, so the new games' boards "
            "are no secret"
        )


def _conclude(display: Display, store: Store, plan: Plan) -> None:
    display.say("")
    print_standings(display.console, store)
    for entrant in plan.local:
        stored = store.bots[entrant.name]
        redo = shlex.join(["--redo", stored.name])
        if part := changed_part(entrant, stored.fingerprint):
            display.say(
                f"warning: {part} of {stored.name} changed during this run. If that changed the "
                f"bot, its results mix two versions: run again with {redo}"
            )
        elif stored.withdrawn_at is not None:
            display.say(f"once {stored.name} is mended, {redo} plays it afresh")
    if store.played.total() == store.games * len(store.bots):
        store.note_seed_shown()
        display.say(f"\nseed: {store.terms.seed}")
    else:
        display.say("\na bot plays only if this command names it; add its --bot to finish")
    display.say(f"results: {store.path}")


@asynccontextmanager
async def _workers(plan: Plan) -> AsyncIterator[Workers]:
    if plan.settings.cluster is None:
        yield LocalWorkers(plan.settings.jobs or usable_cores())
        return
    try:
        from maifi_udp.tournament.workers.cluster import connect
    except ImportError:
        raise TournamentError(
            '--cluster needs Dask; in the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    async with connect(plan.settings.cluster, plan.local) as workers:
        yield workers


def _cancel_on_signal() -> None:
    task = asyncio.current_task()
    assert task is not None

    def cancel_once() -> None:  # A second Ctrl-C must not cut the saving short.
        if not task.cancelling():
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, cancel_once)
