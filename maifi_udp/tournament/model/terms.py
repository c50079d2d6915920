"""What is fixed for a results file."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from hashlib import sha256
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from maifi_udp.game.rules import Rules, resolve
from maifi_udp.settings import Choice, Flag, Seconds, up_to
from maifi_udp.system.usage import ResourceLimits
from maifi_udp.text.wording import counted

MAX_SHARD_GAMES = 1_000_000

#: Under a limit shorter than this, losing on time is ordinary.
BLITZ_SECONDS = 0.1
#: In blitz, a bot that is silent for this long is taken to have hung.
HANG_SECONDS = 5.0

_FLAGS = {"shape": "board", "from_files": "boards"}
_LIMITS = "Sandbox and limits"
_SIZE = r"^([1-9][0-9]{0,5}(?:\.[0-9]{1,3})?) ?([KkMmGg])(?:i?[Bb])?$"
Size = Annotated[str, Meta(pattern=_SIZE, description='a size such as "512MB" or "2GB"')]


def in_bytes(size: str) -> int:
    found = re.match(_SIZE, size)
    assert found is not None
    return int(float(found[1]) * 1024 ** " KMG".index(found[2].upper()))


class Scoring(StrEnum):
    WINS = "wins"
    ODDS = "odds"
    SPEED = "speed"


@dataclass(frozen=True, kw_only=True)
class StageConditions:
    """The conditions that each stage has for itself."""

    score: Annotated[
        Choice[Scoring],
        Flag(
            "What a game scores: `odds` takes the luck out, and `speed` rewards quick wins.",
            "Verdict",
        ),
    ] = Scoring.WINS
    move_time: Annotated[
        Seconds, Flag("The time to open the next cell: seconds, or with a unit, as 2ms.", "Clocks")
    ] = 5.0
    game_time: Annotated[Seconds, Flag("The time for a whole game.", "Clocks")] = 60.0
    start_time: Annotated[
        Seconds, Flag("The time from a launch to its first request for a board.", "Clocks")
    ] = 30.0
    shard_games: Annotated[
        int,
        up_to(MAX_SHARD_GAMES),
        Flag("Games for one launch of a bot; 50 under `--score speed`.", "Scale"),
    ] = 200

    @property
    def is_a_race(self) -> bool:
        return self.score == Scoring.SPEED

    @property
    def scores_odds(self) -> bool:
        return self.score == Scoring.ODDS

    @property
    def is_graded(self) -> bool:
        """Whether a game can score something between 0 and 1."""
        return self.score != Scoring.WINS


@dataclass(frozen=True, kw_only=True)
class Conditions(StageConditions):
    """The settings, other than the board, that a results file keeps as they were given."""

    independent_boards: Annotated[
        bool, Flag("Give each bot boards of its own.", "Remote entrants")
    ] = False
    sandbox: Annotated[
        bool,
        Flag(
            "Shut each bot and build in a sandbox, which needs Linux and bubblewrap. "
            "`--no-sandbox` gives them your own rights, and needs no mounts. If the contest file "
            "has `sandbox = true`, it plays into NAME.no-sandbox.db.",
            _LIMITS,
            can_be_negated=True,
            default="on with submissions",
        ),
    ] = False
    memory: Annotated[
        Size | None, Flag("Resident memory of all a bot's processes, as 512MB.", _LIMITS, "SIZE")
    ] = None
    disk: Annotated[
        Size, Flag("What a bot may write, with `--sandbox` or `--memory`.", _LIMITS, "SIZE")
    ] = "256MB"
    processes: Annotated[
        int,
        up_to(100_000),
        Flag("A bot's processes and threads, with `--sandbox` or `--memory`.", _LIMITS),
    ] = 256

    @property
    def limits(self) -> ResourceLimits | None:
        """None for bots that are trusted to run freely."""
        if not (self.sandbox or self.memory):
            return None
        memory = None if self.memory is None else in_bytes(self.memory)
        return ResourceLimits(memory, in_bytes(self.disk), self.processes)


@dataclass(frozen=True, kw_only=True)
class Terms(Conditions):
    """Games are comparable only under equal terms."""

    seed: str
    width: int = 9
    height: int = 9
    mines: int = 10
    first_click: str = "safe"
    shape: list[str] | None = None
    #: Its boards come from files, so the fields above play no part.
    from_files: bool = False

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return msgspec.convert(
            {**settings, **{k: settings[v] for k, v in _FLAGS.items() if v in settings}}, cls
        )

    def as_settings(self) -> dict[str, Any]:
        """Each under the name of its flag, as a results file has it."""
        return {_FLAGS.get(name, name): value for name, value in asdict(self).items()}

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

    def describe_board(self) -> str:
        if self.from_files:
            return "boards from files"
        shape = " (shaped)" if self.shape else ""
        size = f"{self.width}x{self.height}{shape}"
        return f"{size} with {counted(self.mines, 'mine')}, first click {self.first_click}"
