"""The settings of a stage that a results file keeps, and that cannot change afterwards."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from maifi_udp.game.rules import Rules, resolve
from maifi_udp.settings import Seconds, up_to
from maifi_udp.system.usage import ResourceLimits
from maifi_udp.tournament.model.scores import SCORE_RULES, ScoreName, ScoreOf, ScoreRule

#: Under a limit shorter than this, losing on time is ordinary.
BLITZ_SECONDS = 0.1
#: In blitz, a bot that is silent for this long is taken to have hung.
HANG_SECONDS = 5.0

LATEST_REVISION = 2

_STORED_AS = {"shape": "board", "from_files": "boards"}
_SIZE = r"^([1-9][0-9]{0,5}(?:\.[0-9]{1,3})?) ?([KkMmGg])(?:i?[Bb])?$"
Size = Annotated[str, Meta(pattern=_SIZE, description='a size such as "512MB" or "2GB"')]
ShardGames = Annotated[int, up_to(1_000_000)]
Processes = Annotated[int, up_to(100_000)]


def in_bytes(size: str) -> int:
    found = re.match(_SIZE, size)
    assert found is not None
    return int(float(found[1]) * 1024 ** " KMG".index(found[2].upper()))


@dataclass(frozen=True, kw_only=True)
class StageSettings:
    """Games are comparable only under equal settings. The order of the fields is stored."""

    score: ScoreName = ScoreName.WINS
    move_time: Seconds = 5.0
    game_time: Seconds = 60.0
    start_time: Seconds = 30.0
    shard_games: ShardGames = 200
    # From here to the seed, they are the same in every stage of a contest.
    independent_boards: bool = False
    sandbox: bool = False
    memory: Size | None = None
    disk: Size = "256MB"
    processes: Processes = 256
    seed: str
    width: int = 9
    height: int = 9
    mines: int = 10
    first_click: str = "safe"
    shape: list[str] | None = None
    #: Its boards come from files, so the fields from the seed on play no part.
    from_files: bool = False
    #: Logic alone wins each board, from a start that is open as it is dealt.
    no_guess: bool = False
    #: It is a match: all the bots play each game at the same moment.
    in_rounds: bool = False
    #: In a match, the least that a turn costs.
    min_turn: float = 0.0
    #: The edition of the rules for speed that it began with, and keeps. The second takes the luck
    #: out of the score, and lets no stop rule decide on too few launches.
    revision: int = 1

    @property
    def score_rule(self) -> ScoreRule:
        return SCORE_RULES[self.score]

    @property
    def is_scored_for_speed(self) -> bool:
        return self.score_rule.uses_time

    @property
    def scores_odds(self) -> bool:
        return self.score == ScoreName.ODDS

    @property
    def deals_evenly(self) -> bool:
        """Whether every layout of mines is equally likely, as the exact odds assume."""
        return not (self.from_files or self.no_guess)

    @property
    def removes_luck(self) -> bool:
        """Whether a game goes on past a fatal guess, and is recorded with its odds."""
        in_a_race = self.is_scored_for_speed and self.revision >= 2 and self.deals_evenly
        return self.scores_odds or in_a_race

    @property
    def is_graded(self) -> bool:
        """Whether a game can score something between 0 and 1."""
        return self.score_rule.grader is not None

    def grader(self) -> ScoreOf | None:
        make = self.score_rule.grader
        return make(self.game_time) if make else None

    @property
    def limits(self) -> ResourceLimits | None:
        """None for bots that are trusted to run freely."""
        if not (self.sandbox or self.memory):
            return None
        memory = None if self.memory is None else in_bytes(self.memory)
        return ResourceLimits(memory, in_bytes(self.disk), self.processes)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return msgspec.convert(
            {**settings, **{k: settings[v] for k, v in _STORED_AS.items() if v in settings}}, cls
        )

    def as_settings(self) -> dict[str, Any]:
        """Each under the name that a user gives it by, as a results file has it."""
        return {_STORED_AS.get(name, name): value for name, value in asdict(self).items()}

    @property
    def seed_hash(self) -> str:
        """Published before a contest, it shows afterwards that the seed was not changed."""
        return sha256(self.seed.encode()).hexdigest()

    def rules(self) -> Rules:
        return resolve(
            width=self.width,
            height=self.height,
            mines=self.mines,
            first_click=self.first_click,
            shape=self.shape,
        )
