"""Says when each bot's comparisons are decided, under `--until-decided`.

Every verdict is worked out afresh from the scoresheets. So a run that is resumed, or spread over
any number of jobs, stops each bot at the same game.
"""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from maifi_udp.tournament.model.contest import Contest, Decision
from maifi_udp.tournament.model.records import NO_LONGER_NEEDED, Ending, LaunchRecord
from maifi_udp.tournament.scoring.pairs import Duel


class StopRule:
    """With a fixed number of games it has no duels, and stops nobody."""

    def __init__(self, contest: Contest) -> None:
        judging, stage = contest.judging, contest.stages[0]
        pairs = judging.comparisons(contest.bots) if judging.until_decided else []
        self.duels = {pair: Duel(judging, len(pairs), stage) for pair in pairs}
        self._contest = contest
        #: Each bot's duels, by rival.
        self._rivals: dict[str, dict[str, Duel]] = {name: {} for name in contest.bots}
        for (a, b), duel in self.duels.items():
            self._rivals[a][b] = self._rivals[b][a] = duel

    def look(self, before_look: Callable[[str, int], None]) -> bool:
        """Take every look whose games are in, and say whether any gave a verdict.

        `before_look` is told each bot of a look, and the last game that the look needs.
        """
        sheets, has_news = self._contest.sheets, False
        for (a, b), duel in self.duels.items():
            while not duel.is_decided:
                before_look(a, duel.next_look)
                before_look(b, duel.next_look)
                if not duel.look(sheets[a], sheets[b]):
                    break
                has_news |= duel.is_decided
        return has_news

    def decisions(self) -> list[Decision]:
        bots = self._contest.bots
        return [
            Decision(bots[a].id, bots[b].id, duel.verdict, duel.games)
            for (a, b), duel in self.duels.items()
            if duel.is_decided
        ]

    def stop_for(self, name: str) -> int | None:
        """Its last game, if all its comparisons are decided."""
        entry, duels = self._contest.bots[name], self._rivals[name].values()
        if not all(duel.is_decided for duel in duels):
            return None
        # A remote entrant keeps every game that it was shown, since none is shown twice.
        return max(entry.protected_until, entry.dealt, *(duel.games for duel in duels))

    def last_needed(self, name: str, present: Collection[str]) -> int:
        """Playing on beyond a rival that is not `present` in this run would decide nothing."""
        contest, entry = self._contest, self._contest.bots[name]
        if not self.duels or entry.stopped_at is not None:
            return contest.last_game(name)
        games = range(1, contest.highest_number + 1)

        def reach_of(rival: str) -> int:
            can_play = rival in present or contest.bots[rival].withdrawals
            return games[-1] if can_play else contest.sheets[rival].first_missing(games) - 1

        duels = self._rivals[name].items()
        needed = (duel.games if duel.is_decided else reach_of(rival) for rival, duel in duels)
        return max(entry.protected_until, *needed)


def cut_short(launch: LaunchRecord, last: int) -> LaunchRecord:
    """The launch as it would have been, had it stopped after this game."""
    if (beyond := launch.first_game + launch.games - 1 - last) > 0:
        ending = {"ending": Ending.INTERRUPTED, "cause": NO_LONGER_NEEDED}
        launch = replace(launch, games=launch.games - beyond, **ending)
    return replace(launch, relaunched=False) if beyond >= 0 else launch
