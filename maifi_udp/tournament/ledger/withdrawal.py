"""When a bot is withdrawn, so that one that is broken does not hold up a tournament.

It is withdrawn from one stage, since it may well cope with another's boards and clocks.

Both rules look at games in the order of their numbers, so neither depends on `--jobs`.
"""

from collections.abc import Mapping

from maifi_udp.tournament.model.records import LaunchRecord, Withdrawal

MAX_EMPTY_LAUNCHES = 3
MAX_FAULTS_IN_A_ROW = 10


class EmptyLaunches:
    """Counts a shard's launches in which no game ends, which would otherwise go on for ever."""

    def __init__(self) -> None:
        self._in_a_row = 0
        self._any_was_dealt = False

    def judge(self, launch: LaunchRecord, *, was_dealt: bool) -> Withdrawal | None:
        self._in_a_row = 0 if launch.games else self._in_a_row + 1
        self._any_was_dealt = not launch.games and (was_dealt or self._any_was_dealt)
        if self._in_a_row < MAX_EMPTY_LAUNCHES:
            return None
        rule = f"{MAX_EMPTY_LAUNCHES} launches in a row opened no cell"
        cause = f"{rule}; the last time, {launch.cause}"
        # One that never asks for a board may lack something that the machine should have.
        return Withdrawal(launch.first_game, cause, is_provisional=not self._any_was_dealt)


def judge_faults(faults: Mapping[int, str | None], game: int, block: range) -> Withdrawal | None:
    """Look at the faults around this one, in its block. They may cross shards and restarts."""
    while game - 1 in faults and game - 1 in block:
        game -= 1
    row = range(game, game + MAX_FAULTS_IN_A_ROW)
    if row[-1] in block and all(each in faults for each in row):
        return Withdrawal(row.stop, f"{len(row)} faults in a row; the last time, {faults[row[-1]]}")
    return None
