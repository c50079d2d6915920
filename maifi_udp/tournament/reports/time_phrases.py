"""What is said of the bots' times."""

from collections.abc import Iterator

from maifi_udp.text.wording import counted, in_seconds, listed
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.judging import TOLERANCE
from maifi_udp.tournament.model.records import Timing
from maifi_udp.tournament.summary.comparisons import (
    FEWEST_BOARDS,
    UNCOMPARABLE,
    Comparison,
    TimeRatio,
)
from maifi_udp.tournament.summary.summary import Summary

_HOW = {
    Timing.HTTP: "include the seat's work on HTTP",
    Timing.WALL: "are wall time, with any waits for a core, which only Linux tells",
    Timing.CLUSTER: "are from the machines of a cluster",
    Timing.REMOTE: "include a network's delays",
    Timing.EARLIER: "are from the rougher clock of release 1.3 or earlier",
}


def in_micros(micros: float) -> str:
    return in_seconds(micros / 1e6, rounded=True)


def verdict(summary: Summary, pair: Comparison) -> str | None:
    """Told of the quicker bot, unless there is a baseline."""
    if (ratio := pair.time_ratio) is None:
        return None
    a, b = pair.a, pair.b
    if ratio.ratio > 1 and summary.judging.baseline is None:
        a, b, ratio = b, a, ratio.swapped()
    doubt = "" if ratio.is_faster or ratio.is_slower else ", so neither is shown to be faster"
    return _ratio(a, b, ratio) + doubt


def shortfall(pair: Comparison, *, of_being_faster: bool) -> str | Message:
    """Why the first bot is not shown to be faster, or else to be no slower."""
    if not pair.are_timed_alike:
        return f"its times cannot be compared with those of {pair.b}"
    if (ratio := pair.time_ratio) is None:
        return f"it won fewer than {FEWEST_BOARDS} of the boards that {pair.b} won"
    bound = 1 / (1 + TOLERANCE) if of_being_faster else 1 + TOLERANCE
    line = f"{_ratio(pair.a, pair.b, ratio)}, and the interval must lie below {bound:.2f}"
    if ratio.ci95[0] >= bound:
        return line
    if pair.is_sequential:
        hint = "{}; the stop rule does not wait for that, so play a fixed number of {games}"
        return Message(hint, line)
    hint = "{}; it rests on {}, and more {games} or fewer {shard_games} would narrow it"
    return Message(hint, line, counted(ratio.launches, "launch"))


def caveats(summary: Summary, only: str | None = None) -> Iterator[str]:
    """A line for each way in which some bots were not timed at their best."""
    for timing, names in summary.by_timing.items():
        if timing in _HOW and (only is None or timing in summary.bot(only).timing):
            line = f"the times of {only or listed(names)} {_HOW[timing]}"
            if len(summary.bots) > 1 and (len(summary.by_timing) > 1 or timing in UNCOMPARABLE):
                line += ", so they cannot be compared with others"
            yield line


def _ratio(a: str, b: str, ratio: TimeRatio) -> str:
    mean, low, high = (_figure(each) for each in (ratio.ratio, *ratio.ci95))
    return f"{a} takes {mean} of {b}'s time ({low} to {high})"


def _figure(ratio: float) -> str:
    """With two decimals, or as many as show two digits."""
    decimals = 2
    while ratio < 10 ** (1 - decimals):
        decimals += 1
    return f"{ratio:.{decimals}f}"
