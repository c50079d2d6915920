"""All that can be asked of a tournament. Flags, TOML and Python each build a `Config`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from maifi_udp.settings import Choice, Flag, Key, PathName, Seconds, up_to
from maifi_udp.settings.board import BoardSettings, RuleSettings
from maifi_udp.settings.network import TrustSettings
from maifi_udp.tournament.config.bots import (
    Bot,
    Paths,
    Policy,
    SubmissionSettings,
    checked_name,
    in_long_form,
)
from maifi_udp.tournament.config.checking import (
    UNCHECKED,
    Checked,
    checks_its_keywords,
    keys_of,
    problems_in,
)
from maifi_udp.tournament.config.sweep import Sweep
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import Entrant, Link
from maifi_udp.tournament.model.judging import Judging, Requirements
from maifi_udp.tournament.model.terms import Conditions, StageConditions
from maifi_udp.tournament.model.variants import Variant

MAX_GAMES = 100_000_000
MAX_JOBS = 256
MAX_STAGES = 100

#: The settings that say which boards a stage has, and those that boards from files have no use for.
SIZE_SETTINGS = ("preset", "width", "height", "mines", "board", "boards")
DRAWING_SETTINGS = ("preset", "width", "height", "mines", "board", "first_click", "games")

_SCALE, _REMOTE, _CONTEST, _FILE = "Scale", "Remote entrants", "Contest", "Results file"
_Names = Annotated[list[str], Meta(description="a list of names")]


@dataclass(frozen=True, kw_only=True)
class GameSettings:
    games: Annotated[int, up_to(MAX_GAMES), Flag("Games for each bot.")] = 1000
    boards: Annotated[
        PathName | None,
        Flag("Play each board file of this folder once, or one file.", "Board", "PATH"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class RosterChanges:
    """These are for one run, so a contest file cannot have them."""

    redo: Annotated[
        _Names,
        Flag("Drop this bot's games and its log, and play it afresh. Repeatable.", _FILE, "NAME"),
    ] = field(default_factory=list)
    remove: Annotated[
        _Names, Flag("Take this bot and its games out of the file. Repeatable.", _FILE, "NAME")
    ] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class RunSettings(TrustSettings):
    """What may differ from one run on a results file to the next."""

    db: Annotated[
        PathName | None,
        Flag(
            "The results file to make or to resume. A TOML file with stages or submissions has "
            "its own, as NAME.db.",
            _FILE,
            "FILE",
            default="a new one",
        ),
    ] = None
    submissions: Annotated[
        PathName | None,
        Flag("Folders, archives or files that are each a bot, as 'teams/*'.", _CONTEST, "GLOB"),
    ] = None
    roster: Annotated[
        PathName | None,
        Flag("A CSV list of students, whose ids are in the entries' names.", _CONTEST, "FILE"),
    ] = None
    provide: Annotated[
        PathName | None,
        Flag("A folder whose files are added to each submission.", _CONTEST, "PATH"),
    ] = None
    accept_changes: Annotated[
        bool, Flag("Play each changed bot afresh, if its new version can play.", _CONTEST)
    ] = False
    build_time: Annotated[Seconds, Flag("The time for a submission's build.", _CONTEST)] = 60.0
    link: Annotated[Choice[Link], Flag("What a seat speaks, unless its bot says.", _CONTEST)] = (
        Link.UDP
    )
    mounts: Annotated[
        Paths | None,
        Flag("Let sandboxed bots read this too. Repeatable.", "Sandbox and limits", "PATH"),
    ] = None
    watch: Annotated[
        bool, Flag("Serve a live report on loopback, and save it beside the results at the end.")
    ] = False
    keep_going: Annotated[
        bool, Flag("Forfeit the bots that cannot run, and play the rest.", _CONTEST)
    ] = False
    fresh_boards: Annotated[
        bool,
        Flag(
            "Give new boards to your own bots that join or are redone, as late entries get.",
            _CONTEST,
        ),
    ] = False
    same_boards: Annotated[
        bool,
        Flag("Nobody has seen the boards, so late and changed entries play them too.", _CONTEST),
    ] = False
    exit_time: Annotated[
        Seconds, Flag("The time for a bot to exit after its last game.", "Clocks")
    ] = 30.0
    jobs: Annotated[
        Annotated[int, up_to(MAX_JOBS)] | None,
        Flag("Bots running at once.", _SCALE, default="one per core"),
    ] = None
    cluster: Annotated[
        str | None, Flag("Play on the workers of this Dask scheduler.", _SCALE, "tcp://HOST:PORT")
    ] = None
    host: Annotated[str, Flag("Where remote entrants' seats listen.", _REMOTE, "HOST")] = (
        "127.0.0.1"
    )
    deadline: Annotated[
        Seconds | None,
        Flag(
            "The time that this run gives remote entrants to finish.", _REMOTE, default="no limit"
        ),
    ] = None


@checks_its_keywords
@dataclass(frozen=True, kw_only=True)
class Stage(StageConditions, GameSettings, RuleSettings, Checked):
    """A part of a contest. Its keywords are the keys of a `[[stage]]` table."""

    name: Annotated[str, Key("What it is known by. It is required.")] = ""
    points: Annotated[
        float,
        Meta(ge=0, le=1e6, description="a number from 0 to 1000000"),
        Key("What a win is worth, or a game that scores 1."),
    ] = 1

    def __post_init__(self) -> None:
        if not self.name:
            raise SettingError("name is missing; give one", setting="name")
        checked_name(self.name)


@checks_its_keywords
@dataclass(frozen=True, kw_only=True)
class Config(
    RunSettings,
    Conditions,
    Requirements,
    Judging,
    BoardSettings,
    RosterChanges,
    GameSettings,
    SubmissionSettings,
    Checked,
):
    """It refuses what is wrong whatever the results file holds, and the plan refuses the rest."""

    # A type checker sees a dict of several of those kinds as the second.
    bots: Mapping[str, Bot | Policy | str | list[str]] | Mapping[str, object] = field(
        default_factory=dict, metadata=UNCHECKED
    )
    stages: Sequence[Stage | Mapping[str, Any]] = field(default=(), metadata=UNCHECKED)
    vary: Annotated[
        Mapping[str, Collection[Any]],
        Meta(description="a table of lists"),
        Key("The values to try for each name. A flag replaces the list of the same name."),
    ] = field(default_factory=dict, metadata=UNCHECKED)
    #: The TOML file that it was read from, which no bot may see.
    contest_file: PathName | None = None
    #: A league gives these in place of `submissions`: what each team has handed in, if anything.
    hand_ins: Mapping[str, Path | None] | None = field(default=None, metadata=UNCHECKED)
    #: Further paths that no bot may see.
    secrets: Sequence[Path] = field(default=(), metadata=UNCHECKED)
    #: Each board from a file is replaced by a drawn one that is like it.
    has_stand_ins: bool = False

    def __post_init__(self) -> None:
        if self.stage_specs and self.stages and self.boards:
            raise SettingError("each stage has its own boards; give boards in its [[stage]]")
        if self.submissions is None and self.hand_ins is None:
            for key in (
                key for key in keys_of(SubmissionSettings) if key in self.given and key != "link"
            ):
                cure = "add submissions, or move it into a [[bot]]"
                raise SettingError(f"{key} is a default for submissions; {cure}", setting=key)
            for key in (key for key in ("roster", "provide") if key in self.given):
                raise SettingError(
                    f"{key} is for submissions; add those, or leave it out", setting=key
                )
        try:
            _ = self.entrants, self.trusted()  # Making them checks them.
        except ValueError as error:
            raise SettingError(str(error), setting="trust") from None
        self._sweep.check_that_all_is_used()

    def organisers_files(self) -> list[Path]:
        """They belong to no bot, and no bot may see them."""
        files = [self.contest_file, self.roster, self.provide, *self.secrets]
        return [*map(Path, filter(None, files)), *self.board_paths()]

    def board_paths(self) -> list[Path]:
        paths = [self.boards, *(stage.boards for stage in self.stage_specs.values())]
        return list(map(Path, filter(None, paths)))

    @cached_property
    def entrants(self) -> list[Entrant]:
        """Those of `bots` with their variants, and without the submissions."""
        if not isinstance(self.bots, Mapping):
            raise SettingError("bots must be a dict from names to bots", setting="bots")
        home, entrants = Path(self.contest_file or "").parent, []
        for name, bot in self.bots.items():
            with problems_in(f"bot {name!r}: "):
                for variant, each in self._sweep.bots(checked_name(name), in_long_form(bot)):
                    entrant = each.entrant(variant.name if variant else name, home, self.link)
                    entrants.append(replace(entrant, variant=variant))
        return entrants

    @cached_property
    def stage_specs(self) -> dict[str, Stage]:
        """By name, with those that `vary` makes."""
        stages: dict[str, Stage] = {}
        for _, stage in self._all_stages:
            # The others are columns beside the stages' in the marks.
            if stage.name in (*stages, "bot", "total", "withdrawal"):
                raise SettingError(f"the name {stage.name!r} of a stage is taken; give another")
            stages[stage.name] = stage
        return stages

    @cached_property
    def stage_variants(self) -> dict[str | None, Variant]:
        return {stage.name: variant for variant, stage in self._all_stages if variant}

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self.vary)

    @cached_property
    def _all_stages(self) -> list[tuple[Variant | None, Stage]]:
        own_boards = {k: v for k, v in self.given.items() if k in (*DRAWING_SETTINGS, "boards")}
        stages = []
        for given in [stage.given for stage in self._given_stages()] or [own_boards]:
            for variant, keys in self._sweep.stages(given.get("name", ""), given):
                if name := variant.name if variant else keys.get("name"):
                    with problems_in(f"the stage {name!r}: "):
                        stages.append((variant, Stage(**{**keys, "name": name})))
        if len(stages) > MAX_STAGES:
            problem = f"--vary makes {len(stages)} stages, and the most is {MAX_STAGES}; give fewer"
            raise SettingError(problem, setting="vary")
        return stages

    def _given_stages(self) -> Iterator[Stage]:
        if not isinstance(self.stages, list | tuple) or len(self.stages) > MAX_STAGES:
            raise SettingError(f"stages must be a list of at most {MAX_STAGES}", setting="stages")
        for number, each in enumerate(self.stages, 1):
            with problems_in(f"[[stage]] number {number}: "):
                if not isinstance(each, Stage | Mapping):
                    raise SettingError("it must be a Stage, or a dict of its keys")
                stage = each if isinstance(each, Stage) else Stage(**each)
            yield stage
