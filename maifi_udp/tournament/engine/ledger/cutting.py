"""Cuts the games that are owed into the runs of numbers that workers are handed."""

from collections.abc import Collection, Sequence
from heapq import heappop, heappush
from math import ceil

from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.model.stages import stage_of

# Long enough that a launch's start is a small part of it, and short enough that bots take turns.
_SECONDS_FOR_JOINED_SHARDS = 10.0
# About the pace of the slowest built-in bot, until its own is known.
_CELLS_A_SECOND = 40_000
# Games past a verdict are wasted, so under the stop rule joined shards add at most this share.
_GROWTH_UNTIL_DECIDED = 0.25


class Cutter:
    """Bots take turns, so that the standings so far compare like with like.

    Who goes first changes from round to round, since a launch's place in a round affects its time.
    """

    def __init__(self, ledger: Ledger, stateless: Collection[str] = ()) -> None:
        """A `stateless` bot plays the same in a launch of any length, so its shards are joined."""
        self._ledger = ledger
        #: For each bot that may owe games: where to look next, its place there and its name.
        self._queue: list[tuple[int, int, str]] = []
        self._stateless = stateless
        self._games_a_second: dict[tuple[str, int], float] = {}

    def note_pace(self, name: str, games: Sequence[int], seconds: float) -> None:
        stage = stage_of(self._ledger.contest.stages, games[0])
        self._games_a_second[name, stage.id] = len(games) / seconds

    def cut(
        self, names: Collection[str], in_flight: Collection[tuple[str, range]], workers: int
    ) -> tuple[str, range] | None:
        """The next work for one of these bots, if they owe any that is not in flight."""
        if work := self._next(in_flight, workers):
            return work
        self._queue = sorted((1, self._ledger.contest.bots[name].id, name) for name in names)
        return self._next(in_flight, workers)

    def _next(
        self, in_flight: Collection[tuple[str, range]], workers: int
    ) -> tuple[str, range] | None:
        while self._queue:
            start, _, name = heappop(self._queue)
            if owed := self._ledger.owed(name, start):
                taken = [games for bot, games in in_flight if bot == name and owed.start in games]
                games = taken[0] if taken else owed[: self._length(name, owed, workers)]
                heappush(self._queue, (games.stop, self._place(name, games.stop), name))
                if not taken:
                    return name, games
        return None

    def _place(self, name: str, game: int) -> int:
        """The rounds go forwards, backwards, backwards, forwards and so on (Thue and Morse)."""
        contest = self._ledger.contest
        stage = stage_of(contest.stages, game)
        round_number = stage.games_up_to(game - 1) // stage.settings.shard_games
        return -contest.bots[name].id if round_number.bit_count() % 2 else contest.bots[name].id

    def _length(self, name: str, owed: range, workers: int) -> int:
        contest = self._ledger.contest
        stage = stage_of(contest.stages, owed.start)
        size = stage.settings.shard_games
        block = stage.block_of(owed.start) or owed
        guess = (
            0
            if stage.settings.from_files
            else _CELLS_A_SECOND / stage.settings.width / stage.settings.height
        )
        wanted = self._games_a_second.get((name, stage.id), guess) * _SECONDS_FOR_JOINED_SHARDS
        # Speed is judged between launches, so it needs many.
        if name not in self._stateless or stage.settings.is_scored_for_speed:
            wanted = 0
        # With several workers the pieces shrink towards the end, so that all finish together.
        wanted = min(wanted, len(owed) / (2 * workers - 1))
        if contest.stop_rule:
            wanted = min(wanted, stage.games_up_to(owed.start) * _GROWTH_UNTIL_DECIDED)
        return size * max(1, ceil(wanted / size)) - (owed.start - block.start) % size
