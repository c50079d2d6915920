"""Stops each bot once its comparisons are decided, under `--until-decided`.

Every verdict is worked out afresh from the stored games. So a run that is resumed, or spread over
any number of jobs, stops each bot at the same game.
"""

from collections.abc import Collection

from maifi_udp.tournament.scoring.pairs import Duel
from maifi_udp.tournament.storage.results import StoredBot
from maifi_udp.tournament.storage.store import Store


class StopRule:
    """With a fixed number of games it has no duels, and stops nobody."""

    def __init__(self, store: Store, present: Collection[str]) -> None:
        """`present` names the bots that can play in this run."""
        judging = store.judging
        names = judging.comparisons(store.bots) if judging.until_decided else []
        self.duels = {pair: Duel(judging, len(names), store.games) for pair in names}
        self._store = store
        self._present = present
        #: Each bot's duels, by rival.
        self._rivals: dict[str, dict[str, Duel]] = {name: {} for name in store.bots}
        for (a, b), duel in self.duels.items():
            self._rivals[a][b] = self._rivals[b][a] = duel
        if self.duels:
            self._look()
            self._act_on_verdicts()

    def update(self) -> None:
        if self._look():
            self._act_on_verdicts()

    def last_needed(self, stored: StoredBot) -> int:
        """In this run. Playing on beyond a rival that is absent would decide nothing."""
        if not self.duels or stored.stopped_at is not None:
            return self._store.last_game(stored)
        needed = (
            duel.split.games if duel.is_decided else self._reach_of(rival)
            for rival, duel in self._rivals[stored.name].items()
        )
        return max(self._store.settled.get(stored.name, 0), *needed)

    def to_play(self, stored: StoredBot, games: range) -> range:
        """As the store's, less those that this run has no need of."""
        needed = range(games.start, min(games.stop, self.last_needed(stored) + 1))
        return self._store.to_play(stored, needed)

    def _reach_of(self, name: str) -> int:
        store = self._store
        if name in self._present or store.bots[name].withdrawals:
            return store.games
        return store.sheets[name].first_missing(range(1, store.games + 1)) - 1

    def _look(self) -> bool:
        """Take every look whose games are in. True if any gave a verdict."""
        store, has_news = self._store, False
        for (a, b), duel in self.duels.items():
            while not duel.is_decided:
                for name in (a, b):
                    store.forfeit_through(store.bots[name], duel.next_look)
                if not duel.look(store.sheets[a], store.sheets[b]):
                    break
                has_news |= duel.is_decided
        return has_news

    def _act_on_verdicts(self) -> None:
        store = self._store
        store.set_decisions(
            (a, b, duel.verdict, duel.split.games)
            for (a, b), duel in self.duels.items()
            if duel.is_decided
        )
        for stored in store.bots.values():
            duels = self._rivals[stored.name].values()
            if stored.stopped_at is None and all(duel.is_decided for duel in duels):
                # A remote entrant keeps every game that it was shown, since none is shown twice.
                kept = max(store.settled.get(stored.name, 0), stored.dealt)
                store.stop(stored, max(kept, *(duel.split.games for duel in duels)))
