"""Settles which version of each bot plays. It changes nothing but the staging area's folders."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING

from maifi_udp.system.shell import has_a_folder
from maifi_udp.system.tasks import for_each
from maifi_udp.text.seeds import random_seed
from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.config.bots import words_of
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.engine.trial import try_out
from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.engine.workers.shard import Workers
from maifi_udp.tournament.entries.bot_files import Surroundings
from maifi_udp.tournament.entries.identity import CodeInUse, Drift
from maifi_udp.tournament.entries.source import Source, surroundings_of
from maifi_udp.tournament.entries.staging import StagingArea
from maifi_udp.tournament.errors import (
    BotChangedError,
    BotError,
    CannotRunError,
    MachineError,
    SettingError,
)
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.contest import version_of
from maifi_udp.tournament.model.entrants import Program, RefusedVersion
from maifi_udp.tournament.model.records import KnownFiles
from maifi_udp.tournament.play.commands import cannot_run, why_it_cannot_start
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.storage.botlog import BotLog

if TYPE_CHECKING:
    from maifi_udp.tournament.engine.workers.cluster import ClusterWorkers


async def admit(
    plan: Plan, staging: StagingArea, note: Callable[[str], None], cluster: "ClusterWorkers | None"
) -> "Admission":
    """Open the hand-ins and settle who plays. An error lists every bot's problem at once."""
    sources = list(map(staging.open, plan.sources))
    questions: list[str | Message] = []
    for hand_in in plan.inbox.hand_ins:
        await asyncio.sleep(0)  # Unpacking blocks, so a cancellation gets its chance first.
        try:
            sources.append(staging.receive(hand_in))
        except SettingError as error:
            questions += error.lines
    if questions:
        raise SettingError(*questions, setting="submissions")
    admission = Admission(plan, staging, sources, cluster)
    await admission.settle(note)
    return admission


class Admission:
    def __init__(
        self,
        plan: Plan,
        staging: StagingArea,
        sources: list[Source],
        cluster: "ClusterWorkers | None",
    ) -> None:
        self.plan = plan
        self._cluster = cluster
        self.sources = {source.name: source for source in sources}
        #: The bots that are new to the file, or are to be played afresh.
        self.joining: set[str] = set()
        #: Why each of these bots cannot run here. They forfeit.
        self.unfit: dict[str, str] = {}
        #: For each bot that keeps its games.
        self.drifts: dict[str, Drift] = {}
        #: The log of each new version that was built and tried. If it passed, it is joining.
        self.tried: dict[str, BotLog] = {}
        #: For each bot that is joining, the seed of its boards if that is not the contest's.
        self.series: dict[str, str | None] = {}
        self._staging = staging
        self._around = self.look_around()
        self._identities: dict[str, tuple[dict[str, str], KnownFiles]] = {}
        self.site = staging.site_for(plan.settings, self._around, cluster)

    @property
    def builds_at_once(self) -> int | None:
        """None is one for each core."""
        return (self._cluster and self._cluster.capacity) or self.plan.config.jobs

    @property
    def runnable(self) -> list[Source]:
        return [each for each in self.sources.values() if each.name not in self.unfit]

    def look_around(self) -> Surroundings:
        not_bots = [*self.plan.run_files, *self.plan.inbox.sources]
        return surroundings_of(self.sources.values(), not_bots)

    def code_in_use(self, name: str) -> CodeInUse:
        return self.sources[name].code_in_use(self.plan.contest.bots[name], self._around)

    def identity_of(self, bot: Source) -> tuple[dict[str, str], KnownFiles]:
        """The bot's fingerprint and files as they were when first asked, before any build."""
        if bot.name not in self._identities:
            around = self._around
            self._identities[bot.name] = bot.fingerprint(around), bot.known_files(around)
        return self._identities[bot.name]

    async def settle(self, note: Callable[[str], None]) -> None:
        config = self.plan.config
        sources = list(self.sources.values())
        if config.cluster is None:
            check_the_machine(self.plan.settings)  # A cluster's workers check their own.
        default = words_of(config.command) if config.command else None
        if any(each.submission and each.command == default for each in sources):
            check_the_default_command(self.plan)
        changed: dict[str, Message] = {}
        contenders = [each for each in sources if self._sort(each, changed)]
        self._refuse_to_start(changed)
        if contenders:
            note(f"trying {counted(len(contenders), 'new version')} on a few boards first")
            place = nullcontext(self._cluster) if self._cluster else LocalWorkers(config.jobs)
            async with place as workers:
                await for_each(contenders, self.builds_at_once, partial(self._try, workers))
            self._refuse_to_start({})
        self._choose_the_boards()

    def _sort(self, bot: Source, changed: dict[str, Message]) -> bool:
        """True for a new version that must be tried, before it takes an earlier one's place."""
        contest = self.plan.contest
        name = bot.name
        has_a_score = name in contest.bots and contest.sheets[name].played() > 0
        is_guarded = has_a_score and bot.keeps_its_last_version
        is_wanted = name not in contest.bots or name in self.plan.redo
        if reason := bot.why_unfit(self.site):
            if is_guarded:
                self._keep_the_last_version(bot, RefusedVersion("", reason))
                return False
            self.unfit[name] = reason
        elif not is_wanted:
            drift = bot.drift(contest, self._around, self.site)
            is_answered = name in self.plan.unchanged or not has_a_score
            if not drift.changes and (is_answered or not drift.questions):
                self.drifts[name] = drift
            elif contest.was_never_launched(name):
                is_wanted = True
            elif self.plan.config.accept_changes and bot.can_be_redone:
                is_wanted = True
                is_guarded = has_a_score
            elif refusal := bot.refusal_of(contest.bots[name], self._version_of(bot)):
                self._keep_the_last_version(bot, refusal)
            elif not drift.changes:
                changed[name] = Message(
                    "the folder of bot {!r} has changed since it played ({}); play it afresh "
                    "with {}, or if that is no part of it, add {}",
                    name,
                    listed(drift.questions),
                    Option("redo", name),
                    Option("unchanged", name),
                )
            else:
                changed[name] = Message(
                    "bot {!r} has changed since it played ({}); play it afresh with {}, or {}",
                    name,
                    listed(drift.changes),
                    Option("redo", name),
                    bot.hint_on_a_change(drift),
                )
        if is_wanted and not is_guarded:
            self.joining.add(name)
        return is_wanted and is_guarded

    async def _try(self, workers: Workers, bot: Source) -> None:
        log = BotLog(self._staging.scratch / "trials", self.plan.contest.bots[bot.name])
        version = self._version_of(bot)
        trial = await try_out(bot, self.site, self.plan.schedule, workers, log)
        if bot.keeps_its_last_version:
            self.tried[bot.name] = log
        if trial.has_finished_a_game or trial.problem is None:
            self.joining.add(bot.name)
        elif bot.keeps_its_last_version:
            self._keep_the_last_version(bot, RefusedVersion(version, trial.problem.note))
        else:
            self.unfit[bot.name] = f"its new version finished no game: {trial.problem.note}"

    def _keep_the_last_version(self, new: Source, refusal: RefusedVersion) -> None:
        last = new.last_version(self.site, self.plan.contest.bots[new.name], refusal)
        self.sources[new.name] = last
        if reason := last.why_unfit(self.site):
            self.unfit[new.name] = reason

    def _refuse_to_start(self, changed: dict[str, Message]) -> None:
        stoppers = {
            name: reason
            for name, reason in self.unfit.items()
            if not (self.sources[name].forfeits_if_unfit or self.plan.config.keep_going)
        }
        others_can = len(self.unfit) < len(self.sources) and self.plan.config.match is None
        lines = cannot_run(stoppers, others_can=others_can)
        if changed or stoppers:
            error = BotChangedError if changed else CannotRunError
            raise error(*changed.values(), *lines, bots=[*changed, *stoppers])

    def _choose_the_boards(self) -> None:
        """A bot that may have learnt the boards gets fresh ones, unless they are files."""
        contest = self.plan.contest
        config = self.plan.config
        fresh = random_seed()
        joining = [bot for name, bot in self.sources.items() if name in self.joining]
        exposed = [
            bot.name
            for bot in joining
            if not config.same_boards
            and bot.may_have_seen_the_boards(contest, is_a_new_version=self._is_new(bot))
        ]
        if exposed and contest.has_board_files:
            raise BotError(
                Message(
                    "{} may have seen replays of the boards from files, which cannot be replaced; "
                    "if nobody has seen them, add {same_boards}, or else start a new {db}",
                    listed(exposed),
                ),
                bots=exposed,
            )
        for bot in joining:
            if config.fresh_boards or bot.name in exposed:
                self.series[bot.name] = fresh
            elif bot.keeps_its_last_version and not self._is_new(bot):
                self.series[bot.name] = contest.bots[bot.name].series

    def _is_new(self, bot: Source) -> bool:
        entry = self.plan.contest.bots.get(bot.name)
        return entry is None or entry.version != self._version_of(bot)

    def _version_of(self, bot: Source) -> str:
        return version_of(*self.identity_of(bot))


def check_the_default_command(plan: Plan) -> None:
    """Raise if the organiser's default command cannot run, so that no team forfeits for that."""
    config = plan.config
    if config.command and not (config.cluster or config.keep_going or "PATH" in (config.env or {})):
        usual = Program(name="", command=words_of(config.command))
        why = why_it_cannot_start(usual, in_a_sandbox=plan.settings.sandbox)
        if why and not has_a_folder(usual.command[0]):
            raise MachineError(f"the contest's own command cannot run: {why}")
