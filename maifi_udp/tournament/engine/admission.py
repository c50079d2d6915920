"""Settles which version of each bot plays. It changes nothing but the desk's own folders."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.seeds import random_seed
from maifi_udp.system.shell import has_a_folder
from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.config.bots import words_of
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.engine.tasks import for_each
from maifi_udp.tournament.engine.visibility import with_their_views
from maifi_udp.tournament.entries import building
from maifi_udp.tournament.entries.bot_files import Surroundings
from maifi_udp.tournament.entries.describing import as_it_was_built
from maifi_udp.tournament.entries.identity import Drift, compare, fingerprint, known_files
from maifi_udp.tournament.entries.receiving import Desk
from maifi_udp.tournament.entries.trial import try_out
from maifi_udp.tournament.errors import (
    BotChangedError,
    BotError,
    CannotRunError,
    MachineError,
    SettingError,
)
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.contest import version_of
from maifi_udp.tournament.model.entrants import (
    Entrant,
    LocalBot,
    Refusal,
    RemoteEntrant,
    Submission,
)
from maifi_udp.tournament.model.records import KnownFiles
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.play.commands import cannot_run, why_it_cannot_run
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.workers.local import LocalWorkers


class Admission:
    def __init__(self, plan: Plan, path: Path, desk: Desk) -> None:
        self.plan, self._path, self._desk = plan, path, desk
        self.entrants = {entrant.name: entrant for entrant in plan.entrants}
        self.submissions: dict[str, Submission] = {}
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
        self._sources = plan.inbox.sources
        self._identities: dict[str, tuple[dict[str, str], KnownFiles]] = {}

    @property
    def local(self) -> list[LocalBot]:
        return [each for each in self.entrants.values() if isinstance(each, LocalBot)]

    @property
    def _handed_in(self) -> list[LocalBot]:
        return [bot for bot in self.local if bot.is_submission]

    @property
    def runnable(self) -> list[LocalBot]:
        return [bot for bot in self.local if bot.name not in self.unfit]

    @cached_property
    def surroundings(self) -> Surroundings:
        return self.look_around()

    def look_around(self) -> Surroundings:
        bots = [bot for bot in self.local if bot.flaw is None]
        return Surroundings(bots, [*self.plan.run_files, *self._sources])

    def identity_of(self, bot: Entrant) -> tuple[dict[str, str], KnownFiles]:
        """As it was when first asked, which for a submission is before its build."""
        if bot.name not in self._identities:
            around = self.surroundings
            self._identities[bot.name] = fingerprint(bot, around), known_files(bot, around)
        return self._identities[bot.name]

    async def settle(self, note: Callable[[str], None]) -> None:
        """It refuses with every bot's problem at once, so that all are mended in one pass."""
        plan, config = self.plan, self.plan.config
        for hand_in in plan.inbox.hand_ins:
            await asyncio.sleep(0)  # Unpacking blocks, so a cancellation gets its chance first.
            bot, self.submissions[hand_in.name] = self._desk.receive(hand_in)
            self.entrants[bot.name] = bot
        self._confine()
        if config.command and any(
            bot.command == words_of(config.command) for bot in self._handed_in
        ):
            check_the_default_command(config, plan.terms)
        changed: dict[str, Message] = {}
        contenders = [bot for bot in self.local[:] if self._sort(bot, changed)]
        for remote in plan.remote:
            self._sort(remote, changed)
        self._refuse_to_start(changed)
        if contenders:
            note(f"trying {counted(len(contenders), 'new version')} on a few boards first")
            async with LocalWorkers(config.jobs) as workers:
                await for_each(contenders, config.jobs, lambda bot: self._try(bot, workers))
            self._refuse_to_start({})
        self._choose_the_boards()

    def _choose_the_boards(self) -> None:
        """A bot that may have learnt the boards gets fresh ones, unless they are files."""
        contest, config, fresh = self.plan.contest, self.plan.config, random_seed()
        joining = [bot for name, bot in self.entrants.items() if name in self.joining]
        exposed = (
            [] if config.same_boards else [b.name for b in joining if self._may_know_boards(b)]
        )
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
            elif bot.name in self.submissions and self._is_unchanged(bot):
                self.series[bot.name] = contest.bots[bot.name].series

    def _may_know_boards(self, bot: Entrant) -> bool:
        """An author's own bot may too, but there nobody gains by it."""
        contest = self.plan.contest
        if isinstance(bot, RemoteEntrant):  # A report shows the boards that have been played.
            return contest.highest_played > 0
        is_news = bot.is_submission and bot.name not in self.unfit and not self._is_unchanged(bot)
        return is_news and self._has_been_complete

    def _is_unchanged(self, bot: Entrant) -> bool:
        entry = self.plan.contest.bots.get(bot.name)
        return entry is not None and entry.version == version_of(*self.identity_of(bot))

    @cached_property
    def _has_been_complete(self) -> bool:
        return self.plan.contest.has_been_complete

    def _sort(self, bot: Entrant, changed: dict[str, Message]) -> bool:
        """True for a new version that must be tried, before it takes an earlier one's place."""
        contest, config, name = self.plan.contest, self.plan.config, bot.name
        has_a_score = name in contest.bots and contest.sheets[name].played() > 0
        is_guarded = has_a_score and name in self.submissions
        is_wanted = name not in contest.bots or name in self.plan.redo
        if isinstance(bot, LocalBot) and (reason := self._why_unfit(bot)):
            if is_guarded:
                self._keep_the_earlier(bot, Refusal("", reason))
                return False
            self.unfit[name] = reason
        elif not is_wanted:
            copy = building.copy_of(contest.bots[name], self._path)
            drift = compare(bot, contest.bots[name], self.surroundings, contest.runs, copy=copy)
            if not drift.changes:
                self.drifts[name] = drift
            elif contest.was_never_launched(name):
                is_wanted = True
            elif config.accept_changes and isinstance(bot, LocalBot):
                is_wanted, is_guarded = True, has_a_score
            elif isinstance(bot, LocalBot) and (refusal := self._refusal_of(bot)):
                self._keep_the_earlier(bot, refusal)
            else:
                changed[name] = _has_changed(bot, drift)
        if is_wanted and not is_guarded:
            self.joining.add(name)
        return is_wanted and is_guarded

    def _why_unfit(self, bot: LocalBot) -> str | None:
        """A submission is checked once it has been built, and a cluster's workers check theirs."""
        if bot.is_submission or (self.plan.config.cluster and bot.builtin is None):
            return bot.flaw
        return why_it_cannot_run(bot, in_a_sandbox=self.plan.terms.sandbox)

    def _refusal_of(self, bot: LocalBot) -> Refusal | None:
        """That of this very version, by an earlier run."""
        known = self.plan.contest.bots[bot.name].submission
        refusal = known.refusal if known and bot.is_submission else None
        return (
            refusal if refusal and refusal.version == version_of(*self.identity_of(bot)) else None
        )

    async def _try(self, bot: LocalBot, workers: LocalWorkers) -> None:
        plan, problem, version = self.plan, None, ""
        log = BotLog(self._desk.scratch / "trials", plan.contest.bots[bot.name])
        if bot.is_submission:
            version, self.tried[bot.name] = version_of(*self.identity_of(bot)), log
            problem = await building.build(bot, plan.terms, plan.config.build_time, log)
        if problem is None:
            trials = await try_out(bot, plan.schedule.stages, plan.schedule.boards, workers, log)
            problem = trials[0].problem if all(trial.problem for trial in trials) else None
        if problem is None:
            self.joining.add(bot.name)
        elif bot.is_submission:
            self._keep_the_earlier(bot, Refusal(version, problem.note))
        else:
            self.unfit[bot.name] = f"its new version finished no game: {problem.note}"

    def _keep_the_earlier(self, new: LocalBot, refusal: Refusal) -> None:
        """It plays any games that it has left from its copy in the store."""
        name, entry = new.name, self.plan.contest.bots[new.name]
        self.submissions[name] = replace(
            entry.submission or Submission(),
            student=self.submissions[name].student,
            refusal=refusal,
        )
        copy = building.copy_of(entry, self._path)
        with suppress(OSError, SettingError), problems_in():
            earlier = as_it_was_built(
                name, copy, entry.command, self.plan.config.submission_defaults()
            )
            self.entrants[name] = replace(
                earlier, cwd=str(copy), copy=str(copy), shown=new.shown, hidden=new.hidden
            )
            return
        self.unfit[name] = f"the copy of its earlier version is gone from {copy.parent.name}"

    def _refuse_to_start(self, changed: dict[str, Message]) -> None:
        stoppers = {
            name: reason
            for name, reason in self.unfit.items()
            if not (name in self.submissions or self.plan.config.keep_going)
        }
        lines = cannot_run(stoppers, others_can=len(self.unfit) < len(self.entrants))
        if changed or stoppers:
            error = BotChangedError if changed else CannotRunError
            raise error(*changed.values(), *lines, bots=[*changed, *stoppers])

    def _confine(self) -> None:
        plan = self.plan
        if plan.config.cluster is None or any(bot.build for bot in self.local):
            check_the_machine(plan.terms)  # A cluster's workers check their own.
        if plan.terms.sandbox:
            bots = with_their_views(
                self.local, self.surroundings, self._sources, plan.secrets, plan.config.mounts or []
            )
            self.entrants |= {bot.name: bot for bot in bots}


def check_the_default_command(config: Config, terms: Terms) -> None:
    """It is the organiser's own, so no team forfeits for want of its program."""
    if config.command and not (config.cluster or config.keep_going or "PATH" in (config.env or {})):
        usual = LocalBot(name="", command=words_of(config.command))
        why = why_it_cannot_run(usual, in_a_sandbox=terms.sandbox)
        if why and not has_a_folder(usual.command[0]):
            raise MachineError(f"the contest's own command cannot run: {why}")


def _has_changed(bot: Entrant, drift: Drift) -> Message:
    template = "bot {!r} has changed since it played ({}); play it afresh with {}, or "
    if getattr(bot, "is_submission", False):
        template += "every changed one with {accept_changes}"
    else:
        template += "give it a new name"
        if not drift.settings:
            template += ". If it does not use those files, set its files to the ones it does"
    return Message(template, bot.name, listed(drift.changes), Option("redo", bot.name))
