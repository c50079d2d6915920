"""Settles a run's stages: the boards, games and clocks of each, held against what the file has."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import asdict, replace

from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import resolve
from maifi_udp.seeds import random_seed
from maifi_udp.settings import Given, applied
from maifi_udp.settings.board import BoardSettings
from maifi_udp.tournament.engine.boards import boards_to_play
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.judging import DEFAULT_CAP, Judging
from maifi_udp.tournament.model.stages import Stage, only_stage
from maifi_udp.tournament.model.terms import Conditions, Terms, in_bytes
from maifi_udp.tournament.spec.settings import MAX_GAMES, STAGE_SETTINGS, RunSettings
from maifi_udp.tournament.storage.results import Results

_SIZE = ("preset", "width", "height", "mines", "board", "boards")
_ONLY_FOR_DRAWN_BOARDS = (*_SIZE, "first_click", "games")


class Schedule(NamedTuple):
    stages: list[Stage]
    #: Those from files, by game.
    boards: dict[int, StoredBoard]


def plan_stages(
    keys: Given, flags: Given, tables: Sequence[Given], judging: Judging, kept: Results | None
) -> Schedule:
    """`keys` are the contest file's own, and `tables` its stages."""
    base = kept.terms if kept else Terms(seed=random_seed())
    if tables or (kept and kept.has_stages):
        return _named_stages(keys, flags, tables, base, kept)
    given = {**keys, **flags}
    boards = boards_to_play(given, list(kept.boards(kept.stages[0]).values()) if kept else [])
    if boards and given.get("independent_boards"):
        raise TournamentError(
            "boards from files are played as given; leave out --independent-boards"
        )
    games = kept.games if kept else RunSettings().games
    if "boards" in given:
        games = len(boards)
    elif judging.until_decided and not boards and not (kept and kept.judging.until_decided):
        games = max(DEFAULT_CAP, games)
    stage = only_stage(_terms(given, base), given.get("games", games))
    return Schedule([stage], dict(zip(count(1), boards, strict=False)))


def differences(stages: Sequence[Stage], judging: Judging, kept: Results) -> Iterator[str]:
    """What keeps these stages from going on in this file."""
    if kept.has_stages != (stages[0].name is not None):
        if kept.bots:
            yield "it has stages" if kept.has_stages else "it has no stages"
        return
    for old, new in zip(kept.stages, stages, strict=False):
        where = "--" if old.name is None else f"in the stage {old.name!r}, "
        before, now = asdict(old.terms), asdict(new.terms)
        for name in (name for name in before if _value(name, before) != _value(name, now)):
            is_shown = name not in ("seed", "board", "boards")
            change = f"was {before[name]}, now {now[name]}".replace("None", "unset")
            change = change if is_shown else "differs"
            is_its_own = old.name is not None and name in STAGE_SETTINGS
            yield (
                f"{where}{name} {change}" if is_its_own else f"--{name.replace('_', '-')} {change}"
            )
        if judging.until_decided:
            if new.games < (played := kept.highest_game):
                yield f"--games is {new.games}, and it has played {played}"
        elif new.games < old.games:
            yield f"{where}games was {old.games}, now {new.games}"
    if kept.judging.until_decided and not judging.until_decided:
        # Where it stopped depends on its results, so a fixed count's test would not hold.
        yield "--until-decided was on"


def _value(name: str, terms: Given) -> object:
    """So that 1GB and 1024MB are equal."""
    return in_bytes(terms[name]) if name in ("memory", "disk") and terms[name] else terms[name]


def _named_stages(
    keys: Given, flags: Given, tables: Sequence[Given], base: Terms, kept: Results | None
) -> Schedule:
    for name in _SIZE:
        if name in flags or (name == "boards" and name in keys):
            raise TournamentError(f"each stage has its own boards; give {name} in its [[stage]]")
    old = {stage.name: stage for stage in kept.stages if stage.name} if kept else {}
    wanted = {table["name"]: table for table in tables} or {name: {} for name in old}
    if dropped := [name for name in old if name not in wanted]:
        raise TournamentError(
            f"the stage {dropped[0]!r} has been played; keep its [[stage]], or give another --db"
        )
    shared = {name: value for name, value in asdict(base).items() if name not in STAGE_SETTINGS}
    schedule, in_use = Schedule([], {}), kept.games if kept and old else 0
    for number, name in enumerate({**old, **wanted}, 1):
        stage = old.get(name) or Stage(id=number, name=name, terms=Terms(**shared))
        given = _merged(keys, wanted[name], flags, has_files=stage.terms.boards)
        try:
            boards = boards_to_play(given, list(kept.boards(stage).values()) if kept else [])
            terms = _terms(given, stage.terms)
        except (TournamentError, RulesError) as error:
            raise TournamentError(f"the stage {name!r}: {error}") from None
        usual = len(boards) if "boards" in given else stage.games or RunSettings().games
        if (games := given.get("games", usual)) < stage.games:
            raise TournamentError(
                f"the stage {name!r} has {stage.games} games; keep them, or give another --db"
            )
        points = given.get("points", 1 if tables else stage.points)
        stage = replace(stage, terms=terms, points=points).extended(games, in_use)
        in_use = max(in_use, stage.ends[-1][1])
        schedule.stages.append(stage)
        schedule.boards.update(zip(stage.numbers(), boards, strict=False))
    if in_use > MAX_GAMES:
        raise TournamentError(f"the stages have over {MAX_GAMES} games in all; give fewer")
    return schedule


def _merged(keys: Given, own: Given, flags: Given, *, has_files: bool) -> Given:
    """A flag overrides a stage's key, and that overrides the contest's, where it makes sense."""
    unused: tuple[str, ...] = ()
    if has_files or "boards" in own:
        unused = _ONLY_FOR_DRAWN_BOARDS
        flags = {name: value for name, value in flags.items() if name not in unused}
    elif "preset" in own or "board" in own:
        unused = _SIZE
    return {**{name: value for name, value in keys.items() if name not in unused}, **own, **flags}


def _terms(given: Given, base: Terms) -> Terms:
    """What was not given comes from `base`."""
    board = applied(given, BoardSettings())
    arguments = board.rule_arguments()
    if arguments["minefield"] is not None:
        raise TournamentError(
            f"{board.board} is a fixed minefield, so every game would be the same; "
            "give a shape of . and N, or play it once with --boards"
        )
    base_rules = base.rules()
    rules = resolve(base_rules, **arguments)
    return replace(
        applied(given, base, Conditions),
        boards=base.boards or "boards" in given,
        seed=board.series() or base.seed,
        width=rules.outline.width,
        height=rules.outline.height,
        mines=rules.mines,
        first_click=rules.first_click.value,
        board=base.board if rules.outline.blank == base_rules.outline.blank else arguments["shape"],
    )
