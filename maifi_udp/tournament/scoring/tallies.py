"""Gathers how the games of one stage fell between two bots, a stretch of games at a time."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from math import copysign, sqrt
from operator import sub

from maifi_udp.tournament.model.judging import FEWEST_LAUNCHES
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.model.scoresheet import BOTH_LOST, BOTH_WON, ONLY_A, ONLY_B, Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring import rules
from maifi_udp.tournament.scoring.noise import LaunchSums, Noise
from maifi_udp.tournament.scoring.statistics import GradedSplit, Split

_PLAYED_BY_BOTH = bytes(code >= BOTH_LOST for code in range(256))
# On each side of 0. They are narrowest there, and each stands at its own mean.
_BINS = 32


def split_of(games: bytes) -> Split:
    """Takes part of what `Scoresheet.against` gives."""
    ties = games.count(BOTH_LOST) + games.count(BOTH_WON)
    return Split(games.count(ONLY_A), games.count(ONLY_B), ties)


class Tally:
    """Adds up the games that two bots both played. They must be added in order."""

    def __init__(self, stage: PlannedStage) -> None:
        #: Who won them.
        self.wins = Split()
        self._stage = stage
        self._grades = _Grades(stage) if stage.settings.is_graded else None

    @property
    def scores(self) -> Split | GradedSplit:
        return self._grades.split() if self._grades else self.wins

    def add(self, a: Scoresheet, b: Scoresheet, games: range) -> None:
        """The games must be of one block."""
        self.wins = self.wins.plus(split_of(fell := a.against(b, games)))
        if self._grades:
            self._grades.wins += (
                fell.count(BOTH_WON) + (fell.count(ONLY_A) + fell.count(ONLY_B)) / 2
            )
            for launch, some in self._stage.shards(games[: len(fell)]):
                counts = a.against(b, some).translate(_PLAYED_BY_BOTH)
                differences = map(sub, a.scores(some), b.scores(some))
                self._grades.add(launch, list(compress(differences, counts)))

    def add_all(self, a: Scoresheet, b: Scoresheet, part: PlannedStage | None = None) -> "Tally":
        """The games of a part of the stage, or by default all."""
        for block in (part or self._stage).blocks:
            self.add(a, b, block)
        return self


def own_split(sheet: Scoresheet, stage: PlannedStage) -> Split | GradedSplit:
    """A bot's scores, stretched to run from -1 to 1, so they get an interval as a lead does."""
    wins = sum(sheet.count(Outcome.WON, block) for block in stage.blocks)
    if not stage.settings.is_graded:
        return Split(wins, sum(map(sheet.games_among, stage.blocks)) - wins)
    grades = _Grades(stage)
    grades.wins = 2 * wins
    for block in stage.blocks:
        for launch, some in stage.shards(
            range(block.start, min(block.stop, sheet.highest_game + 1))
        ):
            counts = sheet.against(sheet, some).translate(_PLAYED_BY_BOTH)
            grades.add(launch, [2 * score - 1 for score in compress(sheet.scores(some), counts)])
    return grades.split()


class _Grades:
    def __init__(self, stage: PlannedStage) -> None:
        #: Only a win's score moves with its time.
        self.wins = 0.0
        self._slope = rules.score_for_speed(stage.settings)
        self._launches = LaunchSums()
        # What a stop rule decided in an older file stands.
        is_older = stage.stop_rule and stage.settings.revision < 2
        self._fewest_launches = 0 if is_older else FEWEST_LAUNCHES
        self._counts: Counter[int] = Counter()
        self._sums = dict.fromkeys(range(-_BINS, _BINS + 1), 0.0)

    def add(self, launch: int, differences: Sequence[float]) -> None:
        self._launches.add(launch, differences)
        for each in differences:
            self._counts[place := round(copysign(_BINS * sqrt(abs(each)), each))] += 1
            self._sums[place] += each

    def split(self) -> GradedSplit:
        bins = tuple((self._sums[place] / count, count) for place, count in self._counts.items())
        if not self._slope:  # No clock has a part in these scores, so each game stands alone.
            return GradedSplit(bins, Noise())
        share_won = self.wins / (self._launches.games or 1)
        noise = self._launches.noise(self._slope * share_won)
        if self._launches.launches < self._fewest_launches:
            noise = noise._replace(doubt=share_won)
        return GradedSplit(bins, noise)
