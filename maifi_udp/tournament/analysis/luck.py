"""Win rates with the luck of each guess taken out, after AIVAT (Burch and others, 2018).

A guess's luck is whether it survived, less its chance to. That averages 0, so a win less any
multiple of it still averages the win rate. The best multiple is the chance of winning if the guess
survives. It is fitted for each bot and phase of the game, on the odd games for the even ones and
the other way round, since fitting on the same games would bias it.

Only sums are kept, so memory does not grow with the games.
"""

from bisect import bisect
from collections.abc import Sequence
from math import exp, inf, log, log1p, sqrt
from operator import add, mul
from typing import NamedTuple, TypeAlias

from maifi_udp.tournament.scoring.statistics import Z_95

#: A guess's phase is set by how many cells are neither certainly safe nor certainly mines.
_PHASE_STARTS = (10, 100)
# The fit starts from the win rate, with the weight of about five guesses.
_WEIGHT_OF_PRIOR = 1.0

TOO_LUCKY_ODDS = 1e6
# Rival accounts of a bot: it meets this share of the mines that it should. Each has its weight.
_CHEATS = ((0.0, 0.5), (0.3, 0.125), (0.6, 0.125), (0.8, 0.125), (0.93, 0.125))

#: 1 for a win or else 0, and then the game's luck in each phase.
Score: TypeAlias = tuple[float, ...]
_SCORE_LENGTH = 2 + len(_PHASE_STARTS)


class Risk(NamedTuple):
    """Of a mine, strictly between 0 and 1, just before the cell opened."""

    chance: float
    unsettled_cells: int
    survived: bool


class Estimate(NamedTuple):
    value: float
    ci95: tuple[float, float]


def score(won: bool, risks: Sequence[Risk]) -> Score:
    figures = [float(won)] + [0.0] * (_SCORE_LENGTH - 1)
    for chance, unsettled, survived in risks:
        figures[1 + bisect(_PHASE_STARTS, unsettled)] += survived - (1 - chance)
    return tuple(figures)


class Moments:
    """Sums of the products of any two of 1 and a game's figures, for even games and for odd ones.

    The figures are one bot's `Score`, or two bots' side by side.
    """

    def __init__(self, bots: int, figures: dict[int, Score] | None = None) -> None:
        self._folds = []
        for parity in (0, 1):
            rows = [(1.0, *row) for game, row in (figures or {}).items() if game % 2 == parity]
            columns = list(zip(*rows, strict=True)) or [()] * (1 + bots * _SCORE_LENGTH)
            self._folds.append([[sum(map(mul, a, b)) for b in columns] for a in columns])

    def add(self, other: "Moments") -> None:
        for ours, theirs in zip(self._folds, other._folds, strict=True):
            ours[:] = [list(map(add, *rows)) for rows in zip(ours, theirs, strict=True)]

    def adjusted_win_rate(self) -> Estimate | None:
        return self._estimate([self._weights(parity) for parity in (0, 1)])

    def adjusted_difference(self, a: "Moments", b: "Moments") -> Estimate | None:
        """These are the moments of the games that both played, and `a` and `b` each bot's own."""
        return self._estimate(
            [a._weights(parity) + [-weight for weight in b._weights(parity)] for parity in (0, 1)]
        )

    def _weights(self, parity: int) -> list[float]:
        """Of a score's figures, for games of this parity."""
        sums = self._folds[1 - parity]
        win_rate = sums[0][1] / sums[0][0] if sums[0][0] else 0.5
        weights = [1.0]
        for phase in range(2, 1 + _SCORE_LENGTH):  # The phases' luck is uncorrelated.
            covariance = sums[1][phase] - win_rate * sums[0][phase]
            fitted = (covariance + _WEIGHT_OF_PRIOR * win_rate) / (
                sums[phase][phase] + _WEIGHT_OF_PRIOR
            )
            weights.append(-min(max(fitted, 0.0), 1.0))
        return weights

    def _estimate(self, weights_by_parity: list[list[float]]) -> Estimate | None:
        games = total = squares = 0.0
        for sums, weights in zip(self._folds, weights_by_parity, strict=True):
            weighted = [sum(map(mul, weights, row[1:])) for row in sums]
            games, total = games + sums[0][0], total + weighted[0]
            squares += sum(map(mul, weights, weighted[1:]))
        if games < 2:
            return None
        mean = total / games
        # The 1 stands for a rare outcome that has not come up yet, so few games earn no trust.
        margin = Z_95 * sqrt((squares - games * mean**2 + 1) / (games - 1) / games)
        return Estimate(mean, (mean - margin, mean + margin))


class Suspicion:
    """How much likelier a bot's fortunes are if it knows the mines than if it does not.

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

    def add(self, other: "Suspicion") -> None:
        self._log_ratios = list(map(add, self._log_ratios, other._log_ratios))

    @property
    def is_too_lucky(self) -> bool:
        ratios = (exp(min(logarithm, 100)) for logarithm in self._log_ratios)
        return sum(map(mul, ratios, (weight for _, weight in _CHEATS))) >= TOO_LUCKY_ODDS
