"""A bot's clock, with C bots of fixed work: idle and busy, in the sandbox and out.

A game has 30 moves, or 10 for the tricks and the verdicts, which take 20 µs a move. The baseline is
a seat in C, which keeps the same clock and has no game.
"""

import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from benchmarks import harness
from benchmarks.cups import scratch_db
from benchmarks.harness import Figures, compiled, paired, report, target
from maifi_udp.tournament import Tournament
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import Check
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.scoring.times import BOUNDS, TimeRatios
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.summary import Summary

#: A board has so many cells that do not touch, and no mine. So each game is won in so many moves.
MOVES, MOVES_FOR_VERDICTS = 30, 10
SPINNERS = 10
TRICKS = {
    "sleep": "also sleeps for 100 µs",
    "threads": "works in four threads",
    "child": "works in a child process",
    "fork": "starts a child for each move",
    "ahead": "works before it reads the reply",
    "chatter": "works behind an idle request",
}


class Place(NamedTuple):
    is_busy: bool
    sandbox: bool


PLACES = [Place(*each) for each in product((False, True), repeat=2)]
_shortest_games: list[float] = []


def run() -> None:
    overhead = statistics.median(_in_a_c_seat(0)["move"] for _ in range(5))
    steps = statistics.median(1e5 / (_in_a_c_seat(100_000)["move"] - overhead) for _ in range(5))
    _doing_nothing()
    _under_load(steps)
    _timeouts(round(20 * steps))
    _tricks(round(100 * steps))
    _verdicts(round(20 * steps), round((20 + 0.2 * (20 + overhead)) * steps))
    report("The shortest game of all these", f"{min(_shortest_games):.0f} µs")
    # A sheet holds 1 µs for a game of none.
    target(
        "Bots with a game that was recorded as taking no time",
        sum(t <= 1 for t in _shortest_games),
        "",
        at_most=0,
    )


def _doing_nothing() -> None:
    def at_our_seat(sandbox: bool) -> Figures:
        return {"move": _micros_a_move(_race({"a": "0"}, 600, Place(False, sandbox), jobs=1), "a")}

    for sandbox in (False, True):
        pairs = paired(9, partial(at_our_seat, sandbox), partial(_in_a_c_seat, 0))
        ours, bare = pairs.medians("move")
        title = f"A move of no work{_where(sandbox)}, and one in a bare seat in C"
        report(title, f"{ours:.1f} and {bare:.1f} µs")
        target("The first, over the second", pairs.ratio("move"), "×", at_most=1.5)


def _under_load(steps_in_a_microsecond: float) -> None:
    bots = {f"{micros} µs": str(round(micros * steps_in_a_microsecond)) for micros in (20, 100)}

    def medians(place: Place) -> Figures:
        contest = _race(bots, 150, place)
        return {name: _micros_a_move(contest, name) for name in bots}

    for sandbox in (False, True):
        pairs = paired(5, *(partial(medians, Place(busy, sandbox)) for busy in (True, False)))
        for name in bots:
            title = f"A bot's time when busy over that when idle, at {name} a move{_where(sandbox)}"
            target(title, pairs.ratio(name), "×", at_least=0.8, at_most=1.2)


def _timeouts(steps: int) -> None:
    games, bots = 4000, {"a": str(steps)}
    for sandbox in (False, True):
        needs = MOVES * _micros_a_move(_race(bots, 500, Place(False, sandbox)), "a")
        contest = _race(bots, games, Place(True, sandbox), game_time=3 * needs / 1e6)
        late = 1000 * contest.sheets["a"].count(Outcome.TIMEOUT) / games
        title = f"Timeouts in 1,000 busy games, with thrice the time needed{_where(sandbox)}"
        target(title, late, "", at_most=1)


def _tricks(steps: int) -> None:
    bots = {"plain": str(steps)} | {trick: f"{steps} {trick}" for trick in TRICKS}
    ratios = {trick: [] for trick in TRICKS}
    for place in PLACES:
        contest = _race(bots, 20, place, MOVES_FOR_VERDICTS, shard_games=5)
        for trick in TRICKS:
            summary = _between(contest, trick, "plain")
            ratios[trick].append(summary.main_comparisons[0].times.typical.value)
    for trick, own in ratios.items():
        # The ratio itself, since a verdict on so few launches would let a gain of a fifth pass.
        title = f"The time of a bot that {TRICKS[trick]}, over a plain one's, at its lowest"
        target(title, min(own), "×", at_least=1)


def _verdicts(steps: int, longer: int) -> None:
    """Five runs in each place. Each pair is judged as if it had played alone."""
    bots = {"a": str(steps), "twin": str(steps), "slow": str(longer)}
    winners, found, ratios = 0, 0, []
    for place in PLACES * 5:
        contest = _race(bots, 2000, place, MOVES_FOR_VERDICTS)
        twins, rivals = _between(contest, "twin", "a"), _between(contest, "slow", "a")
        alike, apart = (each.main_comparisons[0].times for each in (twins, rivals))
        winners += (
            bool(twins.main_comparisons[0].winner) or is_faster(alike) or is_faster(alike.swapped())
        )
        found += is_faster(apart.swapped()) and rivals.main_comparisons[0].verdict == "b"
        ratios.append(apart.typical.value)
    report(
        "The time of a bot that works 20% longer, over the other's",
        f"{statistics.median(ratios):.2f}×",
    )
    target(
        "Runs of 20 in which two copies got a winner, on score or on time", winners, "", at_most=1
    )
    target("Runs of 20 in which the slower bot was found, on both", found, "", at_least=19)


def is_faster(times: TimeRatios) -> bool:
    return times.are_below(BOUNDS[Check.FASTER])


def _race(
    bots: dict[str, str], games: int, place: Place, moves: int = MOVES, **settings: object
) -> Contest:
    """Takes the arguments of each bot."""
    commands = {name: [compiled("worker"), *words.split()] for name, words in bots.items()}
    if place.sandbox:
        settings |= {"sandbox": True, "mounts": [harness.BUILD]}
    with scratch_db() as db:
        (shape := db.with_name("shape.txt")).write_text("N".join("." * moves))
        settings |= {"board": shape, "mines": 0, "games": games, "score": "speed", "db": db}
        with _spinning(SPINNERS * place.is_busy):
            Tournament(bots=commands, **settings).run()
        with open_results(db) as file:
            contest = file.load()
    if any(sheet.faults or sheet.played() < games for sheet in contest.sheets.values()):
        raise RuntimeError("a bot failed")
    _shortest_games.extend(min(sheet.times_played()) for sheet in contest.sheets.values())
    return contest


def _between(contest: Contest, name: str, baseline: str) -> Summary:
    two = contest.only(contest.stages, (name, baseline))
    return Summary(two, judging=replace(contest.judging, baseline=baseline))


def _micros_a_move(contest: Contest, name: str) -> float:
    return statistics.median(contest.sheets[name].times_played()) / MOVES


def _in_a_c_seat(steps: int) -> Figures:
    command = [compiled("seat"), 600 if not steps else 50, MOVES, compiled("worker"), steps]
    return {"move": float(subprocess.check_output(list(map(str, command))))}


def _where(sandbox: bool) -> str:
    return " in the sandbox" if sandbox else ""


@contextmanager
def _spinning(count: int) -> Iterator[None]:
    """Each has a session of its own, as a seat does, since Linux may share cores by session."""
    with ExitStack() as stack:
        for _ in range(count):
            command = ["timeout", "600", "sh", "-c", "while :; do :; done"]
            spinner = stack.enter_context(subprocess.Popen(command, start_new_session=True))
            stack.callback(spinner.terminate)
        yield
