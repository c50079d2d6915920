"""Finds the best bot, under `--until-best`.

The bots play the same boards, and one drops out as soon as another is shown to beat it. The race is
over once none of those left can lead the leader by more than the margin. It can name the wrong bot
only if the best one's lead over some other is underrated, so it allows for one comparison with each
other bot, and not for every pair.

The leader was chosen for doing well on those boards, so its lead on them is too high. A final of a
fixed length, on the boards that come next, measures it afresh.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from maifi_udp.tournament.model.judging import USUAL_LAUNCHES, Judging
from maifi_udp.tournament.model.race import Defeat, RaceFinal, RaceState
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring import rules, sequential
from maifi_udp.tournament.scoring.pairs import margin_for
from maifi_udp.tournament.scoring.statistics import Evidence
from maifi_udp.tournament.scoring.tallies import Tally

FEWEST_GAMES = 20
_SHORTEST_FINAL = 100


class Race:
    def __init__(self, judging: Judging, names: Sequence[str], stage: PlannedStage) -> None:
        #: The bots that were unbeaten at the last look. The leader comes first.
        self.running = list(names)
        self.games = 0
        self.defeats: dict[str, Defeat] = {}
        #: None until the race is over.
        self.final: RaceFinal | None = None
        #: It ran out of games, so a bot that is left may be better than the leader.
        self.was_cut_short = False
        #: In points. For speed it may have to be wider than the one that was given.
        self.margin = judging.margin
        self._judging = judging
        self._stage = stage
        self._cap = stage.games // 2  # The final gets the rest.
        self._totals = dict.fromkeys(names, 0.0)
        self._tallies = {pair: Tally(stage) for pair in combinations(names, 2)}

    @property
    def state(self) -> RaceState:
        return RaceState(
            self.games, self.running, self.defeats, self.was_cut_short, self.margin, self.final
        )

    def sort_key(self, name: str) -> tuple[bool, int, float]:
        """Lowest is best. Scores count only between bots that played the same games."""
        defeat = self.defeats.get(name)
        return bool(defeat), -(defeat.games if defeat else self.games), -self._totals[name]

    def look(
        self,
        sheets: Mapping[str, Scoresheet],
        before_look: Callable[[str, int], None] = lambda name, last: None,
    ) -> "Race":
        """Take every look whose games are in. `before_look` is told what each needs of a bot."""
        while self.final is None and len(self.running) > 1:
            games = min(self.games + sequential.games_between_looks(self.games), self._cap)
            stretch = self._stage.part(self.games, games)
            for name in self.running:
                before_look(name, stretch.last)
            if not all(sheets[name].has_all(stretch.blocks) for name in self.running):
                break
            self.games = games
            self._take_in(sheets, stretch)
        return self

    def _take_in(self, sheets: Mapping[str, Scoresheet], stretch: PlannedStage) -> None:
        for name in self.running:
            self._totals[name] += rules.total_score(sheets[name], stretch)
        # Among equals the baseline keeps its place.
        field = sorted(self.running, key=lambda n: (-self._totals[n], n != self._judging.baseline))
        leads: dict[tuple[str, str], Evidence] = {}
        for a, b in combinations(field, 2):
            pair = (a, b) if (a, b) in self._tallies else (b, a)
            tally = self._tallies[pair].add_all(sheets[pair[0]], sheets[pair[1]], stretch)
            leads[a, b] = lead = tally.scores if pair == (a, b) else tally.scores.swapped()
            if b not in self.defeats and self._shows(lead, lead.noise.tolerance):
                self.defeats[b] = Defeat(a, self.games)
        leader, *others = self.running = [name for name in field if name not in self.defeats]
        rivals = [leads[leader, other] for other in others]
        self.margin = max((margin_for(self._judging, each) for each in rivals), default=0)
        is_won = all(self._shows(each, -self.margin / 100) for each in rivals)
        if is_won or self.games == self._cap:
            self.was_cut_short = not is_won
            self._set_the_final(leader, runner_up=(others or field[1:])[0])

    def _shows(self, split: Evidence, lead: float) -> bool:
        return sequential.leads_by_more(split, lead, comparisons=len(self._totals) - 1)

    def _set_the_final(self, leader: str, runner_up: str) -> None:
        baseline = self._judging.baseline
        bots = (runner_up, leader) if leader == baseline else (leader, baseline or runner_up)
        games = max(self.games, _SHORTEST_FINAL)
        if self._judging.awaits_times:
            games = max(games, USUAL_LAUNCHES * self._stage.settings.shard_games)
        last = self.games + games
        self.final = RaceFinal(bots, self._stage.part(self.games, last))
