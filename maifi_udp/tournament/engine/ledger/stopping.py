"""Says when a bot has played enough of a stage, under its stop rule.

Every verdict is worked out afresh from the scoresheets. So a run that is resumed, or spread over
any number of jobs, stops each bot at the same game.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from maifi_udp.tournament.model.contest import Contest, Decision
from maifi_udp.tournament.model.judging import StopRule, Verdict
from maifi_udp.tournament.model.records import NO_LONGER_NEEDED, Ending, LaunchRecord
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring.pairs import Duel
from maifi_udp.tournament.scoring.race import Race


class Stopper(ABC):
    """Applies one stage's stop rule. It counts games from the stage's first, and not by number."""

    def __init__(self, contest: Contest, stage: PlannedStage) -> None:
        self.stage = stage
        self._contest = contest

    @abstractmethod
    def look(self, before_look: Callable[[str, int], None]) -> bool:
        """Take every look whose games are in, and say whether any gave a verdict.

        `before_look` is told each bot of a look, and the last game that the look needs.
        """

    def decisions(self) -> list[Decision]:
        bots = self._contest.bots
        stage = self.stage.id
        return [
            Decision(bots[a].id, bots[b].id, verdict, games, stage)
            for a, b, verdict, games in self._verdicts()
        ]

    def stop_for(self, name: str) -> int | None:
        """The bot's last game, if that is known."""
        if (games := self._games_in_all(name)) is None:
            return None
        # A remote entrant keeps every game that it was shown, since none is shown twice.
        return max(self._or_protected(name, games), self._contest.bots[name].dealt)

    def last_needed(self, name: str, present: Collection[str]) -> int:
        """Playing on beyond a rival that is not `present` in this run would decide nothing."""
        contest = self._contest
        stage = self.stage

        def reach_of(rival: str) -> int:
            if rival in present or stage.id in contest.bots[rival].withdrawals:
                return stage.games
            gaps = ((block, contest.sheets[rival].first_missing(block)) for block in stage.blocks)
            return stage.games_up_to(next((n - 1 for block, n in gaps if n in block), stage.last))

        stop = contest.bots[name].stops.get(stage.id)
        return stop or self._or_protected(name, self._games_of_use(name, reach_of))

    @abstractmethod
    def _verdicts(self) -> Iterator[tuple[str, str, str, int]]: ...

    @abstractmethod
    def _games_in_all(self, name: str) -> int | None: ...

    @abstractmethod
    def _games_of_use(self, name: str, reach_of: Callable[[str], int]) -> int: ...

    def _or_protected(self, name: str, games: int) -> int:
        protected = self._contest.bots[name].protected.get(self.stage.id, 0)
        return max(protected, self.stage.number_of(games))


class UntilDecided(Stopper):
    def __init__(self, contest: Contest, stage: PlannedStage) -> None:
        super().__init__(contest, stage)
        pairs = list(contest.judging.comparisons(contest.bots))
        self.duels = {pair: Duel(contest.judging, len(pairs), stage) for pair in pairs}
        #: Each bot's duels, by rival.
        self._rivals: dict[str, dict[str, Duel]] = {name: {} for name in contest.bots}
        for (a, b), duel in self.duels.items():
            self._rivals[a][b] = self._rivals[b][a] = duel

    def look(self, before_look: Callable[[str, int], None]) -> bool:
        sheets = self._contest.sheets
        has_news = False
        for (a, b), duel in self.duels.items():
            while not duel.is_decided and (stretch := duel.next_look).ends:
                before_look(a, stretch.last)
                before_look(b, stretch.last)
                if not duel.look(sheets[a], sheets[b]):
                    break
                has_news |= duel.is_decided
        return has_news

    def _verdicts(self) -> Iterator[tuple[str, str, str, int]]:
        duels = self.duels.items()
        return ((*pair, duel.verdict, duel.games) for pair, duel in duels if duel.is_decided)

    def _games_in_all(self, name: str) -> int | None:
        duels = self._rivals[name].values()
        return max(duel.games for duel in duels) if all(d.is_decided for d in duels) else None

    def _games_of_use(self, name: str, reach_of: Callable[[str], int]) -> int:
        duels = self._rivals[name].items()
        return max(duel.games if duel.is_decided else reach_of(rival) for rival, duel in duels)


class UntilBest(Stopper):
    def __init__(self, contest: Contest, stage: PlannedStage) -> None:
        super().__init__(contest, stage)
        self.race = Race(contest.judging, list(contest.bots), stage)

    def look(self, before_look: Callable[[str, int], None]) -> bool:
        race = self.race
        before = len(race.defeats), race.final
        race.look(self._contest.sheets, before_look)
        return (len(race.defeats), race.final) != before

    def _verdicts(self) -> Iterator[tuple[str, str, str, int]]:
        return ((by, name, Verdict.A, games) for name, (by, games) in self.race.defeats.items())

    def _games_in_all(self, name: str) -> int | None:
        race = self.race
        final = self.race.final
        if final and name in final.bots:
            return race.games + final.stage.games
        # The baseline is sure to be in the final, so it plays on even when it is beaten.
        if name in race.defeats and name != self._contest.judging.baseline:
            return race.defeats[name].games
        return race.games if final else None

    def _games_of_use(self, name: str, reach_of: Callable[[str], int]) -> int:
        return min(map(reach_of, self.race.running))


_STOPPERS: dict[StopRule, Callable[[Contest, PlannedStage], Stopper]] = {
    StopRule.UNTIL_DECIDED: UntilDecided,
    StopRule.UNTIL_BEST: UntilBest,
}


def stoppers(contest: Contest) -> dict[int, Stopper]:
    """By the id of their stage. A stage with no stop rule has none."""
    stages = contest.stages
    return {each.id: _STOPPERS[each.stop_rule](contest, each) for each in stages if each.stop_rule}


def cut_short(launch: LaunchRecord, last: int) -> LaunchRecord:
    """The launch as it would have been, had it stopped after this game."""
    if (beyond := launch.first_game + launch.games - 1 - last) > 0:
        ending = {"ending": Ending.INTERRUPTED, "cause": NO_LONGER_NEEDED}
        launch = replace(launch, games=launch.games - beyond, **ending)
    return replace(launch, relaunched=False) if beyond >= 0 else launch
