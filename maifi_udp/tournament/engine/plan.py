"""Settles what a run will play: the spec, held against the results file. It only reads."""

import os
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from msgspec import structs

from maifi_udp.text.names import KnownNames
from maifi_udp.text.wording import in_seconds
from maifi_udp.tournament.config.bots import check_distinct
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.schedule import check_against_the_file, plan_schedule
from maifi_udp.tournament.errors import ConflictError, SettingError
from maifi_udp.tournament.intake.inbox import Inbox
from maifi_udp.tournament.intake.secrets import Secrets, run_files
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.entrants import BUILTIN, Entrant, LocalBot, RemoteEntrant
from maifi_udp.tournament.model.judging import CHECKS_OF_TIME
from maifi_udp.tournament.scoring.race import FEWEST_GAMES
from maifi_udp.tournament.scoring.rules import QUICKEST_SECONDS

# Those that are quick, and play on any install.
_USUAL_BOTS = ("random", "simple", "exact")


class Plan:
    def __init__(self, spec: Config, path: Path | None, kept: Contest | None) -> None:
        """`kept` is what the file holds. It refuses wrong settings, and looks at no bot's files."""
        self.spec, self._path = spec, path
        if kept and kept.is_published:
            problem = f"{path} holds a league's final, which must not change; give another --db"
            raise ConflictError(problem, path=path)
        self.schedule = plan_schedule(spec, kept)
        self.terms = self.schedule.stages[0].terms
        #: What the run goes on with, or starts from.
        self.contest = kept or Contest(*self.schedule, seed_was_drawn=spec.seed is None)
        #: The results, the contest file and any board files, which belong to no bot.
        self.run_files = run_files(spec, path)
        self.inbox = Inbox(spec, self.run_files)
        #: Those that were handed in are blanks, until they have been admitted.
        self.entrants = [*spec.entrants, *(each.blank() for each in self.inbox.hand_ins)]
        check_distinct(entrant.name for entrant in self.entrants)
        self._spell_names_as_stored()
        names = KnownNames({*self.contest.bots, *(entrant.name for entrant in self.entrants)})
        self.redo = list(map(names.meant_by, spec.redo))
        self.remove = list(map(names.meant_by, spec.remove))
        if baseline := self.schedule.judging.baseline:
            judging = replace(self.schedule.judging, baseline=names.meant_by(baseline))
            self.schedule = self.schedule._replace(judging=judging)
        self.entrants = self.entrants or _usual_entrants(kept, self.remove)
        if kept and path:
            check_against_the_file(self.schedule, kept, path)
        self._check_that_settings_agree()
        self._check_the_names()

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.spec, self._path, self.inbox.sources)

    @property
    def local(self) -> list[LocalBot]:
        return [entrant for entrant in self.entrants if isinstance(entrant, LocalBot)]

    @property
    def remote(self) -> list[RemoteEntrant]:
        return [entrant for entrant in self.entrants if isinstance(entrant, RemoteEntrant)]

    def _spell_names_as_stored(self) -> None:
        """A bot stays itself when a spreadsheet or another system has respelt its name."""
        given = {entrant.name for entrant in self.entrants}
        absent = KnownNames(self.contest.bots.keys() - given)
        new = KnownNames(given - self.contest.bots.keys())

        def as_stored(name: str) -> str:
            stored = absent.spelling_of(name)
            return stored if new.spelling_of(stored) == name else name

        self.entrants = [structs.replace(e, name=as_stored(e.name)) for e in self.entrants]
        self.inbox.hand_ins = [e._replace(name=as_stored(e.name)) for e in self.inbox.hand_ins]

    def _check_that_settings_agree(self) -> None:
        spec, stages = self.spec, self.schedule.stages
        only_files = all(stage.terms.from_files for stage in stages)
        as_given = "boards from files are played as given; leave out"
        if self.remote and (spec.seed is not None or not self.contest.seed_was_drawn):
            problem = (
                "remote entrants could guess a chosen seed; leave out --seed, and start a new file"
            )
            raise SettingError(problem, setting="seed")
        self._check_that_times_compare()
        self._check_the_stop_rule()
        if only_files and spec.fresh_boards:
            raise SettingError(f"{as_given} --fresh-boards", setting="fresh_boards")
        if only_files and spec.independent_boards and not stages[0].name:
            raise SettingError(f"{as_given} --independent-boards", setting="independent_boards")
        if spec.deadline is not None and not self.remote:
            problem = "--deadline is for remote entrants; add --remote, or leave it out"
            raise SettingError(problem, setting="deadline")
        for mount in filterfalse(os.path.exists, spec.mounts or ()):
            raise SettingError(
                f"{mount!r} in mounts does not exist; check the path", setting="mounts"
            )
        if spec.provide and not os.path.isdir(spec.provide):
            problem = f"provide names {str(spec.provide)!r}, which is not a folder; check the path"
            raise SettingError(problem, setting="provide")
        if spec.mounts and not self.terms.sandbox:
            raise SettingError(
                "mounts is for the sandbox; add --sandbox, or leave it out", setting="mounts"
            )

    def _check_the_stop_rule(self) -> None:
        (first, *others), judging = self.schedule.stages, self.schedule.judging
        if judging.until_best and others:
            problem = "--until-best finds the best bot on one kind of board, and this has stages"
            raise SettingError(
                f"{problem}; keep one, or give --until-decided", setting="until_best"
            )
        if judging.until_best and first.games < FEWEST_GAMES:
            problem = f"--until-best needs {FEWEST_GAMES} games or more, since half are the final's"
            raise SettingError(f"{problem}; give more", setting="games")
        if judging.until_decided and others and self.remote:
            problem = "a remote entrant is shown its boards in one order, so no stage can end early"
            raise SettingError(f"{problem}; leave out --until-decided", setting="until_decided")

    def _check_that_times_compare(self) -> None:
        spec, races = self.spec, [s.terms for s in self.schedule.stages if s.terms.is_a_race]
        if any(terms.game_time <= QUICKEST_SECONDS for terms in races):
            quickest = in_seconds(QUICKEST_SECONDS)
            problem = f"a win in {quickest} scores in full for speed; give a longer --game-time"
            raise SettingError(problem, setting="game_time")
        needs = ["--score speed"] * bool(races)
        needs += [f"--require {check}" for check in spec.require if check in CHECKS_OF_TIME]
        if needs and (self.remote or spec.cluster):
            where = "a remote entrant's network" if self.remote else "each machine of a cluster"
            cure = "--remote" if self.remote else "--cluster"
            raise SettingError(
                f"{needs[0]} compares times, and {where} has a speed of its own; leave out {cure}",
                setting="score" if races else "require",
            )

    def _check_the_names(self) -> None:
        spec, judging, entrants = (
            self.spec,
            self.schedule.judging,
            {bot.name: bot for bot in self.entrants},
        )
        for name in self.redo:
            if isinstance(entrants.get(name), RemoteEntrant):
                raise SettingError(
                    f"remote entrant {name!r} has seen its boards; start a new file", setting="redo"
                )
            if name not in entrants:
                raise SettingError(
                    Message("{} names no bot of this run; add it with {bot}", Option("redo", name)),
                    setting="redo",
                )
        for name in self.remove:
            if name not in self.contest.bots and not self.contest.earlier_versions_of(name):
                raise SettingError(
                    f"--remove {name!r} names no bot of the results; check the name",
                    setting="remove",
                )
            if name in entrants:
                raise SettingError(
                    f"{name!r} would play again; take away its folder, or leave out --bot for it",
                    setting="remove",
                )
        names = [name for name in {**self.contest.bots, **entrants} if name not in self.remove]
        judging.check_the_baseline(names)
        if not judging.count_comparisons(len(names)) and (flag := judging.stop_flag):
            raise SettingError(
                f"{flag} needs two bots to compare; add one with --bot",
                setting=flag.removeprefix("--").replace("-", "_"),
            )
        spec.check_against(judging, names)


def _usual_entrants(kept: Contest | None, removed: list[str]) -> list[Entrant]:
    """If none is named. A command is never run just because a results file names it."""
    if kept is None:
        return [LocalBot(name=name, command=[BUILTIN + name]) for name in _USUAL_BOTS]
    entrants = [entry.entrant() for entry in kept.bots.values() if entry.name not in removed]
    return [bot for bot in entrants if isinstance(bot, RemoteEntrant) or bot.builtin]
