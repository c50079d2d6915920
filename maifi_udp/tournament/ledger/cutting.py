"""Cuts the games that are missing into the runs of numbers that workers are handed."""

from collections import deque
from collections.abc import Sequence
from math import ceil

from maifi_udp.tournament.ledger.stopping import StopRule
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.storage.store import Store

# Long enough that a launch's start is a small part of it, and short enough that bots take turns.
_SECONDS_FOR_JOINED_SHARDS = 10.0
# Games past a verdict are wasted, so under the stop rule joined shards add at most this share.
_GROWTH_UNTIL_DECIDED = 0.25


class Cutter:
    """Bots take turns, so that the standings so far compare like with like.

    A built-in bot carries nothing from game to game, so it plays the same in a launch of any
    length. Once its pace is known, it gets several shards at a time.
    """

    def __init__(self, store: Store, stop_rule: StopRule, bots: Sequence[LocalBot]) -> None:
        self._store = store
        self._stop_rule = stop_rule
        #: For each bot that has any, the game numbers that have not been handed out.
        self._uncut = [(bot, deque(store.blocks)) for bot in bots]
        self._games_a_second: dict[tuple[str, int], float] = {}

    def note_pace(self, bot: LocalBot, games: Sequence[int], seconds: float) -> None:
        if bot.builtin:
            stage = self._store.deck.stage_of(games[0])
            self._games_a_second[bot.name, stage.id] = len(games) / seconds

    def cut(self, workers: int) -> tuple[LocalBot, range] | None:
        """The next work, for one of so many workers."""
        while uncut := [(bot, blocks) for bot, blocks in self._uncut if blocks]:
            bot, blocks = min(uncut, key=lambda each: each[1][0].start)
            stored = self._store.bots[bot.name]
            if left := self._stop_rule.to_play(stored, blocks.popleft()):
                length = self._length(bot, left, workers)
                if left[length:]:
                    blocks.appendleft(left[length:])
                if self._store.first_missing(stored, left[:length]):
                    return bot, left[:length]
        return None

    def _length(self, bot: LocalBot, left: range, workers: int) -> int:
        stage = self._store.deck.stage_of(left.start)
        pace = self._games_a_second.get((bot.name, stage.id), 0)
        # With several workers the pieces shrink towards the end, so that all finish together.
        wanted = min(pace * _SECONDS_FOR_JOINED_SHARDS, len(left) / (2 * workers - 1))
        if self._store.judging.until_decided:
            wanted = min(wanted, left.start * _GROWTH_UNTIL_DECIDED)
        return stage.terms.shard_games * max(1, ceil(wanted / stage.terms.shard_games))
