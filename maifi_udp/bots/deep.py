"""The strongest reference bot. docs/topics/reference-bots.md says how it chooses."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from maifi_udp import core
from maifi_udp.bots.simple import SimpleBot
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.sdk.errors import MaifiError
from maifi_udp.solver.search import start_search
from maifi_udp.solver.search.answers import Cell, Prospect

if TYPE_CHECKING:
    from maifi_udp.solver.search import Search

DEFAULT_EFFORT, LEAST_EFFORT, MOST_EFFORT = 1, 0.1, 100

# Games with so few open cells are often alike, so their guesses are remembered.
_OPEN_CELLS_REMEMBERED = 12
# On a board with more cells, each count can be slow, so a search gets fewer steps.
_LARGE_BOARD, _SLOWNESS_OF_A_LARGE_BOARD = 1000, 10
_EVEN_ODDS = 0.5 - 1e-9


class Round(NamedTuple):
    """A look at the best few guesses of the round before."""

    #: Only this many, and only those whose chance to win is within this share of the best.
    guesses: int
    within: float
    #: It follows each line of play that is likelier than this.
    least_reach: float


class Effort(NamedTuple):
    """How far each search goes. No clock is read, so a position always gets the same move."""

    pocket_layouts: int = 1000
    endgame_layouts: int = 1000
    endgame_steps: int = 2_000_000
    forced_steps: int = 300_000
    candidates: int = 24
    rounds: tuple[Round, ...] = (Round(8, 0.05, 0.12), Round(4, 0.015, 0.03))
    #: With so few cells in doubt the judge errs more, and looking ahead costs less.
    late_cells: int = 120
    late_candidates: int = 48
    late_rounds: tuple[Round, ...] = (
        Round(14, 0.1, 0.1),
        Round(6, 0.03, 0.02),
        Round(3, 0.012, 0.005),
    )
    steps_a_round: int = 10_000_000

    def times(self, factor: float) -> "Effort":
        """One that takes about this many times as long."""

        def closer(look: Round) -> Round:
            wider = factor**0.3
            guesses = max(2, round(look.guesses * wider))
            return Round(guesses, look.within * wider, look.least_reach / factor**0.8)

        return self._replace(
            endgame_layouts=round(self.endgame_layouts * factor),
            endgame_steps=round(self.endgame_steps * factor),
            rounds=tuple(map(closer, self.rounds)),
            late_rounds=tuple(map(closer, self.late_rounds)),
            steps_a_round=round(self.steps_a_round * factor),
        )


class DeepBot:
    """Opens every cell that is certainly safe; when there is none, searches for the best guess."""

    def __init__(self, info: GameInfo, effort: float | Effort = DEFAULT_EFFORT) -> None:
        """Its searches take about `effort` times as long as at an effort of 1."""
        if reason := why_deep_cannot_play():
            raise MaifiError(reason)
        self._effort = (
            effort if isinstance(effort, Effort) else Effort().times(checked_effort(effort))
        )
        self._search, self._seen = start_search(info), info

    def __reduce__(self) -> tuple[object, ...]:
        """Its search is compiled, and knows nothing that the last board does not show."""
        return type(self), (self._seen, self._effort)

    def moves(self, info: GameInfo) -> list[tuple[int, int]]:
        if info.state != "inprogress":
            raise ValueError(f"the game's state is {info.state!r}, so there is no move to make")
        self._search.read(info.layout)
        self._seen = info
        if safe := self._search.safe_cells():
            return safe
        shown = "".join(info.layout)
        opened = sum(map(shown.count, "012345678"))
        if not opened:  # The first click is usually protected, so only its neighbours matter.
            guesses = self._search.candidates(1)
        elif len(shown) > _LARGE_BOARD:
            steps = self._effort.steps_a_round // _SLOWNESS_OF_A_LARGE_BOARD
            guesses = choose_guess(self._search, self._effort._replace(steps_a_round=steps))
        elif opened <= _OPEN_CELLS_REMEMBERED:
            guesses = list(_early_guess(self._effort, info.mines, *info.layout))
        else:
            guesses = choose_guess(self._search, self._effort)
        return guesses or SimpleBot(info).moves(info)


def checked_effort(effort: float | str) -> float:
    """Raises `ValueError`."""
    with suppress(TypeError, ValueError):
        if LEAST_EFFORT <= float(effort) <= MOST_EFFORT:
            return float(effort)
    raise ValueError(
        f"the effort cannot be {effort!a:.20}; give a number from {LEAST_EFFORT} to {MOST_EFFORT}"
    )


def why_deep_cannot_play() -> str | None:
    if core.is_compiled(core.SEARCH):
        return None
    return f"deep needs the compiled core, which is not in use because {core.why_plain()}"


@lru_cache(maxsize=8192)
def _early_guess(effort: Effort, mines: int, *layout: str) -> list[Cell]:
    """It searches afresh, so that the answer owes nothing to the game that asked first."""
    info = GameInfo("inprogress", len(layout), len(layout[0]), mines, list(layout))
    return choose_guess(start_search(info), effort)


def choose_guess(search: "Search", effort: Effort) -> list[Cell]:
    """One cell, or none if the position cannot be counted."""
    solution = search.solve_a_pocket(effort.pocket_layouts, effort.endgame_steps)
    if solution := solution or search.solve_the_rest(effort.endgame_layouts, effort.endgame_steps):
        return [solution.cell]
    return [guess.cell for guess in ranked_guesses(search, effort)[:1]] or search.candidates(1)


def ranked_guesses(search: "Search", effort: Effort) -> list[Prospect]:
    """The best first. If some guess is forced, no other is considered."""
    steps, candidates, rounds = effort.steps_a_round, effort.candidates, effort.rounds
    if search.cells_in_doubt() <= effort.late_cells:
        candidates, rounds = effort.late_candidates, effort.late_rounds
    forced = search.prospects(search.forced_guesses(effort.forced_steps), steps)
    # A dead cell teaches nothing, so it waits unless its coin toss is certain to come.
    forced = [guess for guess in forced if guess.is_living or guess.risk > _EVEN_ODDS]
    ranked = _ranked(forced or search.prospects(search.candidates(candidates), steps))
    for guesses, within, least_reach in rounds:
        enough = ranked[0].win_chance * (1 - within) if ranked else 0
        close = [guess.cell for guess in ranked[:guesses] if guess.win_chance > enough]
        if len(close) < 2 or len(closer := search.prospects(close, steps, least_reach)) < 2:
            break
        ranked = _ranked(closer)
    return ranked


def _ranked(guesses: list[Prospect]) -> list[Prospect]:
    """Dead cells are left out if any is living. Rounding lets the order given settle ties."""
    living = [guess for guess in guesses if guess.is_living]
    return sorted(living or guesses, key=lambda guess: -round(guess.win_chance, 9))
