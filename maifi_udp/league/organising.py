"""What an organiser does: serve the league, invite and remove teams, and hold the final."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from maifi_udp.league.charter import Charter
from maifi_udp.league.model import Final, LeagueError
from maifi_udp.league.registry import Registry
from maifi_udp.league.scheduler import Scheduler
from maifi_udp.league.scores import public_score
from maifi_udp.league.shelf import Shelf
from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.system.locks import lock_file
from maifi_udp.text.names import KnownNames, tidied
from maifi_udp.text.wording import counted
from maifi_udp.tournament.engine.admission import check_the_default_command
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.errors import CannotRunError
from maifi_udp.tournament.intake.roster import Roster
from maifi_udp.tournament.play.commands import cannot_run, why_it_cannot_run
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.spec.bots import checked_name
from maifi_udp.tournament.spec.settings import Spec
from maifi_udp.tournament.storage.reader import open_if_any, open_results
from maifi_udp.transport.bind import TCP, bind, url
from maifi_udp.transport.traffic import Traffic

_SECONDS_BETWEEN_LOOKS = 0.25

Say = Callable[[str], None]


class League:
    """Each method raises a `TournamentError` that says what the organiser should mend."""

    def __init__(self, path: Path) -> None:
        self.charter = charter = Charter(path)
        self.registry = Registry(charter.folder, charter.rules_key, charter.chosen_seed)
        self.shelf = Shelf(charter.folder)

    def close(self) -> None:
        self.registry.close()

    def invite(self, names: Sequence[str]) -> dict[str, str]:
        """With no names, the students of the roster who have no token yet."""
        if not names:
            if self.charter.roster is None:
                raise LeagueError(
                    "whom shall it invite? Name the teams, or add a roster to the file"
                )
            names = self._uninvited()
        if self.registry.is_frozen:
            raise LeagueError("the final has begun, so no team can enter any more")
        names = self._as_teams(names)
        return self.registry.invite(names)

    def remove(self, names: Sequence[str]) -> None:
        teams = [name for name, team in self.registry.teams().items() if not team.is_yardstick]
        names = list(map(KnownNames(teams).meant_by, names))
        for name in (name for name in names if name not in teams):
            cure = suggest(name, teams) if teams else "none has been invited"
            raise LeagueError(f"the league has no team {name!r}; {cure}")
        self.registry.remove(names)

    async def serve(self, host: str, port: int, say: Say, warn: Say) -> None:
        """Until it is cancelled. It says its address once it is ready."""
        from maifi_udp.league.routes import Routes, refusals
        from maifi_udp.server.http.listener import listening

        charter, registry = self.charter, self.registry
        self._check_the_machine()
        with self._as_the_only_scheduler() as is_free, ExitStack() as stack:
            if not is_free:
                raise LeagueError(f"{charter.path.name} is being served already; stop that first")
            sockets = [stack.enter_context(each) for each in bind(host, port, (TCP,))]
            if {*charter.yardsticks} != {n for n, t in registry.teams().items() if t.is_yardstick}:
                registry.set_yardsticks(charter.yardsticks, time.time())
            registry.migrate_scores(charter.rules_key_of_1_5)
            self.shelf.keep_only(registry.uploads())
            scheduler = Scheduler(charter, registry, self.shelf)
            routes = Routes(charter, registry, self.shelf, scheduler).all()
            async with listening(sockets, routes, Traffic(), refusals):
                say(url("http", host, sockets[0].getsockname()[1]))
                if charter.chosen_seed:
                    warn("a seed that a person chose can be guessed from its published hash")
                await scheduler.run()

    async def freeze(self, say: Say, **flags: object) -> Spec:
        """Close the uploads, wait for the trials of the last ones, and return the final's spec."""
        self._check_the_machine()
        with open_if_any(path := Path(self._final_spec(flags).db or "")) as file:
            kept = file.load(with_sheets=False) if file else None
        if self.registry.final and kept is None:
            raise LeagueError(f"the final is published, and {path} is not its file; give that --db")
        teams = [*(self._final_spec(flags).hand_ins or ()), *self.charter.yardsticks]
        present = KnownNames(teams)
        flags["remove"] = [name for name in (kept.bots if kept else ()) if name not in present]
        Plan(
            spec := self._final_spec(flags), path, kept
        )  # It refuses now, while nothing is closed.
        if not (any((spec.hand_ins or {}).values()) or self.registry.waiting()):
            raise LeagueError("no team has a version yet, so the league stays open")
        self.registry.freeze(time.time())
        if waiting := self.registry.waiting():
            say(f"uploads are closed; waiting for the trials of {counted(len(waiting), 'upload')}")
        while self.registry.waiting():
            with self._as_the_only_scheduler() as is_free:
                if is_free:
                    scheduler = Scheduler(self.charter, self.registry, self.shelf)
                    await scheduler.run(until_all_are_tried=True)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        return self._final_spec(flags)

    def publish(self, results: Path) -> None:
        """Put the final in the place of the standings."""
        with open_results(results) as file:
            standings = Standings(file.load())
            scores = {bot.name: public_score(file, bot) for bot in standings.bots}
            self.registry.publish(Final(scores, file.digest()))

    def _as_teams(self, names: Sequence[str]) -> list[str]:
        """Each name as its team spells it. One that only resembles a team's may be a mistake."""
        known, teams = self.registry.names_ever_used(), []
        for name in names:
            typed = name if name in known else checked_name(tidied(name))
            spellings = KnownNames(known)
            team = spellings.meant_by(typed)
            if team in spellings and team not in known:
                other = spellings.spelling_of(team)
                raise LeagueError(f"there is a team {other!r}; spell it so, or give another name")
            if team in KnownNames(self.charter.yardsticks):
                raise LeagueError(f"the name {team!r} belongs to a [[bot]]; give another")
            known.add(team)
            teams.append(team)
        return teams

    def _uninvited(self) -> list[str]:
        known, roster = KnownNames(self.registry.names_ever_used()), self.charter.roster
        students = Roster(roster, ()).students if roster else []
        return [student.id for student in students if student.id not in known]

    def _final_spec(self, flags: dict[str, object]) -> Spec:
        teams = self.registry.teams()
        uploads: dict[str, Path | None] = {n: None for n in teams if not teams[n].is_yardstick}
        uploads |= dict.fromkeys(self._uninvited())
        for version in self.registry.active():
            if version.team in uploads:
                uploads[version.team] = self.shelf.of(version.upload).upload
        return self.charter.final_spec(uploads, self.registry.seed, **flags)

    def _check_the_machine(self) -> None:
        """Else each job would fail alike, with only the log to tell."""
        plan = Plan(spec := self.charter.final_spec({}, None), None, None)
        check_the_machine(plan.terms, may_do_without=False)
        check_the_default_command(spec, plan.terms)
        yardsticks = (bot for bot in plan.local if bot.name in self.charter.yardsticks)
        reasons = {bot.name: why_it_cannot_run(bot, in_a_sandbox=True) for bot in yardsticks}
        if unfit := {name: reason for name, reason in reasons.items() if reason}:
            raise CannotRunError(*cannot_run(unfit), bots=unfit)

    @contextmanager
    def _as_the_only_scheduler(self) -> Iterator[bool]:
        with (self.charter.folder / "lock").open("ab") as file:
            try:
                lock_file(file)
            except BlockingIOError:
                is_free = False
            else:
                is_free = True
            yield is_free
