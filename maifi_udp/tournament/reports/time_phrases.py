"""What is said of the bots' times."""

from collections import defaultdict
from collections.abc import Iterator

from maifi_udp.text.wording import counted, in_seconds, listed
from maifi_udp.tournament.model.records import Timing
from maifi_udp.tournament.scoring.noise import TOLERANCE
from maifi_udp.tournament.scoring.pairs import Pair
from maifi_udp.tournament.scoring.standings import UNCOMPARABLE, Standings
from maifi_udp.tournament.scoring.times import FEWEST_BOARDS, TimeRatio

_HOW = {
    Timing.HTTP: "include the seat's work on HTTP",
    Timing.WALL: "are wall time, with any waits for a core, which only Linux tells",
    Timing.CLUSTER: "are from the machines of a cluster",
    Timing.REMOTE: "include a network's delays",
    Timing.EARLIER: "are from the rougher clock of release 1.3 or earlier",
}


def in_micros(micros: float) -> str:
    return in_seconds(micros / 1e6, rounded=True)


def verdict(standings: Standings, pair: Pair) -> str | None:
    """Told of the quicker bot, unless there is a baseline."""
    if (ratio := standings.time_ratio(pair)) is None:
        return None
    a, b = pair.a, pair.b
    if ratio.ratio > 1 and standings.judging.baseline is None:
        a, b, ratio = b, a, ratio.swapped()
    doubt = "" if ratio.is_faster or ratio.is_slower else ", so neither is shown to be faster"
    return _ratio(a, b, ratio) + doubt


def shortfall(standings: Standings, pair: Pair, *, of_being_faster: bool) -> str:
    """Why the first bot is not shown to be faster, or else to be no slower."""
    if not standings.are_timed_alike(pair.a, pair.b):
        return f"its times cannot be compared with those of {pair.b}"
    if (ratio := standings.time_ratio(pair)) is None:
        return f"it won fewer than {FEWEST_BOARDS} of the boards that {pair.b} won"
    bound = 1 / (1 + TOLERANCE) if of_being_faster else 1 + TOLERANCE
    line = f"{_ratio(pair.a, pair.b, ratio)}, and the interval must lie below {bound:.2f}"
    if ratio.ci95[0] >= bound:
        return line
    if standings.judging.until_decided:
        return f"{line}; the stop rule does not wait for that, so play a fixed number of --games"
    launches = counted(ratio.launches, "launch")
    return (
        f"{line}; it rests on {launches}, and more --games or fewer --shard-games would narrow it"
    )


def caveats(standings: Standings, only: str | None = None) -> Iterator[str]:
    """For the bots that were not timed in the best way."""
    names = defaultdict(list)
    for bot in standings.bots:
        for timing in sorted(bot.timings) if bot.sheet.played() else ():
            names[timing].append(bot.name)
    for timing, some in names.items():
        if timing in _HOW and (some := [name for name in some if only in (None, name)]):
            is_alone = standings.bots[1:] and (len(names) > 1 or timing in UNCOMPARABLE)
            end = ", so they cannot be compared with others" if is_alone else ""
            yield f"the times of {listed(some)} {_HOW[timing]}{end}"


def _ratio(a: str, b: str, ratio: TimeRatio) -> str:
    mean, low, high = (_figure(each) for each in (ratio.ratio, *ratio.ci95))
    return f"{a} takes {mean} of {b}'s time ({low} to {high})"


def _figure(ratio: float) -> str:
    """With two decimals, or as many as show two digits."""
    decimals = 2
    while ratio < 10 ** (1 - decimals):
        decimals += 1
    return f"{ratio:.{decimals}f}"
