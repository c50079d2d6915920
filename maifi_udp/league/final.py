"""The one final of a league: it is checked, the uploads are closed, and it is published."""

import asyncio
import dataclasses
import time
from collections.abc import Callable
from itertools import filterfalse
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.league.capacity import NO_WORKER, Capacity
from maifi_udp.league.jobs import Order, RetryLater, Tried, carry_out
from maifi_udp.league.keeping import keep_the_final
from maifi_udp.league.model import Final, LeagueError, Version
from maifi_udp.league.organising import League
from maifi_udp.league.scheduler import Scheduler
from maifi_udp.league.scores import public_score
from maifi_udp.league.standings import as_text, standings_now
from maifi_udp.system.hashing import file_hash
from maifi_udp.system.tasks import for_each
from maifi_udp.text.names import KnownNames
from maifi_udp.text.wording import counted
from maifi_udp.tournament.api.hosting import mark_as_published, resolve, stored_contest
from maifi_udp.tournament.api.reading import open_summary
from maifi_udp.tournament.api.settings import Config

_SECONDS_BETWEEN_LOOKS = 0.25


class FinalRound:
    """Each method raises a `TournamentError` that says what the organiser should mend."""

    def __init__(self, league: League, db: Path | None, *, keep_going: bool) -> None:
        """With `keep_going`, a version that cannot be played forfeits, and holds nothing up."""
        self._league = league
        self._config = league.config
        self._registry = league.registry
        self._keep_going = keep_going
        self.path = db or self._config.results

    def is_published(self) -> bool:
        """If it is, `path` must hold the very records that were published.

        A registry from an older backup knows no final, and takes it from the file.
        """
        if self._registry.final is None:
            contest = stored_contest(self.path)
            if not (
                contest and contest.is_published and contest.settings.seed == self._registry.seed
            ):
                return False
            self._registry.freeze(time.time())
            self._put_in_the_registry()
        if not self._league.protect_the_final(self.path):
            problem = f"the final is published, and {self.path} is not its file"
            raise LeagueError(f"{problem}; give that with --db, or restore it")
        return True

    def disqualified(self) -> list[str]:
        final = self._registry.final
        return sorted(self._registry.removed_teams().intersection(final.scores if final else ()))

    def winners(self) -> list[str]:
        verdict = self._registry.verdict
        return verdict.winners(self._registry.removed_teams()) if verdict else []

    async def close_the_league(self, say: Callable[[str], None], *, is_early_meant: bool) -> Config:
        """Close the uploads, wait for the last ones and their trials, and return what to play."""
        registry = self._registry
        closes_at = self._config.closes_at
        if closes_at and time.time() < closes_at and not (is_early_meant or registry.is_frozen):
            raise LeagueError(
                f"the league is open until {as_text(closes_at)}; wait until then, "
                "or add --now to close it for good at once"
            )
        self._league.check_the_machine()
        self._tournament()  # It refuses now, while nothing is closed.
        self._league.check_that_no_upload_is_unknown()
        if not (self._active() or registry.waiting()):
            raise LeagueError("no team has a version yet, so the league stays open")
        async with (capacity := Capacity(self._config)).kept_up_to_date():
            if not capacity.cores:
                say(f"{NO_WORKER} yet; waiting for one")
            while not capacity.cores:
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        await self._check_the_versions(say, capacity.lanes(for_trials=True))
        registry.retry_false_duplicates()
        registry.freeze(time.time())
        await self._wait_for_the_last_uploads(say)
        return self._tournament()

    def publish(self) -> None:
        """Put the final in the place of the standings, if every version could be started."""
        with open_summary(self.path, needs_scores=False) as summary:
            entries = summary.contest.bots
        withdrawals = (
            (each.team, withdrawal)
            for each in self._active()
            if each.team in entries
            for withdrawal in entries[each.team].withdrawals.values()
        )
        unstarted = {team: each.cause for team, each in withdrawals if each.is_provisional}
        self._refuse_if_any(unstarted, "so the final is not published yet")
        mark_as_published(self.path)
        self._put_in_the_registry()

    def _put_in_the_registry(self) -> None:
        with open_summary(self.path) as summary:
            scores = {bot.name: public_score(bot) for bot in summary.bots}
            final = Final(scores, summary.file.digest())
        keep_the_final(self._config, self._registry, self.path)
        table = standings_now(self._config, self._registry, final, is_closed=True)
        self._registry.publish(replace(final, standings=table))

    def _active(self) -> list[Version]:
        return [each for each in self._registry.active() if not each.is_reference_bot]

    async def _check_the_versions(self, say: Callable[[str], None], at_once: int) -> None:
        """Every upload that may play must be there, and this machine must be able to start it."""
        registry = self._registry
        store = self._league.store
        outcome = "so nothing was played" if registry.is_frozen else "so the league stays as it is"
        if lost := [each for each in registry.waiting() if not store.has(each.upload)]:
            raise self._league.missing_uploads(lost)
        problems = {each.team: why for each in self._active() if (why := self._why_not_whole(each))}
        self._refuse_if_any(problems, outcome)
        if registry.is_frozen or self._keep_going or not self._active():
            return

        async def recheck(version: Version) -> None:
            order = Order(self._config, version, store.of(version.upload), is_a_recheck=True)
            match await carry_out(order, lambda progress: None):
                case Tried(problem=str(problem)):
                    problems[version.team] = problem
                case RetryLater(problem):
                    raise LeagueError(f"{problem}; {outcome}")
                case None:
                    problems[version.team] = "the process that tried it died"

        say(f"checking that {counted(len(self._active()), 'active version')} can still play")
        await for_each(self._active(), at_once, recheck)
        self._refuse_if_any(problems, outcome)

    def _why_not_whole(self, version: Version) -> str | None:
        store = self._league.store
        upload = version.upload
        if upload is None or not store.has(upload):
            return f"the upload of its version {version.number} is missing from {store.folder}"
        if self._registry.checksum(upload) not in (
            None,
            file_hash(path := store.of(upload).upload),
        ):
            return f"{path} is not the file that it uploaded"
        return None

    def _refuse_if_any(self, problems: dict[str, str], outcome: str) -> None:
        if problems and not self._keep_going:
            raise LeagueError(
                *(f"{team} cannot play: {problem}" for team, problem in sorted(problems.items())),
                f"{counted(len(problems), 'team')} cannot play, {outcome}; mend that and run this "
                "again, or add --keep-going to let them forfeit",
            )

    async def _wait_for_the_last_uploads(self, say: Callable[[str], None]) -> None:
        """If no server runs, their trials are held here."""
        league = self._league
        registry = self._registry
        under_way = league.store.pending()
        if count := len(registry.waiting()) + len(under_way):
            say(f"uploads are closed; waiting for the trials of {counted(count, 'upload')}")
        # An upload is registered before it stops pending, so it is always in one of the two.
        while under_way & league.store.pending() or registry.waiting():
            with league.as_the_only_scheduler() as is_free:
                if is_free:
                    league.store.recover(registry.uploads())
                    scheduler = Scheduler(self._config, registry, league.store)
                    async with scheduler.capacity.kept_up_to_date():
                        await scheduler.run(until_all_are_tried=True)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    def _tournament(self) -> Config:
        """The final for the teams as they are now, checked against any games in the file."""
        league = self._league
        teams = self._registry.teams()
        uploads: dict[str, Path | None] = {n: None for n in teams if not teams[n].is_reference_bot}
        uploads |= dict.fromkeys(league.uninvited())
        for version in filterfalse(self._why_not_whole, self._active()):
            uploads[version.team] = league.store.of(version.upload).upload
        kept = stored_contest(self.path)
        present = KnownNames([*uploads, *self._config.reference_bots])
        gone = [name for name in kept.bots if name not in present] if kept else []
        tournament = self._config.final_config(uploads, self._registry.seed)
        tournament = dataclasses.replace(tournament, db=self.path, remove=gone)
        resolve(tournament, self.path, kept)
        return tournament
