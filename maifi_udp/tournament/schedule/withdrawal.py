"""When a bot is withdrawn, so that one that is broken does not hold up a tournament.

Both rules look at games in the order of their numbers, so neither depends on `--jobs`.
"""

from collections.abc import Iterable

from msgspec import Struct

from maifi_udp.tournament.storage.records import FAULTS, GameRecord

MAX_EMPTY_LAUNCHES = 3
MAX_FAULTS_IN_A_ROW = 10


class Withdrawal(Struct, tag=True, array_like=True):
    first_forfeit: int
    cause: str


class EmptyLaunches:
    """Counts launches that get nowhere. They cost no game, so the records cannot show them."""

    def __init__(self) -> None:
        self._in_a_row = 0

    def judge(self, *, was_empty: bool, next_game: int, cause: str) -> Withdrawal | None:
        self._in_a_row = self._in_a_row + 1 if was_empty else 0
        if self._in_a_row < MAX_EMPTY_LAUNCHES:
            return None
        return _for_empty_launches(next_game, cause)


def games_that_bear_on(record: GameRecord) -> range:
    """The games to hand to `judge_faults` once this one is stored. Empty unless it is a fault."""
    reach = MAX_FAULTS_IN_A_ROW if record.outcome in FAULTS else 0
    return range(record.game - reach, record.game + reach)


def judge_faults(records: Iterable[GameRecord]) -> Withdrawal | None:
    """Takes stored records, in order: faults in a row may cross shards and restarts."""
    faults = empty = last_game = 0
    for record in records:
        if record.game != last_game + 1:
            faults = empty = 0
        last_game = record.game
        faults = faults + 1 if record.outcome in FAULTS else 0
        empty = empty + 1 if record.opened_nothing else 0
        if empty == MAX_EMPTY_LAUNCHES:
            return _for_empty_launches(record.game + 1, record.note or "")
        if faults == MAX_FAULTS_IN_A_ROW:
            cause = f"{faults} faults in a row; the last time, {record.note}"
            return Withdrawal(record.game + 1, cause)
    return None


def _for_empty_launches(first_forfeit: int, last_cause: str) -> Withdrawal:
    rule = f"{MAX_EMPTY_LAUNCHES} launches in a row opened no cell"
    return Withdrawal(first_forfeit, f"{rule}; the last time, {last_cause}")
