"""Takes the state of a run from its ledger, for the caller."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from time import perf_counter

from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.ledger.stopping import UntilBest, UntilDecided
from maifi_udp.tournament.events import Score
from maifi_udp.tournament.model.updates import Advanced, OpenDuel, Withdrew
from maifi_udp.tournament.scoring.ranking import ranking
from maifi_udp.tournament.storage.botlog import BotLog

_DUELS_TOLD = 6


class ProgressTracker:
    def __init__(self, ledger: Ledger, players: Collection[str]) -> None:
        """The withdrawals that the ledger has already are taken as known."""
        self._ledger = ledger
        self._contest = ledger.contest
        self._players = set(players)
        self._known: set[tuple[str, str]] = set()
        for _ in self.new_withdrawals({}):
            pass
        #: The time and the games played when it was first asked.
        self._start: tuple[float, int] | None = None

    def new_withdrawals(self, logs: Mapping[str, BotLog]) -> Iterator[Withdrew]:
        """An update for each bot and cause that has not been told yet."""
        contest = self._contest
        for entry in (entry for entry in contest.bots.values() if entry.withdrawals):
            causes = [each.cause for each in entry.withdrawals.values()]
            log = logs.get(entry.name)
            for stage in contest.stages:
                withdrawal = entry.withdrawals.get(stage.id)
                if withdrawal and (entry.name, withdrawal.cause) not in self._known:
                    self._known.add((entry.name, withdrawal.cause))
                    yield Withdrew(
                        entry,
                        withdrawal,
                        stage if causes.count(withdrawal.cause) == 1 else None,
                        forfeits_games=bool(contest.first_forfeit(entry.name, stage)),
                        log=log.path if log else None,
                        output=log.tail() if log else "",
                    )

    def advanced(self) -> Advanced:
        contest = self._contest
        rules = self._ledger.stoppers.values()
        race = next((rule.race for rule in rules if isinstance(rule, UntilBest)), None)
        sheets = contest.sheets
        scores = tuple(
            Score(
                each.name, sheets[each.name].games, sheets[each.name].wins, each.points, each.score
            )
            for each in ranking(contest, race)
            if each.name in self._players
        )
        played = sum(each.games for each in scores)
        left = sum(map(contest.games_left, self._players))
        self._start = self._start or (perf_counter(), played)
        since, played_before = self._start
        seconds_left = None
        if played > played_before:
            seconds_left = (perf_counter() - since) * left / (played - played_before)
        with_duels = [rule for rule in rules if isinstance(rule, UntilDecided)]
        open_duels = (
            OpenDuel(rule.stage, a, b, duel.interval, duel.games)
            for rule in with_duels
            for (a, b), duel in rule.duels.items()
            if not duel.is_decided
        )
        return Advanced(
            contest,
            scores,
            left,
            seconds_left,
            race.state if race else None,
            sum(len(rule.duels) for rule in with_duels),
            list(islice(open_duels, _DUELS_TOLD)),
        )
