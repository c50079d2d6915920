"""What `--score odds` saves between deep and exact on expert, and what `--until-best` saves.

For equal bots, each board's two scores are swapped at random. The times, and the games of
`--until-best`, add up four whole commands on either side.
"""

import shlex
import sys
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import verdict
from benchmarks.cups import cup_command, scratch_db, seconds_to_run
from benchmarks.harness import Figures, paired, report, target
from maifi_udp.tournament import read_results
from maifi_udp.tournament.model.judging import DEFAULT_CAP, Judging, Verdict
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import only_stage
from maifi_udp.tournament.scoring.pairs import Duel

PAIR = ("--bot", "builtin:deep", "--bot", "builtin:exact", "--preset", "expert")
BOARDS, RUNS, ROUNDS = 10_000, 1000, 4

EDGE_BOT = shlex.join([sys.executable, str(Path(__file__).parent.parent / "examples/edge_bot.py")])
# The best lies near 0.01, with three close to it. The six highest are about 2 points worse, and
# play some 700 games each before they drop out. The six below 0 are 10 or more.
BONUSES = "-0.8,-0.4,-0.2,-0.1,-0.05,-0.02,0.003,0.01,0.02,0.04,0.15,0.2,0.3,0.4,0.6,0.9"
SWEEP = ("--bot", f"edge={EDGE_BOT} {{bonus}}", "--vary", f"bonus={BONUSES}", "--mines", 15)


def run() -> None:
    _resample()
    _compare(
        "the odds, and by wins",
        partial(_cup, count(), *PAIR, "--until-decided", "--score", "odds"),
        partial(_cup, count(), *PAIR, "--until-decided"),
        limits={"seconds": 0.25},
    )
    _compare(
        "`--until-best`, and by `--until-decided`",
        partial(_cup, count(), *SWEEP, "--score", "odds", "--until-best"),
        partial(_cup, count(), *SWEEP, "--score", "odds", "--until-decided"),
        limits={"games": 1 / 3},
    )


def _resample() -> None:
    """One run's length varies too much for a few of them to give its mean."""
    with scratch_db() as db:
        seconds_to_run(cup_command(db, *PAIR, "--score", "odds", "--games", BOARDS, "--seed", "x"))
        games = read_results(db).games()
    odds = np.reshape([game["odds"] for game in games], (2, BOARDS)).T
    wins = np.reshape([game["outcome"] == "won" for game in games], (2, BOARDS)).T
    lead, split_share = np.mean(odds[:, 0] - odds[:, 1]), np.mean(wins[:, 0] != wins[:, 1])
    report(
        "The lead of `deep`, and the share of boards that just one of them won",
        f"{lead:.2%} and {split_share:.1%}",
    )
    # Both get the same lead, since the one that wins show is mostly luck.
    by_wins = fmean(n for _, n in verdict.simulate(lead, split_share, verdict.MARGIN, DEFAULT_CAP))
    by_odds = fmean(n for _, n in _simulate(odds, Judging(), DEFAULT_CAP))
    report("Mean games to a verdict by the odds, and by wins", f"{by_odds:,.0f} and {by_wins:,.0f}")
    target("The first, over the second", by_odds / by_wins, "×", at_most=0.12)

    equal = np.concatenate([odds, odds[:, ::-1]])
    for name, margin, cap in (("", 1, DEFAULT_CAP), (", with no margin", 0, 20_000)):
        ends = _simulate(equal, Judging(margin=margin), cap)
        target(f"False winners between equal bots{name}", verdict.winners(ends), "%", at_most=5)


def _simulate(odds: np.ndarray, judging: Judging, cap: int) -> list[tuple[Verdict, int]]:
    """The stop rule itself, on boards that are drawn from these pairs of scores."""
    stage, dice, ends = (
        only_stage(StageSettings(seed="", score="odds"), cap),
        np.random.default_rng(1),
        [],
    )
    for _ in range(RUNS):
        duel, sheets = Duel(judging, 1, stage), (Scoresheet(), Scoresheet())
        while not duel.is_decided and duel.games < cap:
            (games,) = duel.next_look.blocks
            for sheet, scores in zip(sheets, dice.choice(odds, len(games)).T, strict=True):
                sheet.add(((game, "mine", 0, None) for game in games), game_time=60)
                sheet.grade(games, scores.tolist())
            duel.look(*sheets)
        ends.append((duel.verdict, duel.games))
    return ends


def _cup(seeds: count, *flags: object) -> Figures:
    with scratch_db() as db:
        seconds = seconds_to_run(cup_command(db, *flags, "--seed", next(seeds)))
        bots = read_results(db).to_dict()["bots"]
    return {"seconds": seconds, "games": sum(bot["games"] for bot in bots)}


def _compare(
    name: str, ours: Callable[[], Figures], baseline: Callable[[], Figures], limits: Figures
) -> None:
    """Whole commands. It divides their means, since each round's length is mostly chance."""
    pairs = paired(ROUNDS, ours, baseline)
    for figure, limit in limits.items():
        means = [fmean(run[figure] for run in side) for side in (pairs.ours, pairs.baseline)]
        report(f"Mean {figure} of a whole run by {name}", "{:,.0f} and {:,.0f}".format(*means))
        target("The first, over the second", means[0] / means[1], "×", at_most=limit)
