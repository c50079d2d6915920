"""A stage as its user describes it. A setting that is None comes from elsewhere: from the
tournament, from the results file, or else from its default.
"""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from maifi_udp.settings import Choice, Flag, Key, PathName, Seconds, up_to
from maifi_udp.settings.board import RuleSettings
from maifi_udp.tournament.config.checking import checked, checked_name, typed_as
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.scores import SCORE_RULES, ScoreName
from maifi_udp.tournament.model.settings import ShardGames, StageSettings
from maifi_udp.tournament.model.stages import DEFAULT_STAGE

DEFAULT_GAMES = 1000
MAX_GAMES = 100_000_000
MAX_STAGES = 100

#: The settings that say which boards a stage has, and those that boards from files have no use for.
SIZE_SETTINGS = ("preset", "width", "height", "mines", "board", "boards")
DRAWING_SETTINGS = (
    "preset",
    "width",
    "height",
    "mines",
    "board",
    "first_click",
    "no_guess",
    "games",
)

_SCORES = "; ".join(f"`{name}` {rule.help}" for name, rule in SCORE_RULES.items() if rule.help)


@dataclass(frozen=True, kw_only=True)
class GameConfig(RuleSettings):
    """The settings that a stage can have, and that a tournament can give to all its stages."""

    games: Annotated[
        Annotated[int, up_to(MAX_GAMES)] | None,
        Flag("Games for each bot.", unless_given=DEFAULT_GAMES),
    ] = None
    boards: Annotated[
        PathName | None,
        Flag("Play each board file of this folder once, or one file.", "Board", "PATH"),
    ] = None
    no_guess: Annotated[
        bool | None,
        Flag(
            "Deal boards that logic alone wins, from a start that is open already.",
            "Board",
            unless_given=False,
        ),
    ] = None
    score: Annotated[
        Choice[ScoreName] | None,
        Flag(f"What a game scores: {_SCORES}.", "Verdict", unless_given=StageSettings.score),
    ] = None
    move_time: Annotated[
        Seconds | None,
        Flag(
            "The time to open the next cell: seconds, or with a unit, as 2ms.",
            "Clocks",
            unless_given=StageSettings.move_time,
        ),
    ] = None
    game_time: Annotated[
        Seconds | None,
        Flag("The time for a whole game.", "Clocks", unless_given=StageSettings.game_time),
    ] = None
    start_time: Annotated[
        Seconds | None,
        Flag(
            "The time from a launch to its first request for a board.",
            "Clocks",
            unless_given=StageSettings.start_time,
        ),
    ] = None
    shard_games: Annotated[
        ShardGames | None,
        Flag(
            "Games for one launch of a bot. Where times are judged, it is a sixteenth of the "
            "games, and at most 50.",
            "Scale",
            unless_given=StageSettings.shard_games,
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class StageConfig(GameConfig):
    name: Annotated[str, Key("What it is known by. It is required.")] = DEFAULT_STAGE
    points: Annotated[
        Annotated[float, Meta(ge=0, le=1e6, description="a number from 0 to 1000000")] | None,
        Key("What a win is worth, or a game that scores 1.", unless_given=1),
    ] = None
    marks: Annotated[
        Annotated[float, Meta(ge=0, le=1e6, description="a number from 0 to 1000000")] | None,
        Key("The most marks that it gives. If any stage has them, one without gives none."),
    ] = None
    full_marks_at: Annotated[
        Annotated[float, Meta(gt=0, le=1, description="a score above 0 and at most 1, as 0.5")]
        | None,
        Key("The score that earns all its marks. A lower one earns its share.", unless_given=1),
    ] = None


class Stage:
    """A part of a contest. Its keywords are the keys of a `[[stage]]` table."""

    @typed_as(StageConfig)
    def __init__(self, **keywords: Any) -> None:
        self.config = checked(StageConfig, keywords)
        if not self.config.name:
            raise SettingError("name is missing; give one", setting="name")
        checked_name(self.config.name)
        if self.config.full_marks_at is not None and self.config.marks is None:
            raise SettingError("it has full_marks_at but no marks; add those", setting="marks")
