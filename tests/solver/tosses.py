"""Positions with a forced guess, and ones that only look so."""

from tests.solver.positions import drawn

PAIR = """
    ooo*.
    ooo..
    oo***
    oooo*
"""
BLOCK = """
    oooo*
    o*o**
    oo*..
    oo.*.
    o*o**
    oooo*
"""
CHAIN = """
    *oo*
    .oo*
    *oo*
    *oo*
    .oo*
"""
# One mine lies among three cells. If it is in one of the right two, no number can say which.
PSEUDO = """
    o*.*.
    o*o..
    o****
    oooo*
"""
# The same, but each has a closed cell that touches only one side of the toss.
OPEN_PAIR = """
    ooo*.
    ooo..
    oo**.
    ooo*.
"""
OPEN_BLOCK = """
    ooo*.
    o*o*.
    oo*..
    oo.*.
    o*o**
    oooo*
"""
OPEN_CHAIN = """
    *oo*
    .oo*
    *oo*
    *oo*
    .*o*
    .NNN
"""

#: Each with its forced cells, and their chance of a mine.
FORCED = {
    "pair": (PAIR, {(3, 0), (3, 1)}, 1 / 2),
    "block": (BLOCK, {(2, 2), (3, 2), (2, 3), (3, 3)}, 1 / 2),
    "chain": (CHAIN, {(0, 0), (0, 1), (0, 3), (0, 4)}, 1 / 2),
    "pseudo": (PSEUDO, {(3, 0), (3, 1)}, 1 / 3),
}
OPEN = {"pair": OPEN_PAIR, "block": OPEN_BLOCK, "chain": OPEN_CHAIN}


def with_room(drawing):
    """The rest of the board is far too large for the endgame, and has safer cells."""
    return drawn(" ".join(row + "." * 24 for row in drawing.split()), more_mines=12)
