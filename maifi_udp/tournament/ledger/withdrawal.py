"""When a bot is withdrawn, so that one that is broken does not hold up a tournament.

It is withdrawn from one stage, since it may well cope with another's boards and clocks.

Both rules look at games in the order of their numbers, so neither depends on `--jobs`.
"""

from collections.abc import Iterable

from maifi_udp.tournament.model.records import FAULTS, GameRecord, LaunchRecord, Withdrawal

MAX_EMPTY_LAUNCHES = 3
MAX_FAULTS_IN_A_ROW = 10


class EmptyLaunches:
    """Counts a shard's launches in which no game ends, which would otherwise go on for ever."""

    def __init__(self) -> None:
        self._in_a_row = 0

    def judge(self, launch: LaunchRecord) -> Withdrawal | None:
        self._in_a_row = 0 if launch.games else self._in_a_row + 1
        if self._in_a_row < MAX_EMPTY_LAUNCHES:
            return None
        rule = f"{MAX_EMPTY_LAUNCHES} launches in a row opened no cell"
        return Withdrawal(launch.first_game, f"{rule}; the last time, {launch.cause}")


def games_that_bear_on(fault: int, block: range) -> range:
    """The games to hand to `judge_faults` once this one, of this block of its stage, is stored."""
    reach = MAX_FAULTS_IN_A_ROW
    return range(max(fault - reach, block.start), min(fault + reach, block.stop))


def judge_faults(records: Iterable[GameRecord]) -> Withdrawal | None:
    """Takes stored records, in order: faults in a row may cross shards and restarts."""
    faults = last_game = 0
    for record in records:
        if record.game != last_game + 1:
            faults = 0
        last_game = record.game
        faults = faults + 1 if record.outcome in FAULTS else 0
        if faults == MAX_FAULTS_IN_A_ROW:
            return Withdrawal(
                record.game + 1, f"{faults} faults in a row; the last time, {record.note}"
            )
    return None
