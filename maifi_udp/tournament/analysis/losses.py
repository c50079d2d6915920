"""Sorts a bot's lost games: by the class of the fatal guess, or by the cause of the fault."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from maifi_udp.tournament.analysis.grading import Grade, Grader
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.records import FAULTS, GameRecord, Outcome
from maifi_udp.tournament.storage.reader import ResultsFile

# Grading is held to a few seconds for a whole file. A game costs its cells, and a little more.
_CELLS_GRADED = 8_000_000
_CELLS_FOR_ANY_GAME = 300
_FEWEST_GRADED = 3
_FORCED = "a forced guess, which no play could have avoided"


class Loss(NamedTuple):
    outcome: Outcome
    #: For a mine. None if the game was not graded.
    grade: Grade | None = None
    #: For a fault, or a forced guess.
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
        self,
        file: ResultsFile,
        contest: Contest,
        entry: Entry,
        has_time: Callable[[], bool],
        shares: int,
    ) -> dict[Loss, Sequence[int]]:
        """The games of each kind of loss, in order. `contest` must have a single stage.

        It gets one of so many equal `shares` of the grading that a report may do.
        """
        sheet, kinds = contest.sheets[entry.name], defaultdict(list)
        mines, graded = list(sheet.games_ending(Outcome.MINE)), _most_graded(contest, shares)
        forfeits = list(sheet.games_ending(Outcome.FORFEIT))
        if withdrawal := entry.withdrawal:
            missed = bisect_left(forfeits, withdrawal.first_forfeit)
            kinds[Loss(Outcome.FORFEIT, cause=f"withdrawn: {withdrawal.cause}")] = forfeits[missed:]
            del forfeits[missed:]
        for game in [*sheet.games_ending(*FAULTS), *forfeits, *mines[:graded]]:
            key, outcome = (entry.name, game), sheet.outcome(game)
            if key not in self._known and has_time() and (record := file.record(entry, game)):
                self._known[key] = _kind_of(contest, entry, record)
            kinds[self._known.get(key, Loss(outcome or Outcome.MINE))].append(game)
        kinds[Loss(Outcome.MINE)] += mines[graded:]
        kinds[Loss(Outcome.RESIGNED)] += sheet.games_ending(Outcome.RESIGNED)
        in_order = sorted(kinds, key=lambda loss: (loss.order(), -len(kinds[loss])))
        return {loss: kinds[loss] for loss in in_order if kinds[loss]}


def _most_graded(contest: Contest, shares: int) -> int:
    outline = contest.deck.rules(contest.blocks[0].start).outline
    cost = (outline.width * outline.height + _CELLS_FOR_ANY_GAME) * shares
    return max(_FEWEST_GRADED, _CELLS_GRADED // cost)


def _kind_of(contest: Contest, entry: Entry, record: GameRecord) -> Loss:
    if record.outcome is not Outcome.MINE:
        return Loss(record.outcome, cause=record.note)
    replay = Replay(contest.deck, entry.name, record, for_real=True)
    grader = Grader(replay, from_move=record.real_moves)
    *_, (_, fatal) = grader.moves()
    if fatal is None:
        return Loss(Outcome.MINE)
    return Loss(Outcome.MINE, fatal.grade, _FORCED if fatal.is_forced else None)
