"""Plays and trains by turns, starting from nothing, and writes the judge's weights."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The matrices are too small to gain from threads.

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from fitting.network import Network, train, untrained
from fitting.playing import play
from maifi_udp.solver.search import WEIGHTS

#: The games that each generation plays, and how often it goes through their positions.
GENERATIONS = [(5_000, 30), (20_000, 20), (120_000, 14)]
_GAMES_A_TASK = 500


def main() -> None:
    dice, played = np.random.default_rng(1), 0
    weights = untrained(dice)
    for games, epochs in GENERATIONS:
        starts = range(played, played + games, _GAMES_A_TASK)
        tasks = [range(start, start + _GAMES_A_TASK) for start in starts]
        with ProcessPoolExecutor() as processes:
            parts = list(processes.map(partial(play, weights=weights), tasks))
        features, steps = (np.concatenate(column) for column in zip(*parts, strict=True))
        error = train(weights, features, steps, epochs, dice)
        played += games
        print(f"{played} games, {len(steps)} new positions, error {error:.4f}", flush=True)
        WEIGHTS.write_text(_as_text(Network.over(weights)), encoding="utf-8")


def _as_text(network: Network) -> str:
    lines = ["# The weights of the deep bot's judge. `python -m fitting` writes them."]
    for name, part in network._asdict().items():
        lines.append(f"# {name}")
        lines += [" ".join(f"{weight:.5g}" for weight in row) for row in np.atleast_2d(part)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    main()
