import random

from maifi_udp import GameInfo
from maifi_udp.bots import ExactBot, mine_probabilities
from maifi_udp.game.rules import resolve
from tests.bots.offline import positions
from tests.solver.exhaustive import shown


def drawn(drawing, more_mines=0):
    """`*` is a mine, `.` is closed and `o` is open. Nothing floods."""
    rows = drawing.split()
    mines = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "*"]
    layout = [
        "".join(
            {"o": str(shown((x, y), mines)), "N": "N"}.get(cell, " ") for x, cell in enumerate(row)
        )
        for y, row in enumerate(rows)
    ]
    return GameInfo("inprogress", len(rows), len(rows[0]), len(mines) + more_mines, layout)


def needs_a_guess(info):
    return 0 not in mine_probabilities(info).values()


def small_guesses(count, most_closed):
    """Positions with no safe cell, from games on small boards, some of them shaped."""
    seed = 0
    while count > 0:
        dice = random.Random(seed := seed + 1)
        width, height = dice.randint(3, 6), dice.randint(2, 5)
        shape = ["".join(dice.choices(".N", [15, 1], k=width)) for _ in range(height)]
        cells = "".join(shape).count(".")
        rules = resolve(shape=shape, mines=min(dice.randint(2, 6), cells // 2))
        for info in list(positions(ExactBot, rules, seed))[1:]:
            if len(info.cells(" ")) <= most_closed and needs_a_guess(info):
                count -= 1
                yield info
