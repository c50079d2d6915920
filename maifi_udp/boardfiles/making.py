"""Draws boards to be written to files, also ones that logic alone can win."""

from collections.abc import Callable
from functools import lru_cache
from time import perf_counter

from maifi_udp.game.board import Board, State
from maifi_udp.game.errors import RulesError
from maifi_udp.game.outline import Outline
from maifi_udp.game.rules import FirstClick, Rules
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import Position, TooComplex
from maifi_udp.solver.knowledge import Knowledge

MOST_DRAWS = 20_000
MOST_SECONDS = 20.0


def drawn_board(rules: Rules, seed: str) -> list[str]:
    """A file cannot protect a first click. So if the rules do, the board comes with it made."""
    if rules.first_click is FirstClick.NONE:
        return Board(rules, seed).minefield()
    start = _middle(rules.outline)
    return _with_start(_started(rules, seed, start), start)


def no_guess_board(rules: Rules, seed: str, clock: Callable[[], float] = perf_counter) -> list[str]:
    """The first of the seeds SEED, SEED/2, SEED/3 and so on that needs no guess from its start."""
    start, give_up_at = _middle(rules.outline), clock() + MOST_SECONDS
    for draw in range(1, MOST_DRAWS + 1):
        board = _started(rules, seed if draw == 1 else f"{seed}/{draw}", start)
        if _wins_by_logic(board, lambda: clock() < give_up_at):
            return _with_start(board, start)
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
    view = board.view()
    knowledge = Knowledge(GameInfo("inprogress", view.height, view.width, view.mines, view.layout))
    while not board.finished and has_time():
        knowledge.read(board.view().layout)
        safe = knowledge.deduce()
        if not safe:
            try:
                odds = Position(
                    knowledge.clues(), len(knowledge.unknown), knowledge.mines_left
                ).odds()
            except TooComplex:
                return False
            safe = odds.safe_cells(knowledge.unknown)
        if not safe:
            return False
        for cell in safe:
            board.reveal(board.outline.cell(*knowledge.position(cell)))
    return board.state is State.WON
