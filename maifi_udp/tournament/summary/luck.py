"""Win rates with the luck of each guess taken out, after AIVAT (Burch and others, 2018).

A guess's luck is whether it survived, less its chance to. That averages 0, so a win less any
multiple of it still averages the win rate. The best multiple is the chance of winning if the guess
survives. It is fitted for each bot and phase of the game, on the odd games for the even ones and
the other way round, since fitting on the same games would bias it.
"""

from array import array
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress
from math import exp, inf, log, log1p, sqrt
from operator import mul, sub
from typing import NamedTuple

from maifi_udp.tournament.scoring.statistics import Z_95

#: A guess's phase is set by how many cells are neither certainly safe nor certainly mines.
_PHASE_STARTS = (10, 100)
# The fit starts from the win rate, with the weight of about five guesses.
_WEIGHT_OF_PRIOR = 1.0

TOO_LUCKY_ODDS = 1e6
# Rival accounts of a bot: it meets this share of the mines that it should. Each has its weight.
_CHEATS = ((0.0, 0.5), (0.3, 0.125), (0.6, 0.125), (0.8, 0.125), (0.93, 0.125))


class Risk(NamedTuple):
    """The chance of a mine, strictly between 0 and 1, just before a cell opened."""

    chance: float
    unsettled_cells: int
    survived: bool


class Estimate(NamedTuple):
    value: float
    ci95: tuple[float, float]


class ControlVariates:
    """A bot's wins, and its luck in each phase, game by game. Add them all before reading it."""

    def __init__(self) -> None:
        self.games = array("I")
        self.wins = array("f")
        self.luck = [array("d") for _ in range(1 + len(_PHASE_STARTS))]

    def add(self, game: int, won: float, risks: Iterable[Risk]) -> None:
        """Games come in rising order. A score by the odds has no luck left, and so no risks."""
        self.games.append(game)
        self.wins.append(won)
        for phase in self.luck:
            phase.append(0.0)
        for chance, unsettled, survived in risks:
            self.luck[bisect(_PHASE_STARTS, unsettled)][-1] += survived - (1 - chance)

    def win_rate(self) -> Estimate | None:
        return _mean_of(self._scores, lowest=0)

    def lead_over(self, other: "ControlVariates") -> Estimate | None:
        """On the games that both played."""
        ours: Iterable[float] = self._scores
        theirs: Iterable[float] = other._scores
        if self.games != other.games:
            is_common = set(self.games).intersection(other.games).__contains__
            ours = compress(ours, map(is_common, self.games))
            theirs = compress(theirs, map(is_common, other.games))
        return _mean_of(array("d", map(sub, ours, theirs)), lowest=-1)

    @cached_property
    def _scores(self) -> Sequence[float]:
        """Each game's win, less its luck."""
        weights = [self._fit(bytes(game % 2 != parity for game in self.games)) for parity in (0, 1)]
        rows = zip(self.games, self.wins, *self.luck, strict=True)
        return array(
            "d", (won - sum(map(mul, weights[game % 2], luck)) for game, won, *luck in rows)
        )

    def _fit(self, is_used: bytes) -> list[float]:
        """The weight of each phase's luck. They are uncorrelated, so each is fitted alone."""
        wins = array("f", compress(self.wins, is_used))
        weights = []
        win_rate = sum(wins) / len(wins) if wins else 0.5
        for phase in self.luck:
            luck = array("d", compress(phase, is_used))
            covariance = sum(map(mul, luck, wins)) - win_rate * sum(luck)
            variance = sum(map(mul, luck, luck))
            fitted = (covariance + _WEIGHT_OF_PRIOR * win_rate) / (variance + _WEIGHT_OF_PRIOR)
            weights.append(min(max(fitted, 0.0), 1.0))
        return weights


def _mean_of(scores: Sequence[float], lowest: float) -> Estimate | None:
    if (games := len(scores)) < 2:
        return None
    mean = sum(scores) / games
    squares = sum(map(mul, scores, scores))
    # The 1 stands for a rare outcome that has not come up yet, so few games earn no trust.
    margin = Z_95 * sqrt((squares - games * mean**2 + 1) / (games - 1) / games)
    low, value, high = (
        min(max(each, lowest), 1.0) for each in (mean - margin, mean, mean + margin)
    )
    return Estimate(value, (low, high))


class Suspicion:
    """How much likelier a bot's results are if it knows the mines than if it does not.

    For an honest bot this ratio averages 1, so it reaches a million with a chance of at most one in
    a million, whatever its policy (Ville's inequality).
    """

    def __init__(self) -> None:
        self._log_ratios = [0.0] * len(_CHEATS)

    def note(self, risks: Sequence[Risk]) -> None:
        for place, (share, _) in enumerate(_CHEATS):
            for chance, _, survived in risks:
                if survived:
                    self._log_ratios[place] += log1p(-share * chance) - log1p(-chance)
                else:
                    self._log_ratios[place] += log(share) if share else -inf

    @property
    def is_too_lucky(self) -> bool:
        ratios = (exp(min(logarithm, 100)) for logarithm in self._log_ratios)
        return sum(map(mul, ratios, (weight for _, weight in _CHEATS))) >= TOO_LUCKY_ODDS
