"""Settles what a run will play: the user's wishes, held against what the file already has."""

import shlex
import sys
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.seeds import random_seed
from maifi_udp.settings import Given
from maifi_udp.text.wording import listed
from maifi_udp.tournament.engine.commands import cannot_run, why_it_cannot_run
from maifi_udp.tournament.engine.staging import check_against_the_file, plan_schedule
from maifi_udp.tournament.engine.visibility import with_their_views
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.contest import Schedule
from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.entrants import BUILTIN, Entrant, LocalBot, RemoteEntrant
from maifi_udp.tournament.model.judging import Judging, Requirements
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.sandbox import bubblewrap
from maifi_udp.tournament.spec.bots import check_distinct
from maifi_udp.tournament.spec.settings import RunSettings, Spec
from maifi_udp.tournament.spec.submissions import submission, submitted_folders
from maifi_udp.tournament.storage.botlog import kept_beside
from maifi_udp.tournament.storage.opening import holds_results
from maifi_udp.tournament.storage.results import Results, open_results
from maifi_udp.tournament.storage.store import Store
from maifi_udp.tournament.versions.bot_files import Surroundings
from maifi_udp.tournament.versions.identity import Comparison, compare, fingerprint, known_files

# Those that are quick, and play on any install.
_USUAL_BOTS = ("random", "simple", "exact")
_CHANGES_SHOWN = 8
_FILES_CURE = ". If it does not use those files, list the ones it does under files in a TOML file"


@dataclass
class Plan:
    path: Path
    stages: list[PlannedStage]
    settings: RunSettings
    judging: Judging
    requirements: Requirements
    seed_was_drawn: bool
    entrants: list[Entrant]
    redo: list[str]
    remove: list[str]
    #: The results, the contest file and any board files, which belong to no bot.
    run_files: list[Path]
    #: Those from files, by game.
    boards: dict[int, StoredBoard]
    #: Why each of these bots cannot run here. Under `--keep-going` they forfeit.
    unfit: dict[str, str] = field(default_factory=dict)

    @property
    def terms(self) -> Terms:
        """Good for what all the stages share."""
        return self.stages[0].terms

    @property
    def local(self) -> list[LocalBot]:
        return [entrant for entrant in self.entrants if isinstance(entrant, LocalBot)]

    @property
    def remote(self) -> list[RemoteEntrant]:
        return [entrant for entrant in self.entrants if isinstance(entrant, RemoteEntrant)]

    @property
    def runnable(self) -> list[LocalBot]:
        return [bot for bot in self.local if bot.name not in self.unfit]

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.local, self.run_files)

    def joining(self, kept: Results) -> list[Entrant]:
        """Those that are new to the file, or are to be played afresh."""
        return [bot for bot in self.entrants if bot.name in self.redo or bot.name not in kept.bots]


def make_plan(spec: Spec, path: Path) -> Plan:
    """Refuse what cannot be played, without writing anything."""
    given = spec.given
    boards = [spec.boards, *(stage.boards for stage in spec.stage_specs.values())]
    run_files = [*kept_beside(path), *map(Path, filter(None, [spec.contest_file, *boards]))]
    folders = submitted_folders(str(spec.submissions), run_files) if spec.submissions else []
    entrants = [*spec.entrants, *(submission(folder, given) for folder in folders)]
    check_distinct(entrant.name for entrant in entrants)
    with open_results(path) if holds_results(path) else nullcontext() as kept:
        schedule = plan_schedule(spec, kept)
        plan = Plan(
            path,
            schedule.stages,
            spec,
            schedule.judging,
            spec,
            kept.seed_was_drawn if kept else "seed" not in given,
            entrants or _usual_entrants(kept, spec.remove),
            spec.redo,
            list(dict.fromkeys(spec.remove)),
            run_files,
            schedule.boards,
        )
        if kept:
            _check_terms(plan, kept)
        _check_wishes(plan, given)
        _check_judging(plan, kept)
        _confine(plan)
        _check_bots(plan, kept)
        return plan


def apply_plan(plan: Plan, store: Store) -> dict[str, Comparison]:
    """Begin the run, and return how each bot that keeps its games compares with what it was.

    The caller commits, once nothing else can keep the run from starting.
    """
    _check_terms(plan, store)  # Again: another runner may have come first.
    comparisons = _check_bots(plan, store)
    around = plan.surroundings
    store.add_boards(plan.boards)
    fresh = plan.joining(store)
    for name in plan.remove:
        store.remove(store.bot(name))
    series = random_seed() if plan.settings.fresh_boards else None
    for entrant in fresh:
        store.enter(entrant, fingerprint(entrant, around), series)
    store.aim(plan.stages, plan.judging, has_other_bots=bool(fresh or plan.remove))
    for entrant in plan.entrants:
        if entrant in fresh:
            files = known_files(entrant, around)
        elif entrant.name in comparisons:
            files = comparisons[entrant.name].files
        else:
            continue
        stored = store.bots[entrant.name]
        will_play = store.games_left(stored) and entrant.name not in plan.unfit
        is_built = isinstance(entrant, LocalBot) and entrant.build
        may_write = will_play and not (plan.terms.sandbox or is_built)
        store.set_files(stored, replace(files, open_run=store.run_id if may_write else None))
    for name, reason in plan.unfit.items():
        store.withdraw_from_all(store.bots[name], f"it cannot run: {reason}")
    store.begin_run()
    return comparisons


def note_what_bots_wrote(plan: Plan, store: Store) -> dict[str, Comparison]:
    """Once they have stopped playing. Returns what changed meanwhile, for each."""
    comparisons, around = {}, plan.surroundings
    for bot in plan.local:
        stored = store.bots[bot.name]
        if stored.files is not None and stored.files.open_run == store.run_id:
            comparisons[bot.name] = compare(bot, stored, around, store.runs, has_just_played=True)
            store.set_files(stored, replace(comparisons[bot.name].files, open_run=None))
    return comparisons


def _usual_entrants(kept: Results | None, removed: list[str]) -> list[Entrant]:
    """If none is named. A command is never run just because a results file names it."""
    if kept is None:
        return [LocalBot(name=name, command=[BUILTIN + name]) for name in _USUAL_BOTS]
    entrants = [stored.entrant() for stored in kept.bots.values() if stored.name not in removed]
    return [
        entrant for entrant in entrants if isinstance(entrant, RemoteEntrant) or entrant.builtin
    ]


def _confine(plan: Plan) -> None:
    if plan.terms.memory and sys.platform != "linux":
        raise TournamentError("only Linux tells a bot's memory; run there, or leave out --memory")
    if not plan.terms.sandbox:
        if plan.settings.mounts:
            raise TournamentError("mounts is for the sandbox; add --sandbox, or leave it out")
        return
    # On a cluster the workers check their own, and only builds run here.
    if plan.settings.cluster is None or any(bot.build for bot in plan.local):
        bubblewrap.check()
    bots = with_their_views(
        plan.local, plan.surroundings, plan.run_files, list(map(str, plan.settings.mounts or []))
    )
    confined = {bot.name: bot for bot in bots}
    plan.entrants = [confined.get(entrant.name, entrant) for entrant in plan.entrants]


def _check_wishes(plan: Plan, given: Given) -> None:
    if plan.remote and ("seed" in given or not plan.seed_was_drawn):
        raise TournamentError(
            "remote entrants could guess a chosen seed; leave out --seed, and start a new file"
        )
    if plan.settings.fresh_boards and all(stage.terms.from_files for stage in plan.stages):
        raise TournamentError("boards from files are played as given; leave out --fresh-boards")
    if plan.settings.deadline is not None and not plan.remote:
        raise TournamentError("--deadline is for remote entrants; add --remote, or leave it out")
    for name in plan.redo:
        if name in [entrant.name for entrant in plan.remote]:
            raise TournamentError(f"remote entrant {name!r} has seen its boards; start a new file")
        if name not in [entrant.name for entrant in plan.local]:
            raise TournamentError(f"--redo {name!r} names no local bot of this run; add its --bot")


def _check_judging(plan: Plan, kept: Results | None) -> None:
    names = dict.fromkeys(kept.bots if kept else ())
    for name in plan.remove:
        if name not in names:
            raise TournamentError(f"--remove {name!r} names no bot of {plan.path}; check the name")
        if name in [bot.name for bot in plan.entrants]:
            raise TournamentError(f"{name!r} would play again; take away its folder or its --bot")
        del names[name]
    names |= dict.fromkeys(bot.name for bot in plan.entrants)
    if not plan.judging.comparisons(names) and plan.judging.until_decided:
        raise TournamentError("--until-decided needs two bots to compare; add one with --bot")
    plan.requirements.check_against(plan.judging, names)


def _check_terms(plan: Plan, kept: Results) -> None:
    check_against_the_file(Schedule(plan.stages, plan.boards, plan.judging), kept, plan.path)


def _check_bots(plan: Plan, kept: Results | None) -> dict[str, Comparison]:
    """Refuse with every bot's problem at once, so that a class is mended in one pass."""
    comparisons, problems, around = {}, [], plan.surroundings
    for entrant in plan.entrants:
        name, is_submission = entrant.name, isinstance(entrant, LocalBot) and entrant.is_submission
        # On a cluster, the workers say what they can run.
        if (
            isinstance(entrant, LocalBot)
            and (plan.settings.cluster is None or entrant.builtin is not None or entrant.flaw)
            and (reason := why_it_cannot_run(entrant, in_a_sandbox=plan.terms.sandbox))
        ):
            plan.unfit[name] = reason
        elif kept is not None and name in kept.bots and name not in plan.redo:
            comparisons[name] = found = compare(entrant, kept.bots[name], around, kept.runs)
            if found.changes:
                problems.append(
                    f"bot {name!r} has changed since it played in {kept.path} "
                    f"({listed(found.changes)}); play it afresh with "
                    f"{shlex.join(['--redo', name])}, or give it a new name"
                    + (_FILES_CURE if "file " in found.changes[0] and not is_submission else "")
                )
    stoppers = {
        bot.name: plan.unfit[bot.name]
        for bot in plan.local
        if bot.name in plan.unfit and not (bot.is_submission or plan.settings.keep_going)
    }
    if stoppers:
        problems += cannot_run(stoppers, others_can=len(plan.unfit) < len(plan.entrants))
    if problems:
        raise TournamentError(*problems)
    return comparisons
