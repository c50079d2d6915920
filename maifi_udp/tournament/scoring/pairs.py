"""Verdicts on two bots: after a fixed number of games, after more, or by the stop rule."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from math import ceil
from typing import TypeGuard

from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import SIGNIFICANCE, Check, Judging, StopRule, Verdict
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring import rules, sequential, statistics
from maifi_udp.tournament.scoring.statistics import (
    Bonferroni,
    Evidence,
    GradedSplit,
    Holm,
    Split,
    WeighedSplit,
    weighed,
)
from maifi_udp.tournament.scoring.tallies import Tally
from maifi_udp.tournament.scoring.times import BOUNDS, TimeTally

_MOST_PAIRS_FOR_A_TABLE = 4950  # Those of a hundred bots.
_MOST_GAMES_FORESEEN = 1e9
# Two bots that have hardly a win in common after so many games have no times to wait for.
_GAMES_FOR_A_TIME_RATIO = 1000
_GROWTH, _MOST_STEPS = 1.05, 256  # Counts are foreseen in steps of this factor.


def margin_for(judging: Judging, seen: Evidence) -> float:
    """In points. It reaches well past the tolerance, or a lead between the two would never end."""
    return max(judging.margin, ceil(2000 * seen.noise.tolerance) / 10)


def level_for_times(comparisons: int, *, is_sequential: bool) -> float:
    return SIGNIFICANCE / comparisons / (sequential.LOOKS_AT_NOISE if is_sequential else 1)


class Duel:
    """Two bots under the stop rule. It ends once their scores and the awaited checks are settled.

    It counts only the unbroken run of games, from the first, that both have finished. Losses end
    sooner than wins, so the games that arrive first are not a fair sample.
    """

    def __init__(self, judging: Judging, comparisons: int, stage: PlannedStage) -> None:
        #: The evidence at the last look.
        self.split: Evidence = Split()
        self.verdict = Verdict.UNDECIDED
        self._judging = judging
        self._comparisons = comparisons
        self._stage = stage
        self._tally = Tally(stage)
        #: Their times up to the last look, if a check waits for those.
        self.times: TimeTally | None = None

    @property
    def games(self) -> int:
        return self._tally.wins.games

    @property
    def is_decided(self) -> bool:
        return self.verdict is not Verdict.UNDECIDED

    @property
    def next_look(self) -> PlannedStage:
        """With the games that it adds. There are none at the cap."""
        return self._stage.part(self.games, self.games + sequential.games_between_looks(self.games))

    @property
    def interval(self) -> tuple[float, float]:
        return sequential.interval(self.split, self._comparisons)

    def look(self, a: Scoresheet, b: Scoresheet) -> bool:
        """Take the next look. False if there is none, or if its games are not all in."""
        blocks = (stretch := self.next_look).blocks
        if self.is_decided or not (blocks and a.has_all(blocks) and b.has_all(blocks)):
            return False
        self._tally.add_all(a, b, stretch)
        self.split = self._tally.scores
        margin = margin_for(self._judging, self.split) / 100
        verdict = sequential.verdict(self.split, margin, self._comparisons)
        if self._judging.awaits_times:
            self.times = (self.times or TimeTally(a, b, [self._stage])).add(self._stage, stretch)
        # A bot that was withdrawn fails every check that could be waited for.
        is_withdrawn = any(sheet.outcome(stretch.last) is Outcome.FORFEIT for sheet in (a, b))
        if verdict is not Verdict.UNDECIDED and (
            is_withdrawn
            or (all(map(self._has_settled, self._judging.awaited)) and self._has_times())
        ):
            self.verdict = verdict
        return True

    def _has_times(self) -> bool:
        """As far as they are wanted. Bots that seldom win the same board may never have any."""
        if not (self.times and self._judging.tells_times) or self.games >= _GAMES_FOR_A_TIME_RATIO:
            return True
        ratios = self.times.ratios(level_for_times(self._comparisons, is_sequential=True))
        return ratios is not None and ratios.typical.ci95 is not None

    def _has_settled(self, check: Check) -> bool:
        """Whether the games show that the check holds for A, or that it does not."""
        if check is Check.ALL_WINS:  # It speaks of every board file, but of no drawn board to come.
            return not self._stage.settings.from_files
        if check is Check.NOT_WORSE:
            margin = self._judging.margin / 100
            sides = (self.split, -margin), (self.split.swapped(), margin)
            return any(sequential.leads_by_more(*side, self._comparisons) for side in sides)
        assert self.times is not None
        ratios = self.times.ratios(level_for_times(self._comparisons, is_sequential=True))
        if ratios is None:
            return self.games >= _GAMES_FOR_A_TIME_RATIO
        return ratios.are_below(BOUNDS[check]) or ratios.rule_out(BOUNDS[check])


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    #: All the games that both played, each counted once.
    common: Split
    #: The test on those games, each weighed by its stage's points.
    p: float
    p_holm: float
    #: The games that the verdict rests on. The stop rule ignores those after its last look.
    judged: Evidence
    judging: Judging
    #: Its interval holds however often one looks, as a stop rule or an extended file needs.
    is_sequential: bool
    #: Its run has a fixed length, and games left.
    is_provisional: bool
    comparisons: int
    #: The level that the correction asks a plain p-value to be below.
    level: float
    #: Their times in the judged games, if the stop rule has added those up.
    times: TimeTally | None

    @cached_property
    def ci95(self) -> tuple[float, float]:
        return self._interval(self.judged)

    @property
    def margin(self) -> float:
        return margin_for(self.judging, self.judged)

    @cached_property
    def verdict(self) -> Verdict:
        """The verdict is read off the interval, so that the two cannot disagree."""
        if self.is_provisional:
            return Verdict.UNDECIDED
        low, high = self.ci95
        noise = self.judged.noise
        lead = self.judged.lead
        if max(low, -high) > noise.tolerance and abs(lead) - noise.doubt > noise.tolerance:
            return Verdict.A if low > 0 else Verdict.B
        fits = max(-low, high, abs(lead) + noise.doubt) < self.margin / 100
        return Verdict.WITHIN_MARGIN if fits else Verdict.UNDECIDED

    @property
    def separated(self) -> bool:
        return self.verdict in (Verdict.A, Verdict.B)

    @property
    def decided_at(self) -> int | None:
        return None if self.verdict is Verdict.UNDECIDED else self.judged.games

    def games_to_settle(self) -> int | None:
        """About how many more would separate them, if they go on as they have.

        More games extend the file, so this and the next go by the sequential interval.
        """
        seen = self.judged
        if not (_can_be_foreseen(seen) and seen.lead):
            return None
        ahead = seen if seen.lead > 0 else seen.swapped()
        return _games_until(ahead, lambda more: sequential.leads_by_more(more, 0, self.comparisons))

    def games_to_margin(self) -> int | None:
        """About how many more would put them within the margin, if they go on as they have."""

        def fits(more: Evidence) -> bool:
            return sequential.is_within(more, self.margin / 100, self.comparisons)

        return _games_until(self.judged, fits) if _can_be_foreseen(self.judged) else None

    def history(
        self, sheets: Mapping[str, Scoresheet], stage: PlannedStage, most_points: int
    ) -> Iterator[tuple[int, float, float, float]]:
        """The count of games, the lead and the ends of its interval, as games accumulate."""
        a = sheets[self.a]
        b = sheets[self.b]
        tally = Tally(stage)
        total = self.judged.games
        # Under the stop rule each point is one of its looks, or it could seem to decide too soon.
        looks = stage.stop_rule is StopRule.UNTIL_DECIDED
        last = total if looks else stage.games_up_to(min(a.highest_game, b.highest_game))
        step = sequential.games_between_looks(total) if looks else 1
        while step * most_points < total:
            step *= 2
        for start in range(0, last, step):
            before = tally.wins.games
            tally.add_all(a, b, stage.part(start, min(start + step, last)))
            if (split := tally.scores).games > before:
                yield split.games, split.lead, *self._interval(split)

    def _interval(self, split: Evidence) -> tuple[float, float]:
        if self.is_sequential:
            return sequential.interval(split, self.comparisons)
        return statistics.paired_interval(split, self.level)


class Pairs:
    """The comparisons among some bots. Each is worked out only when it is asked for."""

    def __init__(self, contest: Contest, names: Iterable[str], judging: Judging) -> None:
        """Takes the bots in rank order."""
        sheets = {name: contest.sheets[name] for name in names}
        stages = contest.stages
        self.count = judging.count_comparisons(len(sheets))
        #: There are few enough that a table can afford them all.
        self.are_few = self.count <= _MOST_PAIRS_FOR_A_TABLE
        self._sheets = sheets
        self._judging = judging
        self._stages = stages
        self._was_extended = contest.was_extended
        self._is_provisional = not contest.has_verdicts
        self._weights = rules.weights(stages)
        self._tallied = cache(self._tally) if self.are_few else self._tally

    def __iter__(self) -> Iterator[Pair]:
        """Every pair, corrected by Holm's method."""
        return (self._pair(a, b, self._holm) for a, b in self._judging.comparisons(self._sheets))

    def of(self, a: str, b: str) -> Pair:
        """Among many bots this uses the stricter correction, which needs no other pair."""
        return self._pair(a, b, self._holm if self.are_few else Bonferroni(self.count))

    @cached_property
    def _holm(self) -> Holm:
        names = self._judging.comparisons(self._sheets)
        return Holm(self._tallied(a, b)[2] for a, b in names)

    def _tally(self, a: str, b: str) -> tuple[Split, Evidence, float]:
        """Who won their games, the evidence of their scores, and its p-value."""
        tallies = [Tally(stage).add_all(self._sheets[a], self._sheets[b]) for stage in self._stages]
        evidence = weighed(zip(self._weights, (each.scores for each in tallies), strict=True))
        return reduce(Split.plus, (each.wins for each in tallies)), evidence, evidence.p

    def _pair(self, a: str, b: str, correction: Holm | Bonferroni) -> Pair:
        common, judged, p = self._tallied(a, b)
        times = None
        if self._stages[0].stop_rule is StopRule.UNTIL_DECIDED:
            duel = Duel(self._judging, self.count, self._stages[0])
            while duel.look(self._sheets[a], self._sheets[b]):
                pass
            judged = duel.split
            times = duel.times
        return Pair(
            a=a,
            b=b,
            common=common,
            p=p,
            p_holm=correction.adjusted(p),
            judged=judged,
            judging=self._judging,
            is_sequential=self._stages[0].stop_rule is not None or self._was_extended,
            is_provisional=self._is_provisional,
            comparisons=self.count,
            level=correction.level,
            times=times,
        )


def _can_be_foreseen(seen: Evidence) -> TypeGuard[Split | GradedSplit]:
    """Timed games cannot, since their errors come a launch at a time."""
    return not (isinstance(seen, WeighedSplit) or seen.noise.standard_error)


def _games_until(seen: Split | GradedSplit, is_enough: Callable[[Evidence], bool]) -> int | None:
    """How many more games in the proportions seen, if any number will do."""

    def grown(step: int) -> Evidence:
        return seen.times(_GROWTH**step)

    step = bisect_left(range(_MOST_STEPS), True, key=lambda step: is_enough(grown(step)))
    is_in_sight = step < _MOST_STEPS and grown(step).games < _MOST_GAMES_FORESEEN
    return max(1, grown(step).games - seen.games) if is_in_sight else None
