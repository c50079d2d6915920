"""One run of a tournament, from its spec to its standings.

    spec -> plan -> admission -> engine -> runner --shards--> workers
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
from tempfile import mkdtemp

from msgspec.structs import replace

from maifi_udp import __version__
from maifi_udp.system.shell import has_a_folder
from maifi_udp.text.wording import counted
from maifi_udp.tournament import events
from maifi_udp.tournament.engine.admission import Admission
from maifi_udp.tournament.engine.narrator import Narrator
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.engine.runner import Runner
from maifi_udp.tournament.engine.tasks import for_each
from maifi_udp.tournament.errors import MachineError, TournamentError
from maifi_udp.tournament.intake import building
from maifi_udp.tournament.intake.receiving import Desk
from maifi_udp.tournament.ledger.ledger import Ledger
from maifi_udp.tournament.model.contest import Run
from maifi_udp.tournament.model.entrants import Entrant, LocalBot
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.judging import CHECKS_OF_TIME
from maifi_udp.tournament.play.remote import RemoteSeat
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.spec.settings import Spec
from maifi_udp.tournament.storage.botlog import BotLog, Log, builds_folder, saved_report
from maifi_udp.tournament.storage.reader import open_if_any
from maifi_udp.tournament.storage.store import Store, open_store
from maifi_udp.tournament.versions.identity import Drift, compare
from maifi_udp.tournament.workers.local import LocalWorkers
from maifi_udp.tournament.workers.shard import Workers

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5


async def run_tournament(
    spec: Spec, path: Path, on_event: Callable[[events.Event], None], workers: Workers | None = None
) -> Standings:
    """Play what the results file at `path` lacks. By default the spec chooses the workers."""
    with open_if_any(path) as file:
        kept = file.load() if file else None
        plan = Plan(spec, path, kept)
        sealed = plan.contest.last_run and plan.contest.last_run.digest
        was_edited = bool(file and sealed and sealed != file.digest())
    async with AsyncExitStack() as stack:
        desk = stack.enter_context(closing(Desk(builds_folder(path.resolve()), spec, plan.secrets)))
        admitted = Admission(plan, path, desk)
        await admitted.settle(lambda line: on_event(events.Notice(line)))
        workers = workers or await stack.enter_async_context(_workers_for(admitted))
        engine = _Engine(admitted, path, stack.enter_context(open_store(path, kept)), on_event)
        desk.clear_up_after_others()  # Only now is this known to be the only runner.
        seats = engine.begin(stack)
        engine.narrator.introduce(seats, was_edited=was_edited, has_workers=workers.capacity > 0)
        async with AsyncExitStack() as watch:
            if spec.watch:
                from maifi_udp.tournament.reports.watch import watching

                report = watching(plan.contest, path, _report_for(spec, path), engine.narrator.note)
                address = await watch.enter_async_context(report)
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


def _report_for(spec: Spec, path: Path) -> Path:
    """With no `db`, the results' folder is deleted after the run, so it needs another."""
    return (
        saved_report(path.resolve()) if spec.db else Path(mkdtemp(prefix="maifi-"), "report.html")
    )


class _Engine:
    def __init__(
        self,
        admitted: Admission,
        path: Path,
        store: Store,
        on_event: Callable[[events.Event], None],
    ) -> None:
        self._admitted, self._plan, self._contest = admitted, admitted.plan, admitted.plan.contest
        self._path, self._store, self._ledger = path, store, Ledger(self._contest)
        self._run_id = max(self._contest.runs, default=0) + 1
        self.narrator = Narrator(admitted, self._ledger, on_event)

    def begin(self, stack: AsyncExitStack) -> list[RemoteSeat]:
        """Enter the plan in the ledger, open the remote seats, and only then change the file."""
        plan, admitted, ledger, contest = self._plan, self._admitted, self._ledger, self._contest
        contest.runs[self._run_id] = Run(__version__, now := time.time(), now)
        contest.seed_was_shown = contest.has_been_complete  # Its last run may have been killed.
        ledger.reschedule(plan.schedule)
        for name in contest.bots.keys() & plan.remove:
            ledger.remove(name)
        for name, bot in admitted.entrants.items():
            if name in admitted.joining:
                self._enter(bot, admitted.series.get(name))
        for name, submission in admitted.submissions.items():
            ledger.amend(name, submission=submission)
        retried = {name for name in admitted.entrants if ledger.reinstate(name)}
        for name, reason in admitted.unfit.items():
            fault = Fault(FaultKind.CANNOT_RUN, f"it cannot run: {reason}")
            if name in admitted.submissions and admitted.submissions[name].source is None:
                fault = Fault(FaultKind.NO_ENTRY, reason)
            ledger.withdraw_from_all(name, fault)
        for bot in admitted.runnable:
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
        for bot in admitted.local:
            if bot.copy is None and (bot.name in admitted.joining or bot.name in retried):
                building.forget_copies(contest.bots[bot.name], self._path)
        for name in admitted.entrants:
            self._renew_the_logs(name)
        return seats

    def _enter(self, bot: Entrant, series: str | None) -> None:
        identity, files = self._admitted.identity_of(bot)
        command = getattr(bot, "command", [])
        self._ledger.enter(
            bot.name,
            command=command,
            fingerprint=identity,
            files=files,
            series=series,
            variant=bot.variant,
        )

    def _renew_the_logs(self, name: str) -> None:
        entry, is_joining = self._contest.bots[name], name in self._admitted.joining
        refusal = entry.submission and entry.submission.refusal
        for kind in Log:
            if is_joining or (kind is Log.REFUSED and not (refusal and refusal.version)):
                BotLog(self._path, entry, kind).clear()
        if trial := self._admitted.tried.get(name):
            BotLog(self._path, entry, Log.BUILD if is_joining else Log.REFUSED).copy_from(trial)

    def _admit(self, bot: LocalBot) -> None:
        plan, admitted, ledger, name = self._plan, self._admitted, self._ledger, bot.name
        will_play, files = self._contest.games_left(name), self._contest.bots[name].files
        if drift := admitted.drifts.get(name):
            files = drift.files
            if not self._contest.sheets[name].played():
                files = replace(files, neighbours=admitted.identity_of(bot)[1].neighbours)
                drift.changed_neighbours = []
            ledger.note_changed_files(name, drift.changed_files if will_play else [])
        if will_play and not (plan.terms.sandbox or bot.is_submission):
            files = replace(files, open_run=self._run_id)  # It may write to its folder.
        ledger.amend(name, files=files)
        if not plan.spec.keep_going:
            ledger.vouch_for(name)

    async def play(self, workers: Workers, seats: list[RemoteSeat]) -> None:
        spec, entries = self._plan.spec, self._contest.bots
        bots = [
            building.with_its_copy(bot, entries[bot.name], self._path)
            for bot in self._admitted.runnable
        ]
        submissions = [bot for bot in bots if bot.copy and self._contest.games_left(bot.name)]
        if unbuilt := [bot for bot in submissions if bot.build and not self._is_built(bot)]:
            self.narrator.note(f"building {counted(len(unbuilt), 'submission')}")
        await for_each(submissions, spec.jobs, self._prepare)
        logs = {bot.name: BotLog(self._path, entries[bot.name]) for bot in bots}
        runner = Runner(
            self._ledger,
            workers,
            {bot.name: (bot, logs[bot.name]) for bot in bots},
            exit_time=spec.exit_time,
            is_timed=bool({*spec.require} & {*CHECKS_OF_TIME}),
        )

        def on_tick() -> None:
            self._save(if_free=True)
            self.narrator.tell_withdrawals(logs)
            self.narrator.tell_progress()

        await runner.run(on_tick, [seat.run(spec.deadline) for seat in seats])
        on_tick()

    def seal(self, *, tells_the_seed: bool = False) -> dict[str, Drift]:
        """End the run in the file, and return how each bot's files changed while it played."""
        contest, drifts = self._contest, {}
        around = self._admitted.look_around()
        for bot in self._admitted.local:
            if (entry := contest.bots[bot.name]).files.open_run == self._run_id:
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

    def _is_built(self, bot: LocalBot) -> bool:
        return bot.name in self._admitted.tried or os.path.isdir(bot.copy or "")

    async def _prepare(self, bot: LocalBot) -> None:
        """A submission that cannot be got ready forfeits."""
        spec, terms, problem = self._plan.spec, self._plan.terms, None
        log, runs_here = (
            BotLog(self._path, self._contest.bots[bot.name], Log.BUILD),
            not spec.cluster,
        )
        if not self._is_built(bot):
            problem = await building.build(bot, terms, spec.build_time, log, runs_here=runs_here)
        if problem is None and not os.path.isdir(bot.copy or ""):
            building.store(bot)
        if problem := problem or building.why_it_cannot_start(bot, terms, runs_here=runs_here):
            self._ledger.withdraw_from_all(bot.name, problem)
            self.narrator.tell_withdrawals({bot.name: log})


@asynccontextmanager
async def _workers_for(admitted: Admission) -> AsyncIterator[Workers]:
    spec, terms = admitted.plan.spec, admitted.plan.terms
    if spec.cluster is None:
        async with LocalWorkers(spec.jobs) as local:
            yield local
        return
    try:
        from maifi_udp.tournament.workers.cluster import connect
    except ImportError:
        problem = '--cluster needs Dask; in the project\'s folder, run: pip install ".[cluster]"'
        raise MachineError(problem) from None
    # A submission's folder will have moved, so a worker is asked only for a program on its PATH.
    bots = [
        replace(bot, cwd=None, copy=None) if bot.is_submission else bot
        for bot in admitted.runnable
        if not (bot.is_submission and has_a_folder(bot.command[0]))
    ]
    async with connect(spec.cluster, bots, terms, keep_going=spec.keep_going) as workers:
        yield workers
