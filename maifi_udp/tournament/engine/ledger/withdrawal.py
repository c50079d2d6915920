"""When a bot is withdrawn, so that one that is broken does not hold up a tournament.

It is withdrawn from one stage, since it may well cope with another's boards and clocks.

Both rules look at games in the order of their numbers, so neither depends on `--jobs`.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.records import LaunchRecord, Withdrawal

MAX_EMPTY_LAUNCHES = 3
MAX_FAULTS_IN_A_ROW = 10


class EmptyLaunches:
    """Counts a shard's launches in which no game ends, which would otherwise go on for ever."""

    def __init__(self, most: int = MAX_EMPTY_LAUNCHES) -> None:
        self._most = most
        self._in_a_row = 0
        self._any_was_dealt = False

    def judge(self, launch: LaunchRecord, fault: Fault, *, was_dealt: bool) -> Withdrawal | None:
        """`fault` is how the launch ended, which counts only if it ended no game."""
        self._in_a_row = 0 if launch.games else self._in_a_row + 1
        self._any_was_dealt = not launch.games and (was_dealt or self._any_was_dealt)
        if self._in_a_row < self._most:
            return None
        if self._most > 1:
            rule = f"{self._most} launches in a row opened no cell"
            fault = replace(fault, note=f"{rule}; the last time, {fault.note}")
        # One that never asks for a board may lack something that the machine should have.
        return Withdrawal(launch.first_game, fault, is_provisional=not self._any_was_dealt)


def judge_faults(faults: Mapping[int, Fault], game: int, block: range) -> Withdrawal | None:
    """Look at the faults around this one, in its block. They may cross shards and restarts."""
    while game - 1 in faults and game - 1 in block:
        game -= 1
    row = range(game, game + MAX_FAULTS_IN_A_ROW)
    if row[-1] not in block or not all(each in faults for each in row):
        return None
    last = faults[row[-1]]
    note = f"{len(row)} faults in a row; the last time, {last.note}"
    return Withdrawal(row.stop, replace(last, note=note))
