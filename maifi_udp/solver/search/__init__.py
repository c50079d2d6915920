"""Searches for the guess that is likeliest to win. A plain twin would be too slow to use."""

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
