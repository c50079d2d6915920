"""The table: each bot's score and rank, and the verdicts between them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.records import Ending, Outcome
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.scoring import statistics
from maifi_udp.tournament.scoring.pairs import Pair, compare
from maifi_udp.tournament.storage.results import LaunchTally, Results, StoredBot


@dataclass(frozen=True)
class Standing:
    stored: StoredBot
    #: Bots with equal scores share one.
    rank: int
    sheet: Scoresheet
    launches: list[LaunchTally]
    #: From each stage.
    stage_points: list[float]

    @property
    def points(self) -> float:
        return _total(self.stage_points)

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def only_forfeits(self) -> bool:
        return 0 < self.sheet.games == self.sheet.count(Outcome.FORFEIT)

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome.value: self.sheet.count(outcome) for outcome in Outcome}

    @property
    def ci95(self) -> tuple[float, float]:
        return statistics.wilson_interval(self.sheet.wins, self.sheet.games)

    @property
    def relaunches(self) -> Counter[str]:
        """By cause."""
        return _by_cause(tally for tally in self.launches if tally.relaunched)

    @property
    def bad_exits(self) -> Counter[str]:
        """Launches that played all their games, and then failed or had to be stopped. By cause."""
        return _by_cause(
            tally
            for tally in self.launches
            if tally.ending in (Ending.FAILED_AT_END, Ending.OVERSTAYED)
        )

    @property
    def cpu_seconds(self) -> float | None:
        measured = [tally.cpu_us for tally in self.launches if tally.cpu_us is not None]
        return sum(measured) / 1e6 if measured else None

    @property
    def peak_bytes(self) -> int | None:
        return max((tally.peak_bytes or 0 for tally in self.launches), default=0) or None


def _by_cause(tallies: Iterable[LaunchTally]) -> Counter[str]:
    causes: Counter[str] = Counter()
    for tally in tallies:
        causes[tally.cause] += tally.launches
    return causes


@dataclass(frozen=True)
class Standings:
    #: In rank order.
    bots: list[Standing]
    pairs: list[Pair]
    judging: Judging
    #: The games that these are the standings of.
    results: Results
    #: Those of each stage, if there are several.
    parts: list["Standings"]

    @property
    def by_stage(self) -> list["Standings"]:
        return self.parts or [self]

    def can_go_on(self, pair: Pair) -> bool:
        """Whether more games could be had, and would tell anything."""
        bots = self.results.bots
        return self.results.draws_boards and not (
            bots[pair.a].withdrawals or bots[pair.b].withdrawals
        )

    def main_pairs(self) -> list[Pair]:
        """Those that a table shows: each bot with the baseline, or else with its neighbour."""
        if self.judging.baseline is not None:
            return self.pairs
        neighbours = {(a.name, b.name) for a, b in pairwise(self.bots) if not a.only_forfeits}
        return [pair for pair in self.pairs if (pair.a, pair.b) in neighbours]


def compute_standings(results: Results, judging: Judging | None = None) -> Standings:
    """By default, judged as the file says."""
    sheets, judging, stages = results.sheets, judging or results.judging, results.stages
    views = [results.only(stage) for stage in stages] if len(stages) > 1 else [results]
    points = {
        name: [_total([view.sheets[name].wins * view.stages[0].points]) for view in views]
        for name in sheets
    }

    def merit(stored: StoredBot) -> tuple[float, bool, bool]:
        """Lowest is best."""
        sheet = sheets[stored.name]
        score = _total(points[stored.name]) if len(stages) > 1 else sheet.win_rate
        return -score, bool(stored.withdrawals), not sheet.games

    ranked = sorted(results.bots.values(), key=lambda stored: (merit(stored), stored.name))
    merits = list(map(merit, ranked))
    bots = [
        Standing(
            bot, merits.index(its) + 1, sheets[bot.name], results.launches(bot), points[bot.name]
        )
        for bot, its in zip(ranked, merits, strict=True)
    ]
    pairs = compare({bot.name: bot.sheet for bot in bots}, judging, results.games)
    parts = [compute_standings(view, judging) for view in views if view is not results]
    return Standings(bots, pairs, judging, results, parts)


def _total(points: Iterable[float]) -> float:
    """Rounded, so that 0.1 three times ties with 0.3. A whole number is an `int`."""
    total = round(float(sum(points)), 6)
    return int(total) if total.is_integer() else total
