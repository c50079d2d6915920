"""All that can be asked of a tournament. Flags, TOML and Python each make a `Config`."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from maifi_udp.settings import Choice, Flag, Key, PathName, Seconds, given_in, up_to
from maifi_udp.settings.board import Seed
from maifi_udp.settings.network import Networks, trust_in
from maifi_udp.tournament.config.bots import (
    ActionReplies,
    Axis,
    Bot,
    Build,
    Command,
    Env,
    NamedBot,
    Paths,
    Policy,
    SubmissionConfig,
    in_long_form,
    named,
)
from maifi_udp.tournament.config.checking import UNCHECKED, checked_name, keys_of, problems_in
from maifi_udp.tournament.config.judging import Baseline, Checks, OwnMargin
from maifi_udp.tournament.config.match import MatchConfig
from maifi_udp.tournament.config.stages import (
    DRAWING_SETTINGS,
    MAX_STAGES,
    GameConfig,
    Stage,
    StageConfig,
)
from maifi_udp.tournament.config.sweep import Sweep
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.entrants import Link
from maifi_udp.tournament.model.judging import CHECKS_OF_TIME, DEFAULT_CAP
from maifi_udp.tournament.model.settings import Processes, Size, StageSettings
from maifi_udp.tournament.model.variants import Variant

MAX_JOBS = 256

# The panels of the help.
_VERDICT = "Verdict"
_FILE = "Results file"
_CONTEST = "Contest"
_LIMITS = "Sandbox and limits"
_SCALE = "Scale"
_REMOTE = "Remote entrants"

_Names = Annotated[list[str], Meta(description="a list of names")]
# These are columns beside the stages' in the marks.
_NOT_NAMES_OF_STAGES = ("bot", "total", "withdrawal")


@dataclass(frozen=True, kw_only=True)
class Config(GameConfig):
    """`checked` makes one of what a user gave, and `resolve` makes a plan of that."""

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

    # A results file keeps these, so None means what the file has.
    seed: Seed = None
    baseline: Baseline = None
    margin: OwnMargin = None
    until_decided: Annotated[
        bool | None,
        Flag(
            "Play until one bot is ahead or the two are within the margin. "
            f"`--games` is then the cap, {DEFAULT_CAP:,} unless given.",
            _VERDICT,
            unless_given=False,
        ),
    ] = None
    until_best: Annotated[
        bool | None,
        Flag(
            "Stop each bot once it is beaten, and name the best. `--games` is then the cap.",
            _VERDICT,
            unless_given=False,
        ),
    ] = None
    independent_boards: Annotated[
        bool | None, Flag("Give each bot boards of its own.", _REMOTE, unless_given=False)
    ] = None
    sandbox: Annotated[
        bool | None,
        Flag(
            "Shut each bot and build in a sandbox, which needs Linux and bubblewrap. "
            "`--no-sandbox` gives them your own rights, and needs no mounts. If the contest file "
            "has `sandbox = true`, it plays into NAME.no-sandbox.db.",
            _LIMITS,
            can_be_negated=True,
            default="on with submissions",
        ),
    ] = None
    memory: Annotated[
        Size | None, Flag("Resident memory of all a bot's processes, as 512MB.", _LIMITS, "SIZE")
    ] = None
    disk: Annotated[
        Size | None,
        Flag(
            "What a bot may write, with `--sandbox` or `--memory`.",
            _LIMITS,
            "SIZE",
            unless_given=StageSettings.disk,
        ),
    ] = None
    processes: Annotated[
        Processes | None,
        Flag(
            "A bot's processes and threads, with `--sandbox` or `--memory`.",
            _LIMITS,
            unless_given=StageSettings.processes,
        ),
    ] = None

    # These may differ from one run on a results file to the next.
    require: Checks = field(default_factory=list)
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
        Annotated[Paths | PathName, Meta(description="a pattern, or a list of them")] | None,
        Flag(
            "Folders, archives or files that are each a bot, as 'teams/*'. Repeatable.",
            _CONTEST,
            "GLOB",
        ),
    ] = None
    roster: Annotated[
        PathName | None,
        Flag("A CSV list of students, whose ids are in the entries' names.", _CONTEST, "FILE"),
    ] = None
    team_column: Annotated[
        str | None,
        Flag(
            "The students who have the same value in this column of the roster are a team.",
            _CONTEST,
            "TITLE",
        ),
    ] = None
    provide: Annotated[
        PathName | None,
        Flag("A folder whose files are added to each submission.", _CONTEST, "PATH"),
    ] = None
    accept_changes: Annotated[
        bool | None,
        Flag(
            "Play each changed bot afresh, if its new version can play.",
            _CONTEST,
            unless_given=False,
        ),
    ] = None
    build_time: Annotated[Seconds, Flag("The time for a submission's build.", _CONTEST)] = 60.0
    link: Annotated[
        Choice[Link] | None,
        Flag("What a seat speaks, unless its bot says.", _CONTEST, unless_given=Link.UDP),
    ] = None
    mounts: Annotated[
        Paths | None,
        Flag("Let sandboxed bots read this too. Repeatable.", _LIMITS, "PATH"),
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
    trust: Networks = None

    # These are for one run, so a contest file cannot have them.
    redo: Annotated[
        _Names,
        Flag("Drop this bot's games and its log, and play it afresh. Repeatable.", _FILE, "NAME"),
    ] = field(default_factory=list)
    unchanged: Annotated[
        _Names,
        Flag(
            "This bot does not use the files that have changed in the folder that it shares, so it "
            "keeps its games. The results record that. Repeatable.",
            _FILE,
            "NAME",
        ),
    ] = field(default_factory=list)
    remove: Annotated[
        _Names, Flag("Take this bot and its games out of the file. Repeatable.", _FILE, "NAME")
    ] = field(default_factory=list)

    # The defaults for each submission's `bot.toml`.
    command: Command = None
    build: Build = None
    env: Env = None
    x_axis: Axis = None
    action_replies: ActionReplies = None

    # Only our own front ends give the rest.
    #: The TOML file that it was read from, and the script that made it. No bot may see them.
    contest_file: Path | None = None
    script: Path | None = None
    #: Further paths that no bot may see.
    secrets: Sequence[Path] = ()
    #: A league gives these in place of `submissions`: what each team has handed in, if anything.
    hand_ins: Mapping[str, Path | None] | None = None
    #: Each board from a file is replaced by a drawn one that is like it.
    has_stand_ins: bool = False
    #: Its times are to get an interval, though no check asks for one.
    tells_times: bool = False
    #: Where builds are kept by their version, for later results files.
    shared_builds: Path | None = None
    #: It is a live match, which needs a director of its own.
    match: MatchConfig | None = None

    def check(self) -> None:
        """Raise `SettingError` for what is wrong whatever the results file holds."""
        if self.stage_configs and self.stages and self.boards:
            raise SettingError("each stage has its own boards; give boards in its [[stage]]")
        if self.submissions is None and self.hand_ins is None:
            for key in sorted(self.submission_defaults().keys() - {"link"}):
                table = "a [[bot]] with a path" if key == "build" else "a [[bot]]"
                hint = f"add submissions, or move it into {table}"
                raise SettingError(f"{key} is a default for submissions; {hint}", setting=key)
            for key in sorted(given_in(self).keys() & {"roster", "provide"}):
                problem = f"{key} is for submissions; add those, or leave it out"
                raise SettingError(problem, setting=key)
        if self.team_column is not None and self.roster is None:
            problem = "{team_column} names a column of the roster; add {roster}, or leave it out"
            raise SettingError(Message(problem), setting="team_column")
        try:
            trust_in(self.trust)
        except ValueError as error:
            raise SettingError(Message("{trust}: {}", str(error)), setting="trust") from None
        _ = self.named_bots  # Making them checks them.
        self._sweep.check_that_all_is_used()

    @property
    def checks_times(self) -> bool:
        return any(check in CHECKS_OF_TIME for check in self.require)

    def submission_defaults(self) -> dict[str, Any]:
        given = given_in(self)
        return {key: given[key] for key in keys_of(SubmissionConfig) if key in given}

    def organisers_files(self) -> list[Path]:
        """The files that belong to no bot, and that no bot may see.

        A script that a bot runs is its own.
        """
        files = [self.contest_file, self.roster, self.provide, *self.secrets]
        words = (word for bot in self.named_bots for word in bot.command)
        if self.script and self.script.name not in map(os.path.basename, words):
            files.append(self.script)
        return [*map(Path, filter(None, files)), *self.board_paths()]

    def board_paths(self) -> list[Path]:
        paths = [self.boards, *(stage.boards for stage, _ in self.stage_configs.values())]
        return list(map(Path, filter(None, paths)))

    @cached_property
    def named_bots(self) -> list[NamedBot]:
        """The `bots` with their variants. A function is copied when this is first read."""
        if not isinstance(self.bots, Mapping):
            raise SettingError("bots must be a dict from names to bots", setting="bots")
        home = Path(self.contest_file or "").parent
        bots = []
        for name, bot in self.bots.items():
            with problems_in(f"bot {name!r}: "):
                for variant, each in self._sweep.bots(checked_name(name), in_long_form(bot)):
                    bots.append(named(variant.name if variant else name, variant, each, home))
        return bots

    @cached_property
    def stage_configs(self) -> dict[str, tuple[StageConfig, Variant | None]]:
        """By name, those of `stages` and those that `vary` makes."""
        stages: dict[str, tuple[StageConfig, Variant | None]] = {}
        own_boards = {k: v for k, v in given_in(self).items() if k in (*DRAWING_SETTINGS, "boards")}
        for given in list(map(given_in, self.given_stages())) or [own_boards]:
            for variant, keys in self._sweep.stages(given.get("name", ""), given):
                name = variant.name if variant else keys.get("name")
                if name in (*stages, *_NOT_NAMES_OF_STAGES):
                    raise SettingError(f"the name {name!r} of a stage is taken; give another")
                if name:
                    with problems_in(f"the stage {name!r}: "):
                        stages[name] = Stage(**{**keys, "name": name}).config, variant
        if len(stages) > MAX_STAGES:
            problem = "{vary} makes {} stages, and the most is {}; give fewer"
            raise SettingError(Message(problem, len(stages), MAX_STAGES), setting="vary")
        return stages

    def given_stages(self) -> Iterator[StageConfig]:
        if not isinstance(self.stages, list | tuple) or len(self.stages) > MAX_STAGES:
            raise SettingError(f"stages must be a list of at most {MAX_STAGES}", setting="stages")
        for number, each in enumerate(self.stages, 1):
            with problems_in(f"[[stage]] number {number}: "):
                if not isinstance(each, Stage | Mapping):
                    raise SettingError("it must be a Stage, or a dict of its keys")
                stage = each if isinstance(each, Stage) else Stage(**each)
            yield stage.config

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self.vary)
