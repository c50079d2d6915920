"""Sudoku's round trips, over HTTP."""

import random
from collections import defaultdict

from benchmarks import harness
from benchmarks.harness import percentile, serving, target
from benchmarks.wire import tcp_to, timed_post
from maifi_udp.sudoku.operators import OPERATORS


def run() -> None:
    millis: dict[tuple[int, str], list[float]] = defaultdict(list)
    with (
        serving("--game", "sudoku") as server,
        tcp_to(server.port) as sock,
        harness.pinned(harness.CLIENT_CORE),
    ):

        def ask(degree: int, kind: str, /, **request: object) -> dict:
            message = "NewSudoku" if kind == "generate" else "SudokuAction"
            took, reply = timed_post(sock, {"message": message, **request})
            millis[degree, kind].append(took)
            return reply["boards"][0]

        for degree, puzzles in ((2, 20), (3, 200), (4, 40)):
            for seed in range(puzzles):
                first = ask(degree, "generate", degree=degree, seed=seed)
                ask(degree, "applyops", board=first, action="applyops", operators=list(OPERATORS))
                for row, column in first["accessibleCells"][:1]:
                    choice = {
                        "cell": [row, column],
                        "value": first["availableMoves"][row][column][0],
                    }
                    for action in ("assign", "exclude", "pivot"):
                        ask(degree, action, board=first, action=action, **choice)
        for seed in range(60):
            for operators in (list(OPERATORS), list(OPERATORS)[2:], list(OPERATORS)[4:]):
                ask(4, "hard", board=_laborious_board(seed), action="applyops", operators=operators)

    for kind, most in (
        ("assign", 2),
        ("exclude", 2),
        ("pivot", 2),
        ("applyops", 30),
        ("generate", 200),
    ):
        target(f"The p50 of `{kind}` on 9×9", percentile(millis[3, kind], 0.5), " ms", at_most=most)
    target(
        "The slowest request, with laborious 16×16 boards among them",
        max(map(max, millis.values())),
        " ms",
        at_most=2000,
    )


def _laborious_board(seed: int) -> dict:
    """16×16 with no cell assigned and a few candidates in each: a long chain of deductions."""
    dice = random.Random(seed)
    moves = [
        [
            sorted({(row % 4 * 4 + row // 4 + column) % 16, *dice.sample(range(16), 2 + seed % 4)})
            for column in range(16)
        ]
        for row in range(16)
    ]
    return {
        "degree": 4,
        "serialNumber": 1,
        "assignments": [[None] * 16] * 16,
        "availableMoves": moves,
    }
