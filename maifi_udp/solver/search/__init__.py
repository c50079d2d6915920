"""Searches for the guess that is likeliest to win. A plain twin would be too slow to use.

It counts thousands of positions for one guess, so it has a counter of its own, in floating point.
The tests hold that against the whole-number counter, and the endgame against exhaustive search.
`bots/deep.py` gives the order of the steps, and how far each goes.

    _field.pxi                  the board, with suppositions that can be undone
    _boxes.pxi, _chances.pxi    the chance of a mine under each cell
    _endgame.pxi                perfect play of a pocket or of the rest of the game
    _forced.pxi                 guesses that cannot be avoided
    _tosses.pxi, _moves.pxi     quick estimates of coming coin tosses, and of cells worth trying
    _features.pxi, _judge.pxi   the facts about a position, and the network of `weights.txt`
    _lookahead.pxi              following each number that a guess could show
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from maifi_udp.protocol.messages import GameInfo

if TYPE_CHECKING:
    from maifi_udp.solver.search import _search

    Judge = _search.Judge
    Search = _search.Search

WEIGHTS = Path(__file__).with_name("weights.txt")


def start_search(info: GameInfo, judge: "Judge | None" = None) -> "Search":
    """It needs the compiled core."""
    from maifi_udp.solver.search import _search

    return _search.Search(info, judge or _fitted_judge())


@cache
def _fitted_judge() -> "Judge":
    from maifi_udp.solver.search import _search

    return _search.Judge(read_weights())


def read_weights() -> list[float]:
    lines = WEIGHTS.read_text(encoding="utf-8").splitlines()
    return [float(word) for line in lines for word in line.partition("#")[0].split()]
