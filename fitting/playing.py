"""Plays games, and notes each position with what followed it."""

import random
from collections.abc import Iterator
from math import exp
from typing import NamedTuple

import numpy as np

from fitting.boards import EXPERT, Minefield, Size
from maifi_udp.bots.deep import Effort, ranked_guesses
from maifi_udp.solver.search._search import Judge, Search
from maifi_udp.solver.search.answers import Cell, Glance, Prospect

# Quick play gives more positions for the time, and is only a little weaker.
_EFFORT = Effort(endgame_steps=500_000, candidates=12, rounds=(), late_cells=0)
_SIZES = [EXPERT] * 15 + [Size(16, 16, 40)] * 2 + [Size(9, 9, 10), None, None]
# The judge must also know the guesses that are nearly best, so it often plays one of those.
_SHARE_EXPLORED = 0.6
_SPREAD_EXPLORED = 0.025
# A search opens one cell at a time, so the games do that too for a while after each guess.
_SINGLE_MOVES = 5
_SIDE_LINES, _MOVES_IN_A_SIDE_LINE, _GUESSES_IN_A_SIDE_LINE = 2, 2, 5
_FEWEST_LAYOUTS = 30


class Step(NamedTuple):
    """The position is worth `offset`, plus `factor` times the worth of the next one in the list."""

    features: bytes
    safety: float
    factor: float
    offset: float
    #: A search mostly judges such positions: those at a guess or soon after one.
    is_near_a_guess: bool
    #: Play stopped here, so the judge's own estimate must stand for what would have come.
    is_cut_short: bool = False


def play(seeds: range, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each position: its features, and the other fields of its `Step`."""
    judge, steps = Judge(weights.tolist()), []
    for seed in seeds:
        side_lines: list[Step] = []
        steps += _game(seed, judge, side_lines)
        steps += side_lines
    features = np.frombuffer(b"".join(step.features for step in steps), np.float32)
    return features.reshape(len(steps), -1), np.array([step[1:] for step in steps], np.float32)


def _game(seed: int, judge: Judge, side_lines: list[Step]) -> Iterator[Step]:
    dice = random.Random(seed)
    field, first = _deal(seed, dice)
    search = field.start(first, judge)
    here, since_a_guess = search.glance(), 0
    while here:
        since_a_guess += 1
        if since_a_guess <= _SINGLE_MOVES and here.safety == 1:
            moves = _prospects(search, search.candidates(1))
            step, here = _move(search, field, here, moves, moves[:1])
        elif safe := search.safe_cells():
            field.open(search, safe)
            there = search.glance()
            step, here = (
                Step(*here[:2], bool(there), not there, since_a_guess <= _SINGLE_MOVES),
                there,
            )
        elif solved := search.solve_the_rest(_EFFORT.endgame_layouts, _EFFORT.endgame_steps):
            step, here = Step(*here[:2], 0, solved.wins / solved.layouts, True), None
            if solved.layouts >= _FEWEST_LAYOUTS and not field.is_mine(solved.cell):
                field.open(search, [solved.cell])
                here, since_a_guess = search.glance(), 0
        else:
            moves = _guesses(search)
            for other in dict.fromkeys(_near_the_best(moves, _SIDE_LINES, dice)):
                side_lines += _side_line(search.copy(), field, other.cell)
            explores = dice.random() < _SHARE_EXPLORED
            played = _near_the_best(moves, 1, dice) if explores else moves[:1]
            step, here = _move(search, field, here, moves, played)
            since_a_guess = 0
        yield step


def _side_line(search: Search, field: Minefield, guess: Cell) -> Iterator[Step]:
    """A few moves after a guess that need not be played, as a search would follow it."""
    if field.is_mine(guess):
        return
    field.open(search, [guess])
    here = search.glance()
    for _ in range(_MOVES_IN_A_SIDE_LINE):
        if here:
            moves = _prospects(search, search.candidates(_GUESSES_IN_A_SIDE_LINE))
            step, here = _move(search, field, here, moves, moves[:1])
            yield step
    if here:
        yield Step(*here[:2], 0, 0, True, is_cut_short=True)


def _move(
    search: Search, field: Minefield, here: Glance, moves: list[Prospect], played: list[Prospect]
) -> tuple[Step, Glance | None]:
    """Open the played cell, if there is one. Returns the step, and the position if play goes on."""
    if not played or field.is_mine(played[0].cell):
        return Step(*here[:2], 0, 0, True, is_cut_short=True), None
    field.open(search, [played[0].cell])
    if not (there := search.glance()):
        return Step(*here[:2], 0, moves[0].win_chance, True), None
    # The best move's prospect, mended by how far the judge errs on the next position. That takes
    # out the luck of the move, and what exploring cost.
    factor = (1 - played[0].risk) * moves[0].win_chance / played[0].win_chance
    return Step(*here[:2], factor, moves[0].win_chance - factor * there.win_chance, True), there


def _deal(seed: int, dice: random.Random) -> tuple[Minefield, Cell]:
    """Mostly expert from a corner, and some of every other kind."""
    if not (size := dice.choice(_SIZES)):
        width, height = dice.randint(5, 30), dice.randint(5, 20)
        size = Size(width, height, int(width * height * dice.uniform(0.12, 0.27)))
    keys = np.random.default_rng(seed).random((size.height, size.width))
    x = y = reach = 0
    if dice.random() < 0.15:
        x, y, reach = dice.randrange(4), dice.randrange(4), dice.random() < 0.7
    keys[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = 1
    return Minefield.drawn(size, keys), (x, y)


def _guesses(search: Search) -> list[Prospect]:
    if pocket := search.solve_a_pocket(_EFFORT.pocket_layouts, _EFFORT.endgame_steps):
        return _prospects(search, [pocket.cell])
    return ranked_guesses(search, _EFFORT)


def _prospects(search: Search, cells: list[Cell]) -> list[Prospect]:
    moves = search.prospects(cells, _EFFORT.steps_a_round)
    return sorted(moves, key=lambda move: -move.win_chance)


def _near_the_best(guesses: list[Prospect], count: int, dice: random.Random) -> list[Prospect]:
    shares = (guess.win_chance / guesses[0].win_chance for guess in guesses)
    odds = [exp((share - 1) / _SPREAD_EXPLORED) for share in shares]
    return dice.choices(guesses, odds, k=count) if guesses else []
