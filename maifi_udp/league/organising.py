"""What an organiser does: serve the league, and invite and remove teams."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.keeping import keep_the_final, restore_the_results
from maifi_udp.league.model import LeagueError, State, Version
from maifi_udp.league.registry import Registry
from maifi_udp.league.reloading import follow_the_file
from maifi_udp.league.scheduler import Scheduler
from maifi_udp.league.uploads import UploadStore
from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.system.locks import lock_file
from maifi_udp.system.tasks import task_group
from maifi_udp.text.names import KnownNames, name_key, tidied
from maifi_udp.text.wording import listed
from maifi_udp.tournament.api.checking import check_the_sandbox_and_the_bots
from maifi_udp.tournament.api.hosting import (
    digest_of,
    mark_as_published,
    stored_contest,
    teams_of_the_roster,
)
from maifi_udp.tournament.api.settings import checked_name
from maifi_udp.tournament.errors import ResultsFileError
from maifi_udp.transport.bind import TCP, bind, url
from maifi_udp.transport.traffic import Traffic

_LOST = "the league lost its files; upload it again, at no cost in quota"

Say = Callable[[str], None]


class League:
    """Each method raises a `TournamentError` that says what the organiser should mend."""

    def __init__(self, path: Path) -> None:
        self.config = config = LeagueConfig(path)
        self.registry = Registry(config.folder, config.rules_key, config.chosen_seed)
        self.store = UploadStore(config.folder)

    def close(self) -> None:
        self.registry.close()

    def invite(self, names: Sequence[str]) -> dict[str, str]:
        """A new token for each. With no names, for those on the roster who have none yet."""
        if not names:
            if self.config.roster is None:
                raise LeagueError(
                    "whom shall it invite? Name the teams, or add a roster to the file"
                )
            names = self.uninvited()
        names = self._as_teams(names)
        final = self.registry.final
        entered = {*self.registry.teams(), *(final.scores if final else ())}
        if self.registry.is_frozen and not entered.issuperset(names):
            raise LeagueError("the final has begun, so no team can enter any more")
        return self.registry.invite(names)

    def remove(self, names: Sequence[str]) -> None:
        teams = [name for name, team in self.registry.teams().items() if not team.is_reference_bot]
        names = list(map(KnownNames(teams).meant_by, names))
        for name in (name for name in names if name not in teams):
            hint = suggest(name, teams) if teams else "none has been invited"
            raise LeagueError(f"the league has no team {name!r}; {hint}")
        self.registry.remove(names)

    async def serve(
        self, host: str, port: int, say: Say, warn: Say, *, forgets_missing: bool = False
    ) -> None:
        """Until it is cancelled. It says its address once it is ready."""
        from maifi_udp.league.routes import Routes, refusals
        from maifi_udp.server.http.listener import listening

        config = self.config
        registry = self.registry
        self.check_the_machine()
        with self.as_the_only_scheduler() as is_free, ExitStack() as stack:
            if not is_free:
                raise LeagueError(f"{config.path.name} is being served already; stop that first")
            self._check_the_uploads(forgets_missing=forgets_missing)
            sockets = [stack.enter_context(each) for each in bind(host, port, (TCP,))]
            if {*config.reference_bots} != {
                n for n, t in registry.teams().items() if t.is_reference_bot
            }:
                registry.set_reference_bots(config.reference_bots, time.time())
            registry.migrate_scores(config.rules_key_of_1_5)
            registry.retry_false_duplicates()
            with suppress(ResultsFileError):  # The table does not need that file.
                self.protect_the_final(config.results)
            scheduler = Scheduler(config, registry, self.store)
            routes = Routes(config, registry, self.store, scheduler).all()
            async with (
                scheduler.capacity.kept_up_to_date(),
                listening(sockets, routes, Traffic(), refusals),
                task_group() as tasks,
            ):
                say(url("http", host, sockets[0].getsockname()[1]))
                if config.chosen_seed:
                    warn("a seed that a person chose can be guessed from its published hash")
                tasks.create_task(follow_the_file(config))
                await scheduler.run()

    def _as_teams(self, names: Sequence[str]) -> list[str]:
        """Each name as its team spells it. One that only resembles a team's may be a mistake."""
        known = set(self.registry.team_ids())
        spellings = KnownNames(known)
        reference_bots = KnownNames(self.config.reference_bots)
        teams = []
        for name in names:
            typed = name if name in known else checked_name(tidied(name))
            team = spellings.meant_by(typed)
            if team in spellings and team not in known:
                other = min(each for each in known if name_key(each) == name_key(team))
                if other in teams:
                    raise LeagueError(f"{other!r} and {team!r} are the same name; give one")
                raise LeagueError(f"there is a team {other!r}; spell it so, or give another name")
            if team in reference_bots:
                raise LeagueError(f"the name {team!r} belongs to a [[bot]]; give another")
            if team not in known:
                known.add(team)
                spellings.add(team)
            teams.append(team)
        return teams

    def uninvited(self) -> list[str]:
        known = KnownNames(set(self.registry.team_ids()))
        teams = teams_of_the_roster(self.config.final_config({}, None))
        return [team for team in teams if team not in known]

    def check_that_no_upload_is_unknown(self) -> None:
        """Refuse to go on if an upload is not in the database, since it is some team's work."""
        before = self.registry.uploads()  # A server may be adding and pruning them meanwhile.
        unknown = self.store.unknown(before)
        if unknown := sorted({*unknown} & {*self.store.unknown(self.registry.uploads())}):
            raise LeagueError(
                f"league.db does not know the uploads {' '.join(unknown)} in {self.store.folder}; "
                "restore a newer league.db if you have one, or else move them out of that folder"
            )

    def protect_the_final(self, path: Path) -> bool:
        """False unless the file holds the published final. Release 1.5 did not mark or keep it."""
        if (final := self.registry.final) is None:
            return False
        if path == self.config.results:
            restore_the_results(self.config, path)
        if (contest := stored_contest(path)) is None or digest_of(path) != final.digest:
            return False
        if not contest.is_published:
            mark_as_published(path)
        keep_the_final(self.config, self.registry, path)
        return True

    def missing_uploads(self, versions: Sequence[Version]) -> LeagueError:
        names = listed(
            [f"{each.upload} (version {each.number} of {each.team})" for each in versions]
        )
        return LeagueError(
            f"{self.store.folder} lacks {names}; restore them to those very paths, "
            "or if they are lost for good, run league serve once with --forget-missing"
        )

    def _check_the_uploads(self, *, forgets_missing: bool) -> None:
        """The registry and the folder must agree. Only the one scheduler may call this."""
        registry = self.registry
        self.check_that_no_upload_is_unknown()
        kept = (each for each in registry.versions() if each.upload and not each.is_reference_bot)
        missing = [each for each in kept if not self.store.has(each.upload)]
        if missing and not forgets_missing:
            raise self.missing_uploads(missing)
        for version in missing:
            self.store.make_pending(version.upload or "")
            with registry.transaction():
                registry.set_upload(version, None)
                if version.state is State.WAITING:
                    registry.settle(version, State.FAILED, _LOST)
        self.store.recover(registry.uploads())

    def check_the_machine(self) -> None:
        """Fail at once if the sandbox or a reference bot cannot run, since every job would fail."""
        check_the_sandbox_and_the_bots(self.config.final_config({}, None))

    @contextmanager
    def as_the_only_scheduler(self) -> Iterator[bool]:
        with (self.config.folder / "lock").open("ab") as file:
            try:
                lock_file(file)
            except BlockingIOError:
                is_free = False
            else:
                is_free = True
            yield is_free
