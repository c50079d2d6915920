"""Settles a run's stages: the boards, games and clocks of each, held against what the file has.

A tournament that asks for no stages has one with no name, whose settings are the tournament's own.
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import msgspec

from maifi_udp.boardfiles.folders import read_minefields
from maifi_udp.game.rules import resolve
from maifi_udp.seeds import random_seed
from maifi_udp.settings import Given, applied
from maifi_udp.settings.board import BoardSettings, RuleSettings
from maifi_udp.text.wording import counted
from maifi_udp.tournament.config.checking import as_flag, keys_of, problems_in
from maifi_udp.tournament.config.config import (
    DRAWING_SETTINGS,
    MAX_GAMES,
    SIZE_SETTINGS,
    Config,
    Stage,
)
from maifi_udp.tournament.config.stand_ins import drawn_like
from maifi_udp.tournament.errors import ConflictError, SettingError
from maifi_udp.tournament.model.contest import Contest, Schedule
from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.judging import DEFAULT_CAP, Judging
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.model.terms import Conditions, Terms, in_bytes

_CHANGES_SHOWN = 8
_GAMES_IN_A_FIRST_TURN = 1000
# Bots take turns more often, and there are more launches to tell the noise by.
_SHARD_GAMES_IN_A_RACE = 50


def plan_schedule(spec: Config, kept: Contest | None) -> Schedule:
    """Raises `SettingError`, or `ConflictError` for what the file cannot go on with."""
    old = {stage.name: stage for stage in kept.stages} if kept else {}
    judging = _judging(spec.given, kept.judging if kept else Judging())
    tables: dict[str | None, Given] = {
        name: stage.given for name, stage in spec.stage_specs.items()
    }
    tables = tables or {name: {} if name else spec.given for name in old or [None]}
    for name in old.keys() - tables.keys():
        played = f"the stage {name!r} has been played" if name else "the results file has no stages"
        cure = "keep its [[stage]]" if name else "leave them out"
        if old[name].variant or (spec.stage_variants and not name):
            cure = "keep its values in --vary" if name else "vary no board setting or clock"
        raise ConflictError(f"{played}; {cure}, or give another --db")

    shared = asdict(
        kept.terms if kept else Terms(seed=random_seed(), sandbox=bool(spec.submissions))
    )
    blank = Terms(**{name: value for name, value in shared.items() if name not in keys_of(Stage)})
    stages, sizes, all_files = [], [], []
    for number, name in enumerate({**old, **tables}, 1):
        stage = old.get(name) or PlannedStage(id=number if name else 0, name=name, terms=blank)
        given = _merged(spec.given, tables[name], has_files=stage.terms.from_files)
        with problems_in(f"the stage {name!r}: " if name else ""):
            stored = kept.deck.boards_of(stage) if kept else []
            if spec.has_stand_ins:
                files = stored or list(map(drawn_like, _boards(given, [])))
            else:
                files = _boards(given, stored)
            terms = _terms(given, stage.terms)
        if terms.is_a_race and not stage.games and "shard_games" not in given:
            terms = replace(terms, shard_games=_SHARD_GAMES_IN_A_RACE)
        games = len(files) if "boards" in given else stage.games or Stage.games
        if (
            judging.stops_early
            and not files
            and not (stage.games and kept and kept.judging.stops_early)
        ):
            games = max(DEFAULT_CAP, games)
        if (games := given.get("games", games)) < stage.games and name:
            raise ConflictError(
                f"the stage {name!r} has {stage.games} games; keep them, or give another --db"
            )
        points = given.get("points", 1 if spec.stages else stage.points)
        variant = stage.variant or spec.stage_variants.get(name)
        stages.append(msgspec.structs.replace(stage, terms=terms, points=points, variant=variant))
        sizes.append(games)
        all_files.append(files)
    if sum(sizes) > MAX_GAMES:
        raise SettingError(f"the stages have over {MAX_GAMES} games in all; give fewer")
    in_use = kept.highest_number if kept else 0
    stages = _numbered(stages, sizes, in_use, in_turns=judging.stops_early)
    boards = {
        game: board
        for stage, files in zip(stages, all_files, strict=True)
        for game, board in zip(stage.numbers(), files, strict=False)
    }
    return Schedule(stages, boards, judging)


def _judging(given: Given, kept: Judging) -> Judging:
    """A stop rule that is given takes the place of the file's."""
    rules = [name for name in ("until_decided", "until_best") if given.get(name)]
    if rules[1:]:
        problem = "--until-decided and --until-best each say when to stop; give one"
        raise SettingError(problem, setting="until_best")
    return applied(given, replace(kept, until_decided=False, until_best=False) if rules else kept)


def _numbered(
    stages: list[PlannedStage], sizes: list[int], in_use: int, *, in_turns: bool
) -> list[PlannedStage]:
    """With so many games each. Under the stop rule they take turns, in blocks that double.

    All of them then get on together, and the numbers that are never played lie mostly at the end.
    """
    stages = stages[:]
    while [stage.games for stage in stages] != sizes:
        for place, (stage, size) in enumerate(zip(stages, sizes, strict=True)):
            turn = max(_GAMES_IN_A_FIRST_TURN, 2 * stage.games) if in_turns else size
            stages[place] = stage.resized(min(size, turn), in_use)
            in_use = max(in_use, stages[place].last)
    return stages


def check_against_the_file(schedule: Schedule, kept: Contest, path: Path) -> None:
    if changes := list(dict.fromkeys(_differences(schedule, kept)))[:_CHANGES_SHOWN]:
        problem = f"{path} was made with other settings ({'; '.join(changes)})"
        raise ConflictError(f"{problem}; keep them, or give another --db", path=path)


def _differences(schedule: Schedule, kept: Contest) -> Iterator[str]:
    for old, new in zip(kept.stages, schedule.stages, strict=False):
        before, now = old.terms.as_settings(), new.terms.as_settings()
        for name in (name for name in before if _value(name, before) != _value(name, now)):
            change = f"was {before[name]}, now {now[name]}".replace("None", "unset")
            is_its_own = old.name is not None and name in keys_of(Stage)
            setting = f"in the stage {old.name!r}, {name}" if is_its_own else as_flag(name)
            yield f"{setting} {'differs' if name in ('seed', 'board', 'boards') else change}"
        if schedule.judging.stops_early:
            if new.games < (played := old.games_up_to(kept.highest_played)):
                yield f"--games is {new.games}, and it has played {played}"
        elif new.games < old.games:
            yield f"--games was {old.games}, now {new.games}"
    if kept.judging.stops_early and not schedule.judging.stops_early:
        # Where it stopped depends on its results, so a fixed count's test would not hold.
        yield f"{kept.judging.stop_flag} was on"


def _value(name: str, terms: Given) -> object:
    """So that 1GB and 1024MB are equal."""
    return in_bytes(terms[name]) if name in ("memory", "disk") and terms[name] else terms[name]


def _merged(defaults: Given, own: Given, *, has_files: bool) -> Given:
    """A stage's own keys, over those of the tournament that make sense for it."""
    unused: tuple[str, ...] = ()
    if has_files or "boards" in own:
        unused = DRAWING_SETTINGS
    elif "preset" in own or "board" in own:
        unused = SIZE_SETTINGS
    return {**{name: value for name, value in defaults.items() if name not in unused}, **own}


def _boards(given: Given, kept: list[StoredBoard]) -> list[StoredBoard]:
    """Those that the results file has, and then any new files. Empty if boards are drawn."""
    if not kept and "boards" not in given:
        return []
    for name in keys_of(RuleSettings):
        if name in given:
            raise SettingError(f"boards from files are played as given; leave out {as_flag(name)}")
    boards = dict(kept)
    for name, rows in read_minefields(Path(given["boards"])) if "boards" in given else ():
        if boards.setdefault(name, "\n".join(rows)) != "\n".join(rows):
            raise ConflictError(
                f"the board {name} has changed since it was played; rename it, or give another --db"
            )
    if given.get("games", 0) > len(boards):
        found = counted(len(boards), "board")
        raise SettingError(f"{found} found, and each is played once; leave out --games")
    return [StoredBoard(*board) for board in boards.items()]


def _terms(given: Given, base: Terms) -> Terms:
    """What was not given comes from `base`."""
    board = applied(given, BoardSettings())
    arguments = board.rule_arguments()
    if arguments["minefield"] is not None:
        raise SettingError(
            f"{board.board} is a fixed minefield, so every game would be the same; "
            "give a shape of . and N, or play it once with --boards"
        )
    base_rules, from_files = base.rules(), base.from_files or "boards" in given
    if from_files and applied(given, base, Conditions).scores_odds:
        raise SettingError(
            "boards from files have no odds, since their mines were not dealt at random; "
            "score them by wins",
            setting="score",
        )
    rules = resolve(base_rules, **arguments)
    before, now = asdict(base), asdict(applied(given, base, Conditions))
    return replace(
        base,
        **{
            name: now[name]
            for name in keys_of(Conditions)
            if _value(name, now) != _value(name, before)
        },
        from_files=from_files,
        seed=board.series() or base.seed,
        width=rules.outline.width,
        height=rules.outline.height,
        mines=rules.mines,
        first_click=rules.first_click.value,
        shape=base.shape if rules.outline.blank == base_rules.outline.blank else arguments["shape"],
    )
