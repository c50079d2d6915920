"""One run of a tournament, from its spec to its standings.

    spec -> plan -> engine -> runner --shards--> workers
                      |         `-> ledger <--records--'
                      |-> storage
                      `-> events

It prints nothing and handles no signal. Cancelling it saves the games and ends every process.
"""

import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path

from msgspec.structs import replace

from maifi_udp import __version__
from maifi_udp.seeds import random_seed
from maifi_udp.text.wording import counted
from maifi_udp.tournament import events
from maifi_udp.tournament.engine.narrator import Narrator
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.engine.preparing import prepare_all
from maifi_udp.tournament.engine.runner import Runner
from maifi_udp.tournament.errors import MachineError, TournamentError
from maifi_udp.tournament.intake import building
from maifi_udp.tournament.ledger.ledger import Ledger
from maifi_udp.tournament.model.contest import Run
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.judging import CHECKS_OF_TIME
from maifi_udp.tournament.play.remote import RemoteSeat
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.spec.settings import Spec
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.storage.reader import open_if_any
from maifi_udp.tournament.storage.store import Store, open_store
from maifi_udp.tournament.versions.bot_files import Surroundings
from maifi_udp.tournament.versions.identity import Drift, compare, fingerprint, known_files
from maifi_udp.tournament.workers.local import LocalWorkers
from maifi_udp.tournament.workers.shard import Workers

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5


async def run_tournament(
    spec: Spec, path: Path, on_event: Callable[[events.Event], None], workers: Workers | None = None
) -> Standings:
    """Play what the results file at `path` lacks. By default the spec chooses the workers."""
    if os.name != "posix":
        raise MachineError("running bots needs a POSIX system; on Windows, use WSL")
    with open_if_any(path) as file:
        kept = file.load() if file else None
        plan = Plan(spec, path, kept)
        plan.check_the_bots()
        sealed = plan.contest.last_run and plan.contest.last_run.digest
        was_edited = bool(file and sealed and sealed != file.digest())
    async with AsyncExitStack() as stack:
        workers = workers or await stack.enter_async_context(_workers_for(plan))
        engine = _Engine(plan, path, stack.enter_context(open_store(path, kept)), on_event)
        seats = engine.begin(stack)
        engine.narrator.introduce(seats, was_edited=was_edited, has_workers=workers.capacity > 0)
        if spec.watch:
            from maifi_udp.tournament.reports.watch import watching

            address = await stack.enter_async_context(watching(plan.contest, path))
            on_event(events.Watching(f"watch: {address}", address))
        try:
            await engine.play(workers, seats)
        except BaseException:  # It was cancelled, or the machine or `on_event` failed.
            with suppress(TournamentError, OSError):
                engine.narrator.break_off(engine.seal())
            raise
        drifts = engine.seal(tells_the_seed=True)
        engine.narrator.conclude(standings := Standings(plan.contest), drifts)
        return standings


class _Engine:
    def __init__(
        self, plan: Plan, path: Path, store: Store, on_event: Callable[[events.Event], None]
    ) -> None:
        self._plan, self._path, self._store, self._contest = plan, path, store, plan.contest
        self._ledger = Ledger(plan.contest)
        self._run_id = max(plan.contest.runs, default=0) + 1
        self.narrator = Narrator(plan, self._ledger, on_event)

    def begin(self, stack: AsyncExitStack) -> list[RemoteSeat]:
        """Enter the plan in the ledger, open the remote seats, and only then change the file."""
        plan, ledger, contest = self._plan, self._ledger, self._contest
        contest.runs[self._run_id] = Run(__version__, now := time.time(), now)
        ledger.reschedule(plan.schedule)
        for name in contest.bots.keys() & plan.spec.remove:
            ledger.remove(name)
        series = random_seed() if plan.spec.fresh_boards else None
        for bot in plan.entrants:
            if bot.name in plan.joining:
                identity = fingerprint(bot, around := plan.surroundings)
                command, files = getattr(bot, "command", []), known_files(bot, around)
                ledger.enter(
                    bot.name,
                    command=command,
                    fingerprint=identity,
                    files=files,
                    series=series,
                    variant=bot.variant,
                )
        retried = [bot.name for bot in plan.entrants if ledger.reinstate(bot.name)]
        for name, reason in plan.unfit.items():
            ledger.withdraw_from_all(name, f"it cannot run: {reason}")
        for bot in plan.runnable:
            self._admit(bot)
        seats = [
            stack.enter_context(
                closing(
                    RemoteSeat(ledger, self._save, entrant, plan.spec.host, plan.spec.trusted())
                )
            )
            for entrant in plan.remote
        ]
        self._save()
        for entry in map(contest.bots.__getitem__, [*plan.joining, *retried]):
            building.forget_copies(entry, self._path)
            for of_build in (False, True) if entry.name in plan.joining else ():
                BotLog(self._path, entry, of_build=of_build).clear()
        return seats

    def _admit(self, bot: LocalBot) -> None:
        plan, ledger, name = self._plan, self._ledger, bot.name
        will_play, files = self._contest.games_left(name), self._contest.bots[name].files
        if drift := plan.drifts.get(name):
            files = drift.files
            if not self._contest.sheets[name].played():
                files = replace(files, neighbours=known_files(bot, plan.surroundings).neighbours)
                drift.changed_neighbours = []
            ledger.note_changed_files(name, drift.changed_files if will_play else [])
        if files and will_play and not (plan.terms.sandbox or bot.is_submission):
            files = replace(files, open_run=self._run_id)  # It may write to its folder.
        ledger.amend(name, files=files)
        if not plan.spec.keep_going:
            ledger.vouch_for(name)

    async def play(self, workers: Workers, seats: list[RemoteSeat]) -> None:
        spec, entries = self._plan.spec, self._contest.bots
        bots = [
            building.with_its_copy(bot, entries[bot.name], self._path)
            for bot in self._plan.runnable
        ]
        submissions = [bot for bot in bots if bot.copy and self._contest.games_left(bot.name)]
        if unbuilt := [
            bot for bot in submissions if bot.build and not os.path.isdir(bot.copy or "")
        ]:
            self.narrator.note(f"building {counted(len(unbuilt), 'submission')}")
        await prepare_all(submissions, self._plan, self._path, self._set_aside)
        runner = Runner(self._ledger, workers, spec.exit_time)
        logs = {bot.name: BotLog(self._path, entries[bot.name]) for bot in bots}
        for bot in bots:
            runner.join(bot, logs[bot.name], is_timed=bool({*spec.require} & {*CHECKS_OF_TIME}))

        def on_tick() -> None:
            self._save(if_free=True)
            self.narrator.tell_withdrawals(logs)
            self.narrator.tell_progress()

        await runner.run(on_tick, [seat.run(spec.deadline) for seat in seats])
        on_tick()

    def seal(self, *, tells_the_seed: bool = False) -> dict[str, Drift]:
        """End the run in the file, and return how each bot's files changed while it played."""
        contest, drifts = self._contest, {}
        around = Surroundings(self._plan.local, self._plan.run_files)
        for bot in self._plan.local:
            if (entry := contest.bots[bot.name]).files and entry.files.open_run == self._run_id:
                drifts[bot.name] = compare(bot, entry, around, contest.runs, has_just_played=True)
                self._ledger.amend(bot.name, files=drifts[bot.name].files)
                self._ledger.note_changed_files(bot.name, drifts[bot.name].changed_files)
        contest.seed_was_shown |= tells_the_seed and contest.is_complete
        self._store.write(contest, self._ledger.changes)
        contest.runs[self._run_id] = contest.runs[self._run_id]._replace(
            seen_at=time.time(), finished=contest.is_complete, digest=self._store.digest()
        )
        self._save()
        return drifts

    def _save(self, *, if_free: bool = False) -> None:
        run = self._contest.runs[self._run_id]
        if time.time() - run.seen_at >= _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._contest.runs[self._run_id] = run._replace(seen_at=time.time())
        self._store.write(self._contest, self._ledger.changes)
        self._store.commit(if_free=if_free)

    def _set_aside(self, name: str, cause: str, log: BotLog) -> None:
        self._ledger.withdraw_from_all(name, cause)
        self.narrator.tell_withdrawals({name: log})


@asynccontextmanager
async def _workers_for(plan: Plan) -> AsyncIterator[Workers]:
    spec = plan.spec
    if spec.cluster is None:
        async with LocalWorkers(spec.jobs) as local:
            yield local
        return
    try:
        from maifi_udp.tournament.workers.cluster import connect
    except ImportError:
        problem = '--cluster needs Dask; in the project\'s folder, run: pip install ".[cluster]"'
        raise MachineError(problem) from None
    async with connect(
        spec.cluster, plan.runnable, plan.terms, keep_going=spec.keep_going
    ) as workers:
        yield workers
