"""One bot's row of the results. An attribute that the JSON has goes by the same name there."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.records import Ending, LaunchRecord, Outcome, Timing, Withdrawal
from maifi_udp.tournament.model.stages import stage_of
from maifi_udp.tournament.scoring import statistics, times
from maifi_udp.tournament.scoring.ranking import Place, game_weights, rounded_total, stage_scores
from maifi_udp.tournament.scoring.tallies import own_split
from maifi_udp.tournament.storage.reader import ResultsFile


class Spread(NamedTuple):
    """Percentiles of some times, in microseconds."""

    p1: float
    p25: float
    p50: float
    p75: float
    p99: float


def _spread(micros: Iterable[float]) -> Spread | None:
    found = times.quantiles(micros, 0.01, 0.25, 0.5, 0.75, 0.99)
    return Spread(*found) if found else None


class BotSummary:
    def __init__(
        self, place: Place, contest: Contest, scored: Contest, file: ResultsFile | None
    ) -> None:
        """The bot's figures cover the games of `scored`, and `sheet` all those of `contest`."""
        self.name = place.name
        self.rank = place.rank
        self.points = place.points
        self.stage_points = place.stage_points
        self.score = place.score
        self.sort_key = place.sort_key
        self.contest = contest
        self._file = file
        self.entry = contest.bots[place.name]
        self.sheet = contest.sheets[place.name]
        self._scored = scored
        self._scored_sheet = scored.sheets[place.name]
        self.games = self._scored_sheet.games
        self.wins = self._scored_sheet.wins
        self.win_rate = self._scored_sheet.win_rate

    @property
    def games_left(self) -> int:
        return self.contest.games_left(self.name)

    @property
    def points_lost(self) -> float:
        """What was at stake in the games that it has played or forfeited, less what it earned."""
        at_stake = (
            stage.points * self._scored_sheet.games_among(block)
            for stage in self._scored.stages
            for block in stage.blocks
        )
        return rounded_total([*at_stake, -self.points])

    @cached_property
    def stage_scores(self) -> list[float]:
        return stage_scores(self._scored, self._scored_sheet)

    @cached_property
    def stage_marks(self) -> list[float]:
        """Each is rounded to hundredths, so that a student can add them up."""
        return [
            rounded_total([stage.marking.marks_for(score)], 2) if stage.marking else 0
            for stage, score in zip(self._scored.stages, self.stage_scores, strict=True)
        ]

    @property
    def marks(self) -> float | None:
        return rounded_total(self.stage_marks) if self.contest.has_marks else None

    @property
    def grade(self) -> float:
        """What its students get: its marks, or its points if the contest gives no marks."""
        return self.points if self.marks is None else self.marks

    @property
    def only_forfeits(self) -> bool:
        return self.games > 0 and not self.sheet.played()

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome.value: self._scored_sheet.count(outcome) for outcome in Outcome}

    @property
    def ci95(self) -> tuple[float, float]:
        return statistics.wilson_interval(self.wins, self.games)

    @cached_property
    def score_ci95(self) -> tuple[float, float]:
        stages = self._scored.stages
        sheet = self._scored_sheet
        if len(stages) == 1 and not stages[0].settings.is_graded:
            return self.ci95
        splits = (own_split(sheet, stage) for stage in stages)
        own = statistics.weighed(zip(game_weights(self._scored, sheet), splits, strict=True))
        low, high = statistics.paired_interval(own)
        return (1 + low) / 2, (1 + high) / 2

    @property
    def estimated_win_rate(self) -> float:
        """The score by the odds estimates the win rate better than the wins do."""
        return self.score if self.contest.settings.scores_odds else self.win_rate

    @cached_property
    def time_us(self) -> Spread | None:
        """The spread of its games' times. None if no game has a time."""
        return _spread(self._scored_sheet.times_played())

    @cached_property
    def time_to_win_us(self) -> float | None:
        """The median of the games that it won or ran out of time in, if it has won enough.

        A loss at a mine ends early, so a bot that dies at once would seem the quickest.
        """
        if self.wins < times.FEWEST_BOARDS:
            return None
        spread = _spread(self._scored_sheet.times_to_the_end())
        return spread.p50 if spread else None

    @cached_property
    def move_time_us(self) -> Spread | None:
        """The spread of its requests' times, in a sample of its games, which are read from the
        file.
        """
        return _spread(self._file.move_times(self._scored, self.name)) if self._file else None

    @cached_property
    def timing(self) -> frozenset[Timing]:
        """The ways in which it was timed. A launch is recorded as it ends, so there may be none."""
        if self.contest.is_a_match:
            return frozenset({Timing.MATCH})
        if self.entry.is_remote:
            return frozenset({Timing.REMOTE})
        timings = {launch.timing or Timing.EARLIER for launch in self.launches if launch.games}
        if self.sheet.lacks_launches:
            timings.add(Timing.EARLIER)
        return frozenset(timings)

    @property
    def first_withdrawal(self) -> tuple[int, Withdrawal] | None:
        """The first game that it forfeited by withdrawal, with that withdrawal."""
        stages = {self.contest.first_forfeit(self.name, each): each for each in self.contest.stages}
        first = min(filter(None, stages), default=None)
        return (first, self.entry.withdrawals[stages[first].id]) if first else None

    @cached_property
    def launches(self) -> list[LaunchRecord]:
        """In order of game. Those for games that were later forfeited do not count."""

        def counts(launch: LaunchRecord) -> bool:
            if launch.games:
                return self.sheet.outcome(launch.first_game) is not Outcome.FORFEIT
            withdrawal = self.entry.withdrawals.get(
                stage_of(self.contest.stages, launch.first_game).id
            )
            return withdrawal is None or launch.first_game <= withdrawal.first_forfeit

        return sorted(filter(counts, self.sheet.launches), key=lambda launch: launch.first_game)

    @property
    def relaunch_causes(self) -> Counter[str]:
        return Counter(launch.cause for launch in self.launches if launch.relaunched)

    @property
    def bad_exits(self) -> Counter[str]:
        """Launches that played all their games, and then failed or had to be stopped. By cause."""
        endings = (Ending.FAILED_AT_END, Ending.OVERSTAYED)
        return Counter(launch.cause for launch in self.launches if launch.ending in endings)

    @property
    def cpu_seconds(self) -> float | None:
        measured = [launch.cpu_us for launch in self.launches if launch.cpu_us is not None]
        return sum(measured) / 1e6 if measured else None

    @property
    def play_cpu_seconds(self) -> float | None:
        """Without starting up, of which a built-in bot does less than a command."""
        measured = [each.play_cpu_us for each in self.launches if each.play_cpu_us is not None]
        return sum(measured) / 1e6 if measured else None

    @property
    def peak_memory_bytes(self) -> int | None:
        return max((launch.peak_bytes or 0 for launch in self.launches), default=0) or None
