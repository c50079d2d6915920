"""One run of a tournament, from its config to its standings.

    config -> plan -> admission -> engine -> director --shards--> workers
                                     |          `-> ledger <--records--'
                                     |-> storage
                                     `-> updates

It prints nothing and handles no signal. Cancelling it saves the games and ends every process.
"""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path

from msgspec.structs import replace

from maifi_udp import __version__
from maifi_udp.system.tasks import for_each
from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine import warnings
from maifi_udp.tournament.engine.admission import Admission, admit
from maifi_udp.tournament.engine.director import Director, ShardDirector
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.plan import Plan, resolve
from maifi_udp.tournament.engine.progress import ProgressTracker
from maifi_udp.tournament.engine.workers.connecting import cluster_of
from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.engine.workers.shard import Workers
from maifi_udp.tournament.entries.downloads.enrolment import left_behind
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.entries.staging import StagingArea
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.contest import Run
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.updates import Began, Ended, Note, Update
from maifi_udp.tournament.play.commands import not_ready
from maifi_udp.tournament.storage.botlog import BotLog, Log, builds_folder
from maifi_udp.tournament.storage.reader import open_if_any
from maifi_udp.tournament.storage.store import Store, open_store

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5


@asynccontextmanager
async def start_run(
    config: Config,
    path: Path,
    tell: Callable[[Update], None],
    workers: Workers | None = None,
    direct: Callable[[Plan], Director] | None = None,
) -> AsyncIterator["Engine"]:
    """Get ready to play what the file at `path` lacks, by default in shards on the `workers`."""
    with open_if_any(path) as file:
        kept = file.load() if file else None
        plan = resolve(config, path, kept)
        sealed = plan.contest.last_run and plan.contest.last_run.digest
        was_edited = bool(file and sealed and sealed != file.digest())
    async with AsyncExitStack() as stack:
        staging = stack.enter_context(
            closing(StagingArea(builds_folder(path.resolve()), config, plan.secrets))
        )
        cluster = await stack.enter_async_context(cluster_of(config, plan.settings))
        admitted = await admit(plan, staging, lambda line: tell(Note(line)), cluster)
        if cluster:
            await cluster.expect(admitted.runnable, keep_going=config.keep_going)
        if direct:
            director = direct(plan)
        else:
            workers = (
                workers or cluster or await stack.enter_async_context(LocalWorkers(config.jobs))
            )
            director = ShardDirector(admitted, workers, stack)
        engine = Engine(admitted, path, stack.enter_context(open_store(path, kept)), director, tell)
        staging.clear_up_after_others()  # Only now is this known to be the only runner.
        engine.begin()
        engine.announce(was_edited=was_edited)
        yield engine


class Engine:
    def __init__(
        self,
        admitted: Admission,
        path: Path,
        store: Store,
        director: Director,
        tell: Callable[[Update], None],
    ) -> None:
        self.contest = admitted.plan.contest
        self._admitted = admitted
        self._plan = admitted.plan
        self._path = path
        self._store = store
        self._ledger = Ledger(self.contest)
        self._director = director
        self._tell = tell
        self._run_id = max(self.contest.runs, default=0) + 1
        self._on_the_seats: list[Update] = []

    def announce(self, *, was_edited: bool) -> None:
        admitted = self._admitted
        sheets = self.contest.sheets
        kept = sum(sheet.games for name, sheet in sheets.items() if name not in admitted.unfit)
        self._tell(Began(self.contest, kept, sum(map(self.contest.games_left, admitted.sources))))
        if was_edited:
            self._tell(Note("this file's records were edited after its last run", True))
        for note in warnings.at_the_start(admitted):
            self._tell(note)
        for update in self._on_the_seats:
            self._tell(update)

    async def play(self) -> Ended:
        """Play, and seal the file. If it fails or is cancelled, it still saves the games."""
        try:
            await self._play()
        except BaseException:
            with suppress(TournamentError, OSError):
                for note in self._seal():
                    self._tell(note)
            raise
        return Ended(self.contest, list(self._admitted.sources), self._seal(tells_the_seed=True))

    def begin(self) -> None:
        """Enter the plan in the ledger, open the remote seats, and only then change the file."""
        plan = self._plan
        admitted = self._admitted
        ledger = self._ledger
        contest = self.contest
        contest.runs[self._run_id] = Run(__version__, now := time.time(), now)
        contest.seed_was_shown = contest.has_been_complete  # Its last run may have been killed.
        ledger.reschedule(plan.schedule)
        for name in contest.bots.keys() & plan.remove:
            ledger.remove(name)
        self._take_the_roster()
        for name, bot in admitted.sources.items():
            if name in admitted.joining:
                self._enter(bot)
            if bot.submission:
                ledger.amend(name, submission=bot.submission)
        retried = {name for name in admitted.sources if ledger.reinstate(name)}
        for name, reason in admitted.unfit.items():
            fault = Fault(FaultKind.CANNOT_RUN, f"it cannot run: {reason}")
            if (submission := admitted.sources[name].submission) and submission.source is None:
                fault = Fault(FaultKind.NO_ENTRY, reason)
            ledger.withdraw_from_all(name, fault)
        for bot in admitted.runnable:
            self._note_its_files(bot)
        self._on_the_seats = self._director.open_seats(ledger, self._save)
        self._save()
        for name, bot in admitted.sources.items():
            if name in admitted.joining or name in retried:
                folder = bot.footprint.cwd if bot.footprint else None
                admitted.site.builds.forget(contest.bots[name], but=folder)
            self._renew_the_logs(name)

    def _take_the_roster(self) -> None:
        if roster := self._plan.inbox.roster:
            self.contest.roster = roster.header
            for name, submission in left_behind(
                roster, self.contest, self._admitted.sources
            ).items():
                if submission is None:
                    self._ledger.remove(name, leaves_a_trace=False)
                else:
                    self._ledger.amend(name, submission=submission)

    def _enter(self, bot: Source) -> None:
        fingerprint, files = self._admitted.identity_of(bot)
        self._ledger.enter(
            bot.name,
            command=bot.command,
            fingerprint=fingerprint,
            files=files,
            series=self._admitted.series.get(bot.name),
            variant=bot.variant,
        )

    def _renew_the_logs(self, name: str) -> None:
        entry = self.contest.bots[name]
        is_joining = name in self._admitted.joining
        refusal = entry.submission and entry.submission.refusal
        for kind in Log:
            if is_joining or (kind is Log.REFUSED and not (refusal and refusal.version)):
                BotLog(self._path, entry, kind).clear()
        if trial := self._admitted.tried.get(name):
            BotLog(self._path, entry, Log.BUILD if is_joining else Log.REFUSED).copy_from(trial)

    def _note_its_files(self, bot: Source) -> None:
        plan = self._plan
        admitted = self._admitted
        ledger = self._ledger
        name = bot.name
        will_play = self.contest.games_left(name)
        files = self.contest.bots[name].files
        if drift := admitted.drifts.get(name):
            if drift.fingerprint:
                ledger.amend(name, fingerprint=drift.fingerprint)
            if drift.questions and bot.footprint:
                drift.accept_the_neighbours(bot.footprint)
                if self.contest.sheets[name].played():
                    ledger.declare_unchanged(name, drift.questions)
            files = drift.files
        may_write_to_them = bot.footprint and not (
            plan.settings.sandbox or bot.footprint.is_enclosed
        )
        if will_play and may_write_to_them:
            files = replace(files, open_run=self._run_id)
        ledger.amend(name, files=files)
        if not plan.config.keep_going:
            ledger.vouch_for(name)

    async def _play(self) -> None:
        progress = ProgressTracker(self._ledger, self._admitted.sources)
        entries = self.contest.bots
        programs = await self._prepare(progress)
        logs = {bot.name: BotLog(self._path, entries[bot.name]) for bot in programs}

        def on_tick() -> None:
            self._save(if_free=True)
            for withdrawal in progress.new_withdrawals(logs):
                self._tell(withdrawal)
            self._tell(progress.advanced())

        await self._director.play({bot.name: (bot, logs[bot.name]) for bot in programs}, on_tick)
        on_tick()

    def _seal(self, *, tells_the_seed: bool = False) -> list[Note]:
        """End the run in the file, and say how each bot's files changed while it played."""
        contest = self.contest
        drifts = {}
        around = self._admitted.look_around()
        for bot in self._admitted.sources.values():
            if contest.bots[bot.name].files.open_run == self._run_id:
                drift = bot.drift(contest, around, self._admitted.site, has_just_played=True)
                drift.forget_the_lost_neighbours()  # Deleting a file is output too.
                self._ledger.amend(bot.name, files=drift.files)
                drifts[bot.name] = drift
        contest.seed_was_shown |= tells_the_seed and contest.is_complete
        self._store.write(contest, self._ledger.changes)
        contest.runs[self._run_id] = contest.runs[self._run_id]._replace(
            seen_at=time.time(), finished=contest.is_complete, digest=self._store.digest()
        )
        self._save()
        return list(warnings.on_rewritten_files(drifts))

    def _save(self, *, if_free: bool = False) -> None:
        run = self.contest.runs[self._run_id]
        if time.time() - run.seen_at >= _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self.contest.runs[self._run_id] = run._replace(seen_at=time.time())
        self._store.write(self.contest, self._ledger.changes)
        self._store.commit(if_free=if_free)

    async def _prepare(self, progress: ProgressTracker) -> list[Program]:
        """Get ready each bot that has games left. One that cannot be got ready forfeits."""
        site = self._admitted.site
        entries = self.contest.bots
        sources = [bot for bot in self._admitted.runnable if self.contest.games_left(bot.name)]
        unbuilt = [bot for bot in sources if bot.needs_a_build(site, entries[bot.name])]
        if own := [bot.name for bot in unbuilt if not bot.submission]:
            self._tell(Note(f"building {listed(own)}"))
        if handed_in := len(unbuilt) - len(own):
            self._tell(Note(f"building {counted(handed_in, 'submission')}"))
        programs = []
        keeps_going = self._plan.config.keep_going

        async def prepare(bot: Source) -> None:
            log = BotLog(self._path, entries[bot.name], Log.BUILD)
            match await bot.prepare(site, log, entries[bot.name]):
                case Program() as program:
                    programs.append(program)
                case Fault() as fault if not (bot.forfeits_if_unfit or keeps_going):
                    raise not_ready(bot.name, fault)
                case Fault() as fault:
                    self._ledger.withdraw_from_all(bot.name, fault)
                    for update in progress.new_withdrawals({bot.name: log}):
                        self._tell(update)

        await for_each(sources, self._admitted.builds_at_once, prepare)
        return programs
