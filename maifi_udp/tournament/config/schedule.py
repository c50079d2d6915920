"""Settles a run's stages: the boards, games and clocks of each, held against what the file has."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from msgspec import structs

from maifi_udp.boardfiles.folders import read_minefields
from maifi_udp.boardfiles.making import no_guess_rules
from maifi_udp.game.rules import resolve
from maifi_udp.settings import Given, applied, given_in
from maifi_udp.settings.board import RuleSettings
from maifi_udp.text.seeds import checked_seed, random_seed
from maifi_udp.text.wording import counted
from maifi_udp.tournament.config.checking import keys_of, problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.match import DEFAULT_ROUNDS
from maifi_udp.tournament.config.stages import (
    DEFAULT_GAMES,
    DRAWING_SETTINGS,
    MAX_GAMES,
    SIZE_SETTINGS,
    StageConfig,
)
from maifi_udp.tournament.config.stand_ins import drawn_like
from maifi_udp.tournament.errors import ConflictError, SettingError
from maifi_udp.tournament.messages import Message, Option, joined
from maifi_udp.tournament.model.contest import Contest, Schedule
from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.judging import (
    AWAITED_CHECKS,
    DEFAULT_CAP,
    FEWEST_LAUNCHES,
    USUAL_LAUNCHES,
    Judging,
    StopRule,
)
from maifi_udp.tournament.model.scores import ScoreName
from maifi_udp.tournament.model.settings import LATEST_REVISION, StageSettings, in_bytes
from maifi_udp.tournament.model.stages import DEFAULT_STAGE, Marking, PlannedStage

_CHANGES_SHOWN = 8
_GAMES_IN_A_FIRST_TURN = 1000
# Bots take turns more often, and there are more launches to tell the noise by.
_MOST_TIMED_SHARD_GAMES = 50
# The settings that are stored as they were given.
_OF_A_STAGE = ("no_guess", "score", "move_time", "game_time", "start_time", "shard_games")
_OF_THE_CONTEST = ("independent_boards", "sandbox", "memory", "disk", "processes")


def plan_schedule(config: Config, kept: Contest | None) -> Schedule:
    """Raises `SettingError`, or `ConflictError` for what the file cannot go on with."""
    old = {stage.name: stage for stage in kept.stages} if kept else {}
    wanted = _wanted_stages(config, old)
    shared = _shared_settings(config, kept)
    stop_rule = _stop_rule(config, kept.stop_rule if kept else None)
    stages = []
    sizes = []
    all_files = []
    for number, name in enumerate({**old, **wanted}, 1):
        before = old.get(name) or PlannedStage(id=number if name else 0, name=name, settings=shared)
        own = _inheriting(wanted[name], config, has_files=before.settings.from_files)
        with problems_in(f"the stage {name!r}: " if name else ""):
            stored = kept.deck.boards_of(before) if kept else []
            if config.has_stand_ins:
                files = stored or list(map(drawn_like, _boards(own, [])))
            else:
                files = _boards(own, stored)
            settings = _settings(own, before, shared)
        size = _size(own, before, files, stop_rule)
        if not before.games:
            settings = _for_a_new_stage(settings, size, own, config)
        _, variant = config.stage_configs.get(name, (None, None))
        usual_points = 1 if config.stages else before.points
        stage = structs.replace(
            before,
            settings=settings,
            points=usual_points if own.points is None else own.points,
            marking=_marking(own) if config.stages else before.marking,
            variant=before.variant or variant,
            stop_rule=stop_rule,
        )
        stages.append(stage)
        sizes.append(size)
        all_files.append(files)
    if sum(sizes) > MAX_GAMES:
        raise SettingError(f"the stages have over {MAX_GAMES} games in all; give fewer")
    stages = _numbered(stages, sizes, kept.highest_number if kept else 0)
    boards = {
        game: board
        for stage, files in zip(stages, all_files, strict=True)
        for game, board in zip(stage.numbers(), files, strict=False)
    }
    judging = applied(given_in(config), kept.judging if kept else Judging())
    if stop_rule and config.require:
        judging = replace(judging, awaited=tuple(c for c in AWAITED_CHECKS if c in config.require))
    return Schedule(stages, boards, judging)


def check_against_the_file(schedule: Schedule, kept: Contest, path: Path) -> None:
    if changes := {str(each): each for each in _differences(schedule, kept)}:
        shown = joined("; ", list(changes.values())[:_CHANGES_SHOWN])
        problem = "{} was made with other settings ({}); keep them, or give another {db}"
        raise ConflictError(Message(problem, path, shown), path=path)


def _wanted_stages(config: Config, old: dict[str, PlannedStage]) -> dict[str, StageConfig]:
    """A config that names no stage goes on with those of the file, or has the default one."""
    wanted = {name: stage for name, (stage, _) in config.stage_configs.items()}
    if not wanted:
        default = applied(given_in(config), StageConfig())
        return {name: StageConfig() if name else default for name in old or [DEFAULT_STAGE]}
    for name in old.keys() - wanted.keys():
        if name:
            problem = "the stage {!r} has been played; "
            problem += "keep its values in {vary}" if old[name].variant else "keep its [[stage]]"
        else:
            is_a_sweep = any(variant for _, variant in config.stage_configs.values())
            problem = "the results file has no stages; "
            problem += "vary no board setting or clock" if is_a_sweep else "leave them out"
        raise ConflictError(Message(problem + ", or give another {db}", name))
    return wanted


def _shared_settings(config: Config, kept: Contest | None) -> StageSettings:
    """What is the same in every stage, with the defaults for all else."""
    first = (
        kept.settings
        if kept
        else StageSettings(seed=random_seed(), sandbox=bool(config.submissions))
    )
    with problems_in():
        seed = first.seed if config.seed is None else checked_seed(config.seed)
    stored = asdict(first)
    given = given_in(config)
    shared = {name: stored[name] for name in _OF_THE_CONTEST}
    for name in shared.keys() & given.keys():
        if _value(name, given) != _value(name, stored):
            shared[name] = given[name]
    settings = StageSettings(seed=seed, **shared)
    if config.match is None:
        return settings
    min_turn = first.min_turn if config.match.min_turn is None else config.match.min_turn
    return replace(
        settings, in_rounds=True, min_turn=min_turn, score=ScoreName.SPEED, no_guess=True
    )


def _stop_rule(config: Config, kept: StopRule | None) -> StopRule | None:
    """The stop rule that is given, or else that of the file."""
    asked = {rule: getattr(config, rule) for rule in StopRule}
    if all(asked.values()):
        problem = Message("{until_decided} and {until_best} each say when to stop; give one")
        raise SettingError(problem, setting="until_best")
    if kept and asked[kept] is False:
        kept = None
    return next((rule for rule in StopRule if asked[rule]), kept)


def _inheriting(own: StageConfig, config: Config, *, has_files: bool) -> StageConfig:
    """A stage's own settings, over those of the tournament that make sense for it."""
    unused: tuple[str, ...] = ()
    if has_files or own.boards:
        unused = DRAWING_SETTINGS
    elif own.preset or own.board:
        unused = SIZE_SETTINGS
    inherited = {name: value for name, value in given_in(config).items() if name not in unused}
    return applied(inherited | given_in(own), StageConfig())


def _marking(own: StageConfig) -> Marking | None:
    return None if own.marks is None else Marking(own.marks, own.full_marks_at or 1)


def _boards(own: StageConfig, kept: list[StoredBoard]) -> list[StoredBoard]:
    """The boards that the results file has, and then any new files. Empty if boards are drawn."""
    if not (kept or own.boards):
        return []
    for name in filter(given_in(own).__contains__, keys_of(RuleSettings)):
        problem = "boards from files are played as given; leave out {}"
        raise SettingError(Message(problem, Option(name)))
    boards = dict(kept)
    files = read_minefields(Path(own.boards)) if own.boards else ()
    for name, rows in files:
        if boards.setdefault(name, "\n".join(rows)) != "\n".join(rows):
            problem = (
                "the board {} has changed since it was played; rename it, or give another {db}"
            )
            raise ConflictError(Message(problem, name))
    if (own.games or 0) > len(boards):
        found = counted(len(boards), "board")
        raise SettingError(Message("{} found, and each is played once; leave out {games}", found))
    return [StoredBoard(*board) for board in boards.items()]


def _settings(own: StageConfig, before: PlannedStage, shared: StageSettings) -> StageSettings:
    """What was not given stays as it was."""
    base = before.settings
    arguments = own.rule_arguments()
    if arguments["minefield"] is not None:
        problem = (
            "{} is a fixed minefield, so every game would be the same; "
            "give a shape of . and N, or play it once with {boards}"
        )
        raise SettingError(Message(problem, own.board))
    settings = replace(
        base,
        **{name: value for name, value in given_in(own).items() if name in _OF_A_STAGE},
        **{name: getattr(shared, name) for name in (*_OF_THE_CONTEST, "seed", "min_turn")},
        from_files=base.from_files or own.boards is not None,
    )
    if settings.from_files and settings.no_guess:
        problem = "boards from files are played as given; leave out {no_guess}"
        raise SettingError(Message(problem), setting="no_guess")
    if settings.scores_odds and not settings.deals_evenly:
        boards = "from files" if settings.from_files else "that need no guess"
        raise SettingError(
            f"boards {boards} have no odds, since their mines were not dealt at random; "
            "score them by wins",
            setting="score",
        )
    base_rules = base.rules()
    rules = resolve(base_rules, **arguments)
    if settings.no_guess and not before.games:
        rules = no_guess_rules(rules, own.first_click)
    return replace(
        settings,
        width=rules.outline.width,
        height=rules.outline.height,
        mines=rules.mines,
        first_click=rules.first_click.value,
        shape=base.shape if rules.outline.blank == base_rules.outline.blank else arguments["shape"],
    )


def _for_a_new_stage(
    settings: StageSettings, games: int, own: StageConfig, config: Config
) -> StageSettings:
    """With the latest rules, and with enough launches if its times are to be judged."""
    is_timed = settings.is_scored_for_speed or config.checks_times or config.tells_times
    if is_timed and own.shard_games is None:
        # A match has stretches of rounds instead. They are long, since good luck with a core or
        # with the network lasts for many rounds.
        parts = FEWEST_LAUNCHES if settings.in_rounds else USUAL_LAUNCHES
        shard_games = max(1, min(_MOST_TIMED_SHARD_GAMES, games // parts))
        settings = replace(settings, shard_games=shard_games)
    return replace(settings, revision=LATEST_REVISION)


def _size(
    own: StageConfig, before: PlannedStage, files: list[StoredBoard], stop_rule: StopRule | None
) -> int:
    """The number of games, which under a stop rule is the cap."""
    usual = DEFAULT_ROUNDS if before.settings.in_rounds else DEFAULT_GAMES
    games = len(files) if own.boards else before.games or usual
    if stop_rule and not (files or before.stop_rule):
        games = max(DEFAULT_CAP, games)
    games = own.games or games
    if games < before.games and before.name:
        problem = "the stage {!r} has {} games; keep them, or give another {db}"
        raise ConflictError(Message(problem, before.name, before.games))
    return games


def _numbered(stages: list[PlannedStage], sizes: list[int], in_use: int) -> list[PlannedStage]:
    """With so many games each. Under the stop rule they take turns, in blocks that double.

    All of them then get on together, and the numbers that are never played lie mostly at the end.
    """
    stages = stages[:]
    while [stage.games for stage in stages] != sizes:
        for place, (stage, size) in enumerate(zip(stages, sizes, strict=True)):
            turn = max(_GAMES_IN_A_FIRST_TURN, 2 * stage.games) if stage.stop_rule else size
            stages[place] = stage.resized(min(size, turn), in_use)
            in_use = max(in_use, stages[place].last)
    return stages


def _differences(schedule: Schedule, kept: Contest) -> Iterator[Message]:
    for old, new in zip(kept.stages, schedule.stages, strict=False):
        before, now = old.settings.as_settings(), new.settings.as_settings()
        for name in (name for name in before if _value(name, before) != _value(name, now)):
            change = f"was {before[name]}, now {now[name]}".replace("None", "unset")
            if name in ("seed", "board", "boards"):
                change = "differs"
            if old.name and name in keys_of(StageConfig):
                yield Message("in the stage {!r}, {} {}", old.name, name, change)
            else:
                yield Message("{} {}", Option(name), change)
        if new.stop_rule:
            if new.games < (played := old.games_up_to(kept.highest_played)):
                yield Message("{games} is {}, and it has played {}", new.games, played)
        elif new.games < old.games:
            yield Message("{games} was {}, now {}", old.games, new.games)
        if old.stop_rule and not new.stop_rule:
            # Where it stopped depends on its results, so a fixed count's test would not hold.
            yield Message("{} was on", Option(old.stop_rule))


def _value(name: str, settings: Given) -> object:
    """A setting's value in a form to compare, so that 1GB and 1024MB are equal."""
    return (
        in_bytes(settings[name])
        if name in ("memory", "disk") and settings[name]
        else settings[name]
    )
