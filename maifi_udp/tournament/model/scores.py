"""The ways to score a game, from 0 to 1. A new one needs a name and a row in this file."""

from collections.abc import Callable
from enum import StrEnum
from math import log
from typing import NamedTuple, TypeAlias

from maifi_udp.tournament.model.records import Outcome

#: Under `speed`, a win as quick as this scores 1.
QUICKEST_SECONDS = 10e-6

#: Gives a game's score, from its outcome, its microseconds and its odds.
ScoreOf: TypeAlias = Callable[[str, int, float | None], float]


class ScoreName(StrEnum):
    """A results file stores these, so none can be renamed."""

    WINS = "wins"
    ODDS = "odds"
    SPEED = "speed"


class ScoreRule(NamedTuple):
    #: Makes the grader from a stage's `game_time`. None if a win scores 1, and all else 0.
    grader: Callable[[float], ScoreOf] | None = None
    #: What it does, for the manual, and how a stage's heading names it.
    help: str = ""
    heading: str = ""
    #: The mean score estimates the win rate.
    is_a_win_rate: bool = False
    #: Bots must be timed alike, so each shares a core with its seat, in short launches.
    uses_time: bool = False


def speed_slope(game_time: float) -> float:
    """What a win gains under `speed` when the logarithm of its time falls by 1."""
    return 1 / log(game_time / QUICKEST_SECONDS)


def _by_the_odds(game_time: float) -> ScoreOf:
    return lambda outcome, micros, odds: odds or 0.0


def _for_speed(game_time: float) -> ScoreOf:
    """The agile score of the International Planning Competition, times the game's odds.

    A game that was played for real has none, and counts in full if it was won.
    """
    slope = speed_slope(game_time)
    limit = game_time * 1e6

    def grade(outcome: str, micros: int, odds: float | None) -> float:
        share = float(outcome == Outcome.WON) if odds is None else odds
        return share * min(1.0, max(0.0, slope * log(limit / max(micros, 1))))

    return grade


SCORE_RULES = {
    ScoreName.WINS: ScoreRule(is_a_win_rate=True),
    ScoreName.ODDS: ScoreRule(
        _by_the_odds,
        help="takes the luck out",
        heading="scored by the odds",
        is_a_win_rate=True,
    ),
    ScoreName.SPEED: ScoreRule(
        _for_speed,
        help="rewards quick wins",
        heading="scored for speed",
        uses_time=True,
    ),
}
