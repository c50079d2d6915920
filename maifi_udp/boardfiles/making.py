"""Draws whole boards with their start, also ones that logic alone can win.

Results files are replayed on those, so a seed must keep its board here too.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from time import perf_counter

from maifi_udp.game.board import Board, State
from maifi_udp.game.errors import RulesError
from maifi_udp.game.outline import Outline
from maifi_udp.game.rules import FirstClick, Rules, resolve
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import TooComplex, mine_probabilities, plainly_safe

MOST_DRAWS = 20_000
MOST_SECONDS = 20.0


def drawn_board(rules: Rules, seed: str) -> list[str]:
    """A file cannot protect a first click. So if the rules do, the board comes with it made."""
    if rules.first_click is FirstClick.NONE:
        return Board(rules, seed).minefield()
    start = _middle(rules.outline)
    return _with_start(_started(rules, seed, start), start)


def no_guess_rules(rules: Rules, first_click: str | None) -> Rules:
    """The rules with a start that is safe. Unless the user chose another, it is an opening."""
    if first_click == FirstClick.NONE:
        raise RulesError(
            "a board without a guess needs a safe start; give another first click than none"
        )
    with suppress(RulesError):  # A crowded board has no room for an opening.
        return resolve(rules, first_click=first_click or FirstClick.OPENING)
    return resolve(rules, first_click=first_click or FirstClick.SAFE)


def no_guess_board(rules: Rules, seed: str, clock: Callable[[], float] = perf_counter) -> list[str]:
    """The first of the seeds SEED, SEED/2, SEED/3 and so on that needs no guess from its start."""
    start = _middle(rules.outline)
    return _with_start(_started(rules, _seed_without_a_guess(rules, seed, clock), start), start)


@lru_cache(maxsize=1 << 17)  # Each bot of a tournament is dealt the same boards.
def _seed_without_a_guess(rules: Rules, seed: str, clock: Callable[[], float]) -> str:
    give_up_at = clock() + MOST_SECONDS
    for draw in range(1, MOST_DRAWS + 1):
        drawn = seed if draw == 1 else f"{seed}/{draw}"
        board = _started(rules, drawn, _middle(rules.outline))
        if _wins_by_logic(board, lambda: clock() < give_up_at):
            return drawn
        if clock() >= give_up_at:
            break
    raise RulesError(
        f"none of {draw} boards with these rules could be won without a guess; "
        "use fewer mines, or a smaller board"
    )


@lru_cache(maxsize=1)
def _middle(outline: Outline) -> int:
    """The playable cell nearest to it."""

    def distance(cell: int) -> float:
        x, y = outline.position(cell)
        return abs(complex(x - (outline.width - 1) / 2, y - (outline.height - 1) / 2))

    return min(outline.playable_cells(), key=distance)


def _started(rules: Rules, seed: str, start: int) -> Board:
    board = Board(rules, seed)
    board.reveal(start)
    return board


def _with_start(board: Board, start: int) -> list[str]:
    rows, (x, y) = board.minefield(), board.outline.position(start)
    rows[y] = rows[y][:x] + "o" + rows[y][x + 1 :]
    return rows


def _wins_by_logic(board: Board, has_time: Callable[[], bool]) -> bool:
    while not board.finished and has_time():
        view = board.view()
        info = GameInfo("inprogress", view.height, view.width, view.mines, view.layout)
        try:
            safe = plainly_safe(info) or [
                cell for cell, chance in mine_probabilities(info).items() if not chance
            ]
        except TooComplex:
            return False
        if not safe:
            return False
        for x, y in safe:
            board.reveal(board.outline.cell(x, y))
    return board.state is State.WON
