"""Cuts the games that are missing into the runs of numbers that workers are handed."""

from collections.abc import Sequence
from math import ceil

from maifi_udp.tournament.entrants import LocalBot
from maifi_udp.tournament.schedule.stopping import StopRule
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
        self._next_game = {bot.name: 1 for bot in bots}
        self._stop_rule = stop_rule
        self._bots = list(bots)
        self._games_a_second: dict[str, float] = {}

    def note_pace(self, bot: LocalBot, games: int, seconds: float) -> None:
        if bot.builtin:
            self._games_a_second[bot.name] = games / seconds

    def cut(self, workers: int) -> tuple[LocalBot, range] | None:
        """The next work, for one of so many workers."""
        store, size = self._store, self._store.terms.shard_games
        while self._bots:
            bot = min(self._bots, key=lambda bot: self._next_game[bot.name])
            first = self._next_game[bot.name]
            left = self._stop_rule.last_to_play(store.bots[bot.name]) + 1 - first
            if left <= 0:
                self._bots.remove(bot)
                continue
            # With several workers the pieces shrink towards the end, so that all finish together.
            fair_share = left / (2 * workers - 1)
            wanted = min(
                self._games_a_second.get(bot.name, 0) * _SECONDS_FOR_JOINED_SHARDS, fair_share
            )
            if store.judging.until_decided:
                wanted = min(wanted, first * _GROWTH_UNTIL_DECIDED)
            games = range(first, first + min(left, size * max(1, ceil(wanted / size))))
            self._next_game[bot.name] = games.stop
            if store.missing(store.bots[bot.name], games):
                return bot, games
        return None
