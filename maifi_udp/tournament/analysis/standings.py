"""The table: each bot's score and rank, and the verdicts between them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from maifi_udp.tournament.analysis import statistics
from maifi_udp.tournament.analysis.pairs import Pair, compare
from maifi_udp.tournament.judging import Judging
from maifi_udp.tournament.storage.records import Ending, Outcome
from maifi_udp.tournament.storage.results import LaunchTally, Results, StoredBot
from maifi_udp.tournament.storage.scoresheet import Scoresheet


@dataclass(frozen=True)
class Standing:
    stored: StoredBot
    #: Bots with equal scores share one.
    rank: int
    sheet: Scoresheet
    launches: list[LaunchTally]

    @property
    def name(self) -> str:
        return self.stored.name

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

    def main_pairs(self) -> list[Pair]:
        """Those that a table shows: each bot with the baseline, or else with its neighbour."""
        if self.judging.baseline is not None:
            return self.pairs
        neighbours = {(a.name, b.name) for a, b in pairwise(self.bots)}
        return [pair for pair in self.pairs if (pair.a, pair.b) in neighbours]


def compute_standings(results: Results, judging: Judging | None = None) -> Standings:
    """By default, judged as the file says."""
    sheets, launches, judging = results.sheets, results.launches(), judging or results.judging

    def merit(stored: StoredBot) -> tuple[float, bool, bool]:
        """Lowest is best."""
        sheet = sheets[stored.name]
        return -sheet.win_rate, stored.withdrawn_at is not None, not sheet.games

    ranked = sorted(results.bots.values(), key=lambda stored: (merit(stored), stored.name))
    merits = list(map(merit, ranked))
    bots = [
        Standing(stored, merits.index(its) + 1, sheets[stored.name], launches[stored.id])
        for stored, its in zip(ranked, merits, strict=True)
    ]
    return Standings(
        bots, compare({bot.name: bot.sheet for bot in bots}, judging, results.games), judging
    )
