"""The table and its verdicts, from one pass over a results file."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise
from math import ceil

from maifi_udp.tournament.analysis import statistics
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage.records import Ending, Outcome
from maifi_udp.tournament.storage.results import LaunchTally, Results, StoredBot

_CODES = {outcome.value: code for code, outcome in enumerate(Outcome, 1)}  # 0 is not played.
_CAUSES_SHOWN = 4


@dataclass(frozen=True)
class Standing:
    stored: StoredBot
    outcomes: dict[str, int]
    #: Milliseconds for a game, at the median and the 99th percentile. None with no game played.
    think_ms: tuple[float, float] | None
    #: Sets of games, with game n at bit n.
    played: int
    won: int
    forfeited: int
    launches: list[LaunchTally]

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def games(self) -> int:
        return sum(self.outcomes.values())

    @property
    def wins(self) -> int:
        return self.outcomes[Outcome.WON]

    @property
    def win_rate(self) -> float:
        return self.wins / self.games if self.games else 0.0

    @property
    def ci95(self) -> tuple[float, float]:
        return statistics.wilson_interval(self.wins, self.games)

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

    def mishaps(self) -> Iterator[str]:
        """Lines on what the outcomes alone do not show, commonest first."""
        for what, causes in (
            ("was launched again", self.relaunches),
            ("did not exit cleanly", self.bad_exits),
        ):
            shown = causes.most_common(_CAUSES_SHOWN)
            for cause, count in shown:
                yield f"{self.name} {what} {_times(count)}: {cause}"
            if others := causes.total() - sum(count for _, count in shown):
                yield f"{self.name} {what} {_times(others)} for other causes"


def _by_cause(tallies: Iterable[LaunchTally]) -> Counter[str]:
    causes: Counter[str] = Counter()
    for tally in tallies:
        causes[tally.cause] += tally.launches
    return causes


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


@dataclass(frozen=True)
class Pair:
    """Two bots, on the games that both played."""

    a: str
    b: str
    games: int
    only_a: int
    only_b: int
    p: float
    p_holm: float

    @property
    def separated(self) -> bool:
        return self.p_holm < statistics.SIGNIFICANCE

    def verdict(self) -> str:
        if not self.games:
            return f"{self.a} and {self.b} are not separated: they have no game in common"
        lead = 100 * (self.only_a - self.only_b) / self.games
        margin = min(100 * statistics.difference_margin(self.only_a, self.only_b, self.games), 200)
        digits = 1 if margin >= 0.5 else 2 if margin >= 0.05 else 3
        p = "p < 0.001" if self.p_holm < 0.001 else f"p = {self.p_holm:.3f}"
        spread = f"± {margin:.{digits}f} points, {p}"
        if not self.separated:
            return f"{self.a} and {self.b} are not separated: {lead:+.{digits}f} {spread}"
        winner, loser = (self.a, self.b) if lead > 0 else (self.b, self.a)
        return f"{winner} beats {loser} by {abs(lead):.{digits}f} {spread}"


@dataclass(frozen=True)
class Standings:
    #: In rank order.
    bots: list[Standing]
    pairs: list[Pair]

    def neighbours(self) -> list[Pair]:
        ranks = {(a.name, b.name) for a, b in pairwise(self.bots)}
        return [pair for pair in self.pairs if (pair.a, pair.b) in ranks]


def compute_standings(results: Results) -> Standings:
    in_file = results.bots.values()
    codes = {stored.id: bytearray(results.games + 1) for stored in in_file}
    think_us: dict[int, Counter[int]] = {stored.id: Counter() for stored in in_file}
    try:
        for bot, game, outcome, micros in results.outcomes():
            codes[bot][game] = _CODES[outcome]
            if outcome != "forfeit":
                # Ten leading bits are right to 0.2%, and keep the tally small however many games.
                dropped = micros.bit_length() - 10
                think_us[bot][micros >> dropped << dropped if dropped > 0 else micros] += 1
    except (LookupError, TypeError, AttributeError):
        raise TournamentError(f"{results.path}: a game is damaged; restore a copy") from None

    launches = results.launches()
    bots = [
        _standing(stored, codes[stored.id], think_us[stored.id], launches[stored.id])
        for stored in in_file
    ]
    bots.sort(key=lambda bot: (-bot.win_rate, -bot.games, bot.name))
    return Standings(bots, _pairs(bots))


def _standing(
    stored: StoredBot, codes: bytearray, think_us: Counter[int], launches: list[LaunchTally]
) -> Standing:
    return Standing(
        stored,
        outcomes={outcome: codes.count(code) for outcome, code in _CODES.items()},
        think_ms=(_quantile(think_us, 0.5), _quantile(think_us, 0.99)) if think_us else None,
        played=_as_bits(codes, *_CODES),
        won=_as_bits(codes, Outcome.WON),
        forfeited=_as_bits(codes, Outcome.FORFEIT),
        launches=launches,
    )


def _as_bits(codes: bytearray, *outcomes: str) -> int:
    wanted = {_CODES[outcome] for outcome in outcomes}
    digits = bytes(ord("1" if code in wanted else "0") for code in range(256))
    return int(codes.translate(digits)[::-1], 2)


def _quantile(tally: Counter[int], fraction: float) -> float:
    values = sorted(tally)
    at_or_below = list(accumulate(tally[value] for value in values))
    return values[bisect_left(at_or_below, ceil(fraction * at_or_below[-1]))] / 1000


def _pairs(bots: list[Standing]) -> list[Pair]:
    counts = []
    for a, b in combinations(bots, 2):
        both = a.played & b.played
        only_a, only_b = (a.won & ~b.won & both).bit_count(), (b.won & ~a.won & both).bit_count()
        counts.append((a.name, b.name, both.bit_count(), only_a, only_b))
    p_values = [statistics.mcnemar_p(only_a, only_b) for *_, only_a, only_b in counts]
    return [
        Pair(*count, p, p_holm)
        for count, p, p_holm in zip(counts, p_values, statistics.holm(p_values), strict=True)
    ]
