"""Sorts a bot's lost games: by the class of the fatal guess, or by the cause of the fault."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from maifi_udp.tournament.analysis.grading import Grade, Grader
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.storage.records import FAULTS, GameRecord, Outcome
from maifi_udp.tournament.storage.results import Results, StoredBot

# Grading is held to a few seconds for a whole file. A game costs its cells, and a little more.
_CELLS_GRADED = 8_000_000
_CELLS_FOR_ANY_GAME = 300
_FEWEST_GRADED = 3


class Loss(NamedTuple):
    outcome: Outcome
    #: For a mine. None if the game was not graded.
    grade: Grade | None = None
    cause: str | None = None

    def order(self) -> tuple[int, int]:
        """Faults and forfeits first, and then the worst guesses."""
        grades: list[Grade | None] = [*Grade, None]
        return self.outcome is Outcome.MINE, grades.index(self.grade)


class LossSorter:
    """It remembers each game that it has read, so a running tournament costs only its new ones."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], Loss] = {}

    def sort(
        self, results: Results, stored: StoredBot, has_time: Callable[[], bool]
    ) -> dict[Loss, Sequence[int]]:
        """The games of each kind of loss, in order."""
        sheet, kinds = results.sheets[stored.name], defaultdict(list)
        mines, graded = list(sheet.games_ending(Outcome.MINE)), _most_graded(results)
        withdrawn_at = stored.withdrawn_at or sheet.highest_game + 1
        for game in [
            *sheet.games_ending(*FAULTS, Outcome.FORFEIT, before=withdrawn_at),
            *mines[:graded],
        ]:
            key, outcome = (stored.name, game), sheet.outcome(game)
            if key not in self._known and has_time() and (record := results.record(stored, game)):
                self._known[key] = _kind_of(results, stored, record)
            kinds[self._known.get(key, Loss(outcome or Outcome.MINE))].append(game)
        kinds[Loss(Outcome.MINE)] += mines[graded:]
        kinds[Loss(Outcome.RESIGNED)] += sheet.games_ending(Outcome.RESIGNED)
        forfeits = Loss(Outcome.FORFEIT, cause=f"withdrawn: {stored.cause}")
        found = {**kinds, forfeits: range(withdrawn_at, sheet.highest_game + 1)}
        in_order = sorted(found, key=lambda loss: (loss.order(), -len(found[loss])))
        return {loss: found[loss] for loss in in_order if found[loss]}


def _most_graded(results: Results) -> int:
    """Of each bot's losses to a mine."""
    outline = results.deck.rules(1).outline
    cost = (outline.width * outline.height + _CELLS_FOR_ANY_GAME) * len(results.bots)
    return max(_FEWEST_GRADED, _CELLS_GRADED // cost)


def _kind_of(results: Results, stored: StoredBot, record: GameRecord) -> Loss:
    if record.outcome is not Outcome.MINE:
        return Loss(record.outcome, cause=record.note)
    grader = Grader(Replay(results.deck, stored.name, record), from_move=record.moves)
    *_, (_, fatal) = grader.moves()
    return Loss(Outcome.MINE, None if fatal is None else fatal.grade)
