"""Sorts a bot's lost games: by the class of the fatal guess, or by the cause of the fault."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.records import FAULTS, GameRecord, Outcome
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.grading import Grade, Grader
from maifi_udp.tournament.summary.replay import Replay

# A report grades every loss up to about 50,000 expert games, and else only a quick sample. A game
# costs its cells, and a little more.
_MOST_CELLS_GRADED = 40_000_000
_CELLS_IN_A_SAMPLE = 8_000_000
_CELLS_FOR_ANY_GAME = 300
_FEWEST_GRADED = 3
_LINES_THAT_TELL_A_BUG = 4
#: The kind of a loss at a guess that no play could have avoided.
FORCED = "forced"


class Loss(NamedTuple):
    outcome: Outcome
    #: For a mine. None if the game was not graded.
    grade: Grade | None = None
    is_forced: bool = False
    #: The note of a fault or a forfeit.
    cause: str | None = None
    #: Faults with one cause are told apart by how their output ends, as two tracebacks are.
    signature: str = ""
    #: The games were forfeit because the bot was withdrawn.
    is_a_withdrawal: bool = False

    @property
    def kind(self) -> str:
        return FORCED if self.is_forced else self.grade or self.outcome

    def order(self) -> tuple[int, int]:
        """Faults and forfeits first, and then the worst guesses."""
        grades: list[Grade | None] = [*Grade, None]
        return self.outcome is Outcome.MINE, grades.index(self.grade)


class LossSorter:
    """Sorts lost games by cause.

    It remembers them, so a running tournament costs only its new ones.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], Loss] = {}

    def sort(
        self,
        file: ResultsFile,
        contest: Contest,
        entry: Entry,
        has_time: Callable[[], bool],
        share: float,
        outputs: Mapping[int, str],
    ) -> dict[Loss, Sequence[int]]:
        """The games of each kind of loss, in order. `contest` must have a single stage.

        Of the losses at a mine, it grades this `share`, from the first on. `outputs` has what
        the bot printed before each fault, by game.
        """
        sheet = contest.sheets[entry.name]
        kinds = defaultdict(list)
        mines = list(sheet.games_ending(Outcome.MINE))
        graded = max(_FEWEST_GRADED, ceil(share * len(mines)))
        forfeits = list(sheet.games_ending(Outcome.FORFEIT))
        if withdrawal := entry.withdrawal:
            missed = bisect_left(forfeits, withdrawal.first_forfeit)
            kinds[Loss(Outcome.FORFEIT, cause=withdrawal.cause, is_a_withdrawal=True)] = forfeits[
                missed:
            ]
            del forfeits[missed:]
        for game in [*sheet.games_ending(*FAULTS), *forfeits, *mines[:graded]]:
            key = (entry.name, game)
            outcome = sheet.outcome(game)
            if key not in self._known and has_time() and (record := file.record(entry, game)):
                self._known[key] = _kind_of(contest, entry, record, outputs.get(game, ""))
            kinds[self._known.get(key, Loss(outcome or Outcome.MINE))].append(game)
        kinds[Loss(Outcome.MINE)] += mines[graded:]
        kinds[Loss(Outcome.RESIGNED)] += sheet.games_ending(Outcome.RESIGNED)
        in_order = sorted(kinds, key=lambda loss: (loss.order(), -len(kinds[loss])))
        return {loss: kinds[loss] for loss in in_order if kinds[loss]}


def share_to_grade(stages: Iterable[Contest], names: Sequence[str]) -> float:
    """The share of these bots' losses at a mine to grade: all, unless that would take too long."""
    cost = 0
    for contest in stages:
        outline = contest.deck.rules(contest.blocks[0].start).outline
        mines = sum(contest.sheets[name].count(Outcome.MINE) for name in names)
        cost += mines * (outline.width * outline.height + _CELLS_FOR_ANY_GAME)
    return 1.0 if cost <= _MOST_CELLS_GRADED else _CELLS_IN_A_SAMPLE / cost


def _kind_of(contest: Contest, entry: Entry, record: GameRecord, output: str) -> Loss:
    if record.outcome is not Outcome.MINE:
        end = "\n".join(output.splitlines()[-_LINES_THAT_TELL_A_BUG:])
        return Loss(record.outcome, cause=record.note, signature=re.sub(r"\d+", "", end))
    replay = Replay(contest.deck, entry.name, record, for_real=True)
    grader = Grader(replay, from_move=record.real_moves)
    *_, (_, fatal) = grader.moves()
    if fatal is None:
        return Loss(Outcome.MINE)
    if fatal.is_forced:  # It is no mistake, even where another cell was safer.
        return Loss(Outcome.MINE, Grade.SAFEST_GUESS, is_forced=True)
    return Loss(Outcome.MINE, fatal.grade)
