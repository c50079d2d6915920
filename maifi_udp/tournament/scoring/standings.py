"""The table: each bot's points and rank, and the verdicts between them."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log
from operator import mul
from typing import Any

from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.records import Ending, LaunchRecord, Outcome, Timing
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage, stage_of
from maifi_udp.tournament.scoring import rules, statistics, times
from maifi_udp.tournament.scoring.pairs import Pair, compare
from maifi_udp.tournament.scoring.race import Race
from maifi_udp.tournament.scoring.sequential import LOOKS_AT_NOISE, Verdict
from maifi_udp.tournament.scoring.tallies import own_split

#: Not even two bots that were both timed in one of these ways can be compared.
UNCOMPARABLE = frozenset({Timing.CLUSTER, Timing.REMOTE, Timing.EARLIER})


@dataclass(frozen=True)
class Standing:
    entry: Entry
    #: Bots with equal scores share one.
    rank: int
    sheet: Scoresheet
    #: From each stage.
    stage_points: list[float]
    #: Its mean, from 0 to 1. With several stages each game is weighed by its points.
    score: float
    contest: Contest
    #: What it is ranked by. The lowest is the best.
    merit: tuple[Any, ...]

    @property
    def points(self) -> float:
        return _total(self.stage_points)

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def only_forfeits(self) -> bool:
        return self.sheet.games > 0 == self.sheet.played()

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome.value: self.sheet.count(outcome) for outcome in Outcome}

    @property
    def ci95(self) -> tuple[float, float]:
        return statistics.wilson_interval(self.sheet.wins, self.sheet.games)

    @cached_property
    def score_ci95(self) -> tuple[float, float]:
        stages = self.contest.stages
        if not (stages[1:] or stages[0].terms.is_graded):
            return self.ci95
        splits = (own_split(self.sheet, stage) for stage in stages)
        own = statistics.weighed(zip(_worths(self.contest, self.sheet), splits, strict=True))
        low, high = statistics.paired_interval(own)
        return (1 + low) / 2, (1 + high) / 2

    @cached_property
    def game_times(self) -> list[float] | None:
        """The median and the 99th percentile, in microseconds."""
        return times.quantiles(self.sheet.times_played(), 0.5, 0.99)

    @cached_property
    def log_times(self) -> Sequence[float]:
        return array("f", map(log, self.sheet.times))

    @cached_property
    def timings(self) -> set[Timing]:
        """A launch is recorded only as it ends, so there may be none yet."""
        if self.entry.is_remote:
            return {Timing.REMOTE}
        timings = {launch.timing or Timing.EARLIER for launch in self.launches if launch.games}
        if self.sheet.lacks_launches:
            timings.add(Timing.EARLIER)
        return timings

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
    def relaunches(self) -> Counter[str]:
        """By cause."""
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
    def peak_bytes(self) -> int | None:
        return max((launch.peak_bytes or 0 for launch in self.launches), default=0) or None


class Standings:
    def __init__(
        self, contest: Contest, judging: Judging | None = None, race: Race | None = None
    ) -> None:
        """By default it is judged as the contest says. A runner has its `race` at hand."""
        self.contest = contest
        self.judging = judging or contest.judging
        self._given_race = race

    @cached_property
    def race(self) -> Race | None:
        """Like every figure here, it reads the scoresheets only when it is asked for."""
        contest = self.contest
        if self._given_race is not None or not contest.judging.until_best:
            return self._given_race
        return Race(contest.judging, list(contest.bots), contest.stages[0]).look(contest.sheets)

    @cached_property
    def is_complete(self) -> bool:
        """The contest looks at every bot to tell, and a report asks for each bot and verdict."""
        return self.contest.is_complete

    @cached_property
    def bots(self) -> list[Standing]:
        """In rank order."""
        if (race := self.race) is None:
            return _ranked(self.contest, None)
        return _ranked(self.contest, lambda name: (name != self.best, race.merit(name)))

    @cached_property
    def pairs(self) -> list[Pair]:
        """A race has only its final. Stages that each stop for themselves have none overall."""
        sheets = self.contest.sheets
        if self.race:
            if (final := self.race.final) is None:
                return []
            fixed_count = Judging(baseline=final.bots[1], margin=self.judging.margin)
            return compare({name: sheets[name] for name in final.bots}, fixed_count, [final.stage])
        if self.judging.until_decided and self.contest.stages[1:]:
            return []
        in_order = {bot.name: bot.sheet for bot in self.bots}
        return compare(in_order, self.judging, self.contest.stages)

    @cached_property
    def best(self) -> str | None:
        """The leader of a race that is over, unless it is beaten in the final or withdrawn."""
        if not (self.race and self.race.final):
            return None
        (final,) = self.pairs
        best = {Verdict.A: final.a, Verdict.B: final.b}.get(final.verdict, self.race.running[0])
        return None if self.contest.bots[best].withdrawals else best

    @property
    def judged_stage(self) -> PlannedStage:
        """The games that the verdicts rest on, if there is a single stage."""
        return self.race.final.stage if self.race and self.race.final else self.contest.stages[0]

    @cached_property
    def parts(self) -> list["Standings"]:
        """Those of each stage, if there are several."""
        stages = self.contest.stages
        return [Standings(self.contest.only([each]), self.judging) for each in stages if stages[1:]]

    @property
    def by_stage(self) -> list["Standings"]:
        return self.parts or [self]

    def bot(self, name: str) -> Standing:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Standing]:
        return {bot.name: bot for bot in self.bots}

    def are_timed_alike(self, a: str, b: str) -> bool:
        timings = self.bot(a).timings | self.bot(b).timings
        return len(timings) <= 1 and not timings & UNCOMPARABLE

    def time_ratio(self, pair: Pair) -> times.TimeRatio | None:
        """None if they were not timed alike, or won too few of the same boards."""
        a, b = self.bot(pair.a), self.bot(pair.b)
        if not self.are_timed_alike(pair.a, pair.b):
            return None
        fell, level = a.sheet.against(b.sheet), statistics.SIGNIFICANCE / pair.comparisons
        level /= LOOKS_AT_NOISE if self.judging.until_decided else 1
        starts = [launch.first_game for launch in min(a.launches, b.launches, key=len)]
        return times.time_ratio(a.log_times, b.log_times, fell, starts, self.contest.stages, level)

    def can_go_on(self, pair: Pair) -> bool:
        """Whether more games could be had, and would tell anything."""
        bots = self.contest.bots
        is_broken = bots[pair.a].withdrawals or bots[pair.b].withdrawals
        return self.contest.draws_boards and not (is_broken or self.race)

    def main_pairs(self) -> list[Pair]:
        """Those that a table shows: each bot with the baseline, or else with its neighbour."""
        if self.judging.baseline is not None or self.race:
            return self.pairs
        neighbours = {(a.name, b.name) for a, b in pairwise(self.bots) if not a.only_forfeits}
        return [pair for pair in self.pairs if (pair.a, pair.b) in neighbours]

    def tiers(self) -> list[list[Standing]]:
        """Runs of neighbours in rank. Each ends before a bot that is separated from one of it.

        It needs a verdict on every two bots. Those that never played are kept apart.
        """
        pairs = {(pair.a, pair.b): pair for pair in self.pairs}
        tiers: list[list[Standing]] = []
        for bot in self.bots:
            if not tiers or any(
                above.only_forfeits != bot.only_forfeits or pairs[above.name, bot.name].separated
                for above in tiers[-1]
            ):
                tiers.append([])
            tiers[-1].append(bot)
        return tiers


def _worths(contest: Contest, sheet: Scoresheet) -> list[float]:
    """Of a game in each stage. Under the stop rule, a stage counts the same at any length."""
    worths = rules.worths(stages := contest.stages)
    if not (contest.judging.stops_early and stages[1:]):
        return worths
    games = (sum(map(sheet.games_among, stage.blocks)) for stage in stages)
    return [worth / (count or 1) for worth, count in zip(worths, games, strict=True)]


def _ranked(contest: Contest, merit_in_a_race: Callable[[str], Any] | None) -> list[Standing]:
    stages, sheets = contest.stages, contest.sheets
    by_points = stages[1:] and not contest.judging.stops_early
    points, scores = {}, {}
    for name, sheet in sheets.items():
        worths = _worths(contest, sheet)
        totals = [(stage, rules.total_score(sheet, stage)) for stage in stages]
        points[name] = [
            _total([stage.points * total], 2 if stage.terms.is_graded else 6)
            for stage, total in totals
        ]
        games = [sum(map(sheet.games_among, stage.blocks)) for stage in stages]
        at_stake = sum(map(mul, worths, games))
        scores[name] = sum(map(mul, worths, (total for _, total in totals))) / (at_stake or 1)
    # Lowest is best. A rate is fair even if the bots stop at different games.
    merits = {
        name: (
            merit_in_a_race(name)
            if merit_in_a_race
            else -(_total(points[name]) if by_points else scores[name]),
            bool(contest.bots[name].withdrawals),
            not sheet.games,
        )
        for name, sheet in sheets.items()
    }
    return [
        Standing(
            contest.bots[name],
            rank,
            sheets[name],
            points[name],
            scores[name],
            contest,
            merits[name],
        )
        for name, rank in ranks(merits).items()
    ]


def ranks(merits: Mapping[str, Any]) -> dict[str, int]:
    """In order. The merits may come from several contests, if those have equal stages."""
    in_order = sorted(merits.values())
    names = sorted(merits, key=lambda name: (merits[name], name))
    return {name: bisect_left(in_order, merits[name]) + 1 for name in names}


def _total(points: Iterable[float], decimals: int = 6) -> float:
    """Rounded, so that 0.1 three times ties with 0.3. A whole number is an `int`."""
    total = round(float(sum(points)), decimals)
    return int(total) if total.is_integer() else total
