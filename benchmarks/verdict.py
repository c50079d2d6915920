"""How often the stop rule is wrong, and how long it takes, in seeded simulations."""

import numpy as np

from benchmarks.harness import report, target
from maifi_udp.tournament.model.judging import Verdict
from maifi_udp.tournament.scoring.sequential import games_between_looks, verdict
from maifi_udp.tournament.scoring.statistics import Split

RUNS = 2000
MARGIN = 0.01


def run() -> None:
    for split_share in (0.05, 0.25):
        where = f"with {split_share:.0%} of boards split"
        for lead in (0, 0.01, 0.03):
            ends = simulate(lead, split_share, MARGIN, cap=1_000_000)
            games = np.mean([games for _, games in ends])
            report(f"Mean games at a true lead of {100 * lead:g}, {where}", f"{games:,.0f}")
            if not lead:
                target(f"False winners between equal bots, {where}", winners(ends), "%", at_most=5)
        # With no margin a run never ends as a draw, so it has every chance to go wrong.
        ends = simulate(0, split_share, margin=0, cap=200_000)
        target(
            f"False winners with no margin, in 200,000 games, {where}",
            winners(ends),
            "%",
            at_most=5,
        )
        target(
            f"False winners in twenty extensions by 1,000 games, {where}",
            _extended(split_share),
            "%",
            at_most=5,
        )


def _extended(split_share: float) -> float:
    """A finished file of 1,000 games gets as many again, twenty times. Any winner counts."""
    shares = [split_share / 2, split_share / 2, 1 - split_share]
    runs = np.random.default_rng(1).multinomial(1000, shares, size=(RUNS, 21)).cumsum(axis=1)
    ends = ([verdict(Split(*counts), 0, 1) for counts in run[1:]] for run in runs.tolist())
    return 100 * float(np.mean([Verdict.A in each or Verdict.B in each for each in ends]))


def winners(ends: list[tuple[Verdict, int]]) -> float:
    return 100 * float(np.mean([end in (Verdict.A, Verdict.B) for end, _ in ends]))


def simulate(lead: float, split_share: float, margin: float, cap: int) -> list[tuple[Verdict, int]]:
    shares = [(split_share + lead) / 2, (split_share - lead) / 2, 1 - split_share]
    looks = [0]
    while looks[-1] < cap:
        looks.append(looks[-1] + games_between_looks(looks[-1]))
    random, ends = np.random.default_rng(1), []
    for _ in range(RUNS):
        for counts in random.multinomial(np.diff(looks), shares).cumsum(axis=0).tolist():
            if (end := verdict(Split(*counts), margin, comparisons=1)) is not Verdict.UNDECIDED:
                break
        ends.append((end, sum(counts)))
    return ends
