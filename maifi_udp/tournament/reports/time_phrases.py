"""What is said of the bots' times."""

from collections.abc import Iterator

from maifi_udp.text.wording import counted, in_seconds, listed
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.judging import FEWEST_LAUNCHES, TOLERANCE, Check
from maifi_udp.tournament.model.records import Timing
from maifi_udp.tournament.summary.comparisons import (
    BOUNDS,
    FEWEST_BOARDS,
    UNCOMPARABLE,
    Comparison,
    Ratio,
    TimeRatios,
)
from maifi_udp.tournament.summary.summary import Summary

_HOW = {
    Timing.HTTP: "include the seat's work on HTTP",
    Timing.WALL: "are wall time, with any waits for a core, which only Linux tells",
    Timing.CLUSTER: "are from the machines of a cluster",
    Timing.REMOTE: "include a network's delays",
    Timing.MATCH: "are from a match, and include the network's delays",
    Timing.EARLIER: "are from the rougher clock of release 1.3 or earlier",
}


def in_micros(micros: float) -> str:
    return in_seconds(micros / 1e6, rounded=True)


def verdict(summary: Summary, pair: Comparison) -> str | None:
    """Told of the quicker bot, unless there is a baseline."""
    if (times := pair.times) is None:
        return None
    a, b = pair.a, pair.b
    if times.typical.value > 1 and summary.judging.baseline is None:
        a, b, times = b, a, times.swapped()
    if pair.is_provisional:
        return f"so far {a} takes {_figure(times.typical.value)} of {b}'s time"
    return f"{_ratios(a, b, times)}, {_conclusion(pair, a, times)}"


def _conclusion(pair: Comparison, name: str, times: TimeRatios) -> str:
    if times.typical.ci95 is None:
        return f"but {_too_few(pair, times)}"
    for word, its_way in (("faster", times), ("slower", times.swapped())):
        if its_way.are_below(BOUNDS[Check.FASTER]):
            return f"so {name} is {word}"
        if its_way.are_below(1):
            return f"so {name} is {word}, though not shown to be by {TOLERANCE:.0%}"
    if times.typical.is_below(1) or times.typical.is_above(1):
        word = "faster" if times.typical.value < 1 else "slower"
        return f"so {name} is {word} in a typical game, but is not shown to be in total"
    if times.total.is_below(1) or times.total.is_above(1):
        word = "less" if times.total.value < 1 else "more"
        return f"so {name} takes {word} time in total, but a typical game shows no difference"
    return "so neither is shown to be faster"


def shortfall(pair: Comparison, bound: float) -> str | Message:
    """Why the first bot's time over the other's is not shown to lie below the bound."""
    if not pair.are_timed_alike:
        return f"its times cannot be compared with those of {pair.b}"
    if (times := pair.times) is None:
        return f"it won fewer than {FEWEST_BOARDS} of the boards that {pair.b} won"
    line = _ratios(pair.a, pair.b, times)
    if times.typical.ci95 is None:
        hint = "{}, but {}; play more {games}, or start a new file with fewer {shard_games}"
        return Message(hint, line, _too_few(pair, times))
    line += f", and both intervals must lie below {bound:.2f}"
    if times.rule_out(bound):
        return line
    hint = "{}; they rest on {}, and more {games} would narrow them"
    return Message(hint, line, counted(times.launches, "launch"))


def _too_few(pair: Comparison, times: TimeRatios) -> str:
    return f"{needs_of_a_verdict(pair)}, and this rests on {times.launches}"


def needs_of_a_verdict(pair: Comparison) -> str:
    parts = "stretches of rounds" if pair.is_in_a_match else "launches"
    return f"a verdict on time needs {FEWEST_LAUNCHES} {parts}"


def caveats(summary: Summary, only: str | None = None) -> Iterator[str]:
    """A line for each way in which some bots were not timed at their best."""
    for timing, names in summary.by_timing.items():
        if timing in _HOW and (only is None or timing in summary.bot(only).timing):
            line = f"the times of {only or listed(names)} {_HOW[timing]}"
            if len(summary.bots) > 1 and (len(summary.by_timing) > 1 or timing in UNCOMPARABLE):
                line += ", so they cannot be compared with others"
            yield line


def on_those_left_out(summary: Summary) -> Iterator[str]:
    """Why some bots have no place in the plot of strength against speed."""
    absent = [bot for bot in summary.bots if bot.name not in summary.times_to_win]
    if names := [bot.name for bot in absent if not bot.time_to_win_us]:
        yield f"Left out, with fewer than {FEWEST_BOARDS} wins to time: {listed(names)}."
    if names := [bot.name for bot in absent if bot.time_to_win_us]:
        yield f"Left out, with times that cannot be compared with these: {listed(names)}."


def _ratios(a: str, b: str, times: TimeRatios) -> str:
    typical = f"{_figure(times.typical.value)} of {b}'s time{_interval(times.typical)}"
    total = f"{_figure(times.total.value)}{_interval(times.total)}"
    return f"{a} takes {typical} in a typical game, and {total} in total"


def _interval(ratio: Ratio) -> str:
    return " ({} to {})".format(*map(_figure, ratio.ci95)) if ratio.ci95 else ""


def _figure(ratio: float) -> str:
    """With two decimals, or as many as show two digits."""
    decimals = 2
    while ratio < 10 ** (1 - decimals):
        decimals += 1
    return f"{ratio:.{decimals}f}"
