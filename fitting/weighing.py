"""What each technique of the deep bot is worth: `python -m fitting.weighing GAMES`.

These games go on after a fatal guess. The hidden mines are then drawn again from the layouts in
which that cell is safe, and few of them move. The score is the product of the guesses' safeties,
whose mean is the win rate. So two policies go on seeing nearly the same board, and a difference
between them shows in far fewer games than it would in real ones.
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain

import numpy as np

from fitting.boards import EXPERT, Minefield, Size
from fitting.network import untrained
from maifi_udp.bots.deep import Effort, choose_guess
from maifi_udp.solver.search._search import Judge, Search
from maifi_udp.solver.search.answers import Cell

# Most are weighed against quick play, which takes about a third of the time.
_QUICK = Effort(rounds=(), late_rounds=())
#: The effort, and whether the judge is the fitted one.
POLICIES = {
    "with the closer looks": (Effort(), True),
    "with safety alone in place of the judge": (_QUICK, False),
    "without the endgame": (_QUICK._replace(endgame_layouts=0), True),
    "without forced guesses": (_QUICK._replace(forced_steps=0), True),
    "without pockets": (_QUICK._replace(pocket_layouts=0), True),
}
_FIRST_SEED = 10**9  # Past those of the fitting.
_GAMES_A_TASK = 200


def main(games: int) -> None:
    quick = scores(games, _QUICK, True)
    print(f"quick play wins {_in_points(quick)}", flush=True)
    for name, policy in POLICIES.items():
        print(f"{name}: {_in_points(scores(games, *policy) - quick)}", flush=True)


def scores(games: int, effort: Effort, is_fitted: bool) -> np.ndarray:
    seeds = range(_FIRST_SEED, _FIRST_SEED + games)
    tasks = [seeds[start : start + _GAMES_A_TASK] for start in range(0, games, _GAMES_A_TASK)]
    with ProcessPoolExecutor() as processes:
        parts = processes.map(partial(_play, effort=effort, is_fitted=is_fitted), tasks)
        return np.array(list(chain(*parts)))


def _in_points(scores: np.ndarray) -> str:
    return f"{100 * scores.mean():.2f} ± {196 * scores.std() / len(scores) ** 0.5:.2f}"


def _play(seeds: range, effort: Effort, is_fitted: bool) -> list[float]:
    judge = None if is_fitted else Judge(untrained(np.random.default_rng(1)).tolist())
    return [score(seed, EXPERT, effort, judge) for seed in seeds]


def score(seed: int, size: Size, effort: Effort, judge: Judge | None = None) -> float:
    keys = np.random.default_rng(seed).random((size.height, size.width))
    keys[0, 0] = 1
    field = Minefield.drawn(size, keys)
    search, survival = field.start((0, 0), judge), 1.0
    while True:
        while safe := search.safe_cells():
            field.open(search, safe)
        if not search.cells_in_doubt():
            return survival
        if solved := search.solve_the_rest(effort.endgame_layouts, effort.endgame_steps):
            return survival * solved.wins / solved.layouts
        (cell,) = choose_guess(search, effort._replace(endgame_layouts=0))
        risk = search.risk(cell)
        survival *= 1 - (risk or 0)
        if field.is_mine(cell):
            if risk is None:  # A position too tangled to count is played for real.
                return 0
            field = _redrawn(search, cell, size, keys, random.Random(f"{seed} {cell}"))
        field.open(search, [cell])


def _redrawn(
    search: Search, safe: Cell, size: Size, keys: np.ndarray, dice: random.Random
) -> Minefield:
    """The frontier is drawn a cell at a time. Elsewhere the lowest keys still take the mines."""
    supposed = search.copy()
    supposed.assume(safe, False)
    for cell in sorted(search.frontier()):
        supposed.assume(cell, dice.random() < supposed.risk(cell))
    risks = np.array(
        [[supposed.risk((x, y)) for x in range(size.width)] for y in range(size.height)]
    )
    return Minefield.drawn(size, np.select([risks == 1, risks == 0], [-1, 2], keys))


if __name__ == "__main__":
    main(int(sys.argv[1]))
