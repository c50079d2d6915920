"""A tournament's result. Whatever is costly is worked out only when it is asked for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from maifi_udp.text.names import name_key
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.entrants import Student
from maifi_udp.tournament.model.judging import Judging, StopRule
from maifi_udp.tournament.model.race import RaceState
from maifi_udp.tournament.model.records import Timing
from maifi_udp.tournament.scoring.pairs import Pairs
from maifi_udp.tournament.scoring.race import Race
from maifi_udp.tournament.scoring.ranking import ranked_games, ranking
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.comparisons import UNCOMPARABLE, Comparison
from maifi_udp.tournament.summary.twins import twins_in


class Recipient(NamedTuple):
    """Whoever gets a bot's marks and feedback: one of its students, or the bot if it has none."""

    name: str
    bot: BotSummary
    student: Student | None = None

    @property
    def row(self) -> dict[str, str]:
        return self.student.row if self.student else {}


class Summary:
    def __init__(
        self, contest: Contest, file: ResultsFile | None = None, judging: Judging | None = None
    ) -> None:
        """By default it is judged as the contest says. Only `file` has the games' moves."""
        self.contest = contest
        self._file = file
        self.judging = judging or contest.judging
        #: It is the `final` of another summary.
        self.is_a_final = False

    @property
    def file(self) -> ResultsFile:
        assert self._file is not None
        return self._file

    @cached_property
    def is_complete(self) -> bool:
        return self.contest.is_complete

    @cached_property
    def awaited(self) -> list[str]:
        """The remote entrants that have games left, from whom the boards must be kept."""
        remote = (name for name, entry in self.contest.bots.items() if entry.is_remote)
        return list(filter(self.contest.games_left, remote))

    @property
    def seed(self) -> str | None:
        return None if self.awaited else self.contest.settings.seed

    @cached_property
    def bots(self) -> list[BotSummary]:
        """In rank order. After a race, their figures leave out its final."""
        places = ranking(self._scored, self._race, self.best)
        return [BotSummary(place, self.contest, self._scored, self._file) for place in places]

    @cached_property
    def recipients(self) -> list[Recipient]:
        """In rank order. A bot is left out if its students now have another."""
        found = []
        for bot in self.bots:
            students = bot.entry.students
            if len(students) == 1 and name_key(students[0].id) == name_key(bot.name):
                found.append(Recipient(bot.name, bot, students[0]))  # As it was first spelt.
            elif students:
                found += [Recipient(student.id, bot, student) for student in students]
            elif not (bot.entry.submission and bot.entry.submission.is_superseded):
                found.append(Recipient(bot.name, bot))
        return found

    @cached_property
    def games_in_common(self) -> int | None:
        """How many games the ranks rest on, while a run of a fixed length is provisional."""
        if self.contest.has_verdicts:
            return None
        return sum(stage.games for stage in ranked_games(self.contest))

    def bot(self, name: str) -> BotSummary:
        return self._by_name[name]

    def among(self, names: Sequence[str]) -> "Summary":
        """The same games as if only these bots had played, with each judged against each."""
        contest = self.contest.only(self.contest.stages, names)
        return Summary(contest, self._file, Judging(margin=self.judging.margin))

    def compare(self, a: str, b: str) -> Comparison:
        """Any two bots of one stage, on the games that both played. A race's final is left out."""
        return Comparison((self._pairs or self._pairs_in_a_race).of(a, b), self)

    def separates(self, a: str, b: str) -> bool:
        """Whether the games show one of these two to be the better."""
        return a != b and self._pairs is not None and self._pairs.of(a, b).separated

    def shares_its_rank(self, bot: BotSummary) -> bool:
        return self._bots_by_rank[bot.rank] > 1

    @cached_property
    def parts(self) -> list["Summary"]:
        """A summary of each stage, if there are several."""
        if len(stages := self.contest.stages) == 1:
            return []
        parts = [Summary(self.contest.only([each]), self._file, self.judging) for each in stages]
        for part in parts:
            part.awaited = self.awaited
        return parts

    @property
    def by_stage(self) -> list["Summary"]:
        return self.parts or [self]

    @property
    def race(self) -> RaceState | None:
        return self._race.state if self._race else None

    @cached_property
    def final(self) -> "Summary | None":
        """The final of a race that is over, as a run of a fixed length between its two bots."""
        if not (self.race and self.race.final):
            return None
        names, stage = self.race.final
        contest = self.contest.only([replace(stage, stop_rule=None)], names)
        final = Summary(contest, self._file, Judging(baseline=names[1], margin=self.judging.margin))
        final.is_a_final = True
        final.awaited = self.awaited
        return final

    @cached_property
    def best(self) -> str | None:
        """The leader of a race that is over, unless it is beaten in the final or withdrawn."""
        if not (self.race and self.race.final):
            return None
        (final,) = self.main_comparisons
        best = final.winner or self.race.left[0]
        return None if self.contest.bots[best].withdrawals else best

    @property
    def comparison_count(self) -> int:
        if self.final:
            return self.final.comparison_count
        return self._pairs.count if self._pairs else 0

    @property
    def compares_every_pair(self) -> bool:
        """False among so many bots that a table judges each pair alone, and more strictly."""
        return self._pairs is None or self._pairs.are_few

    def comparisons(self) -> Iterator[Comparison]:
        """All of them, one at a time: there are two million among 2,000 bots."""
        if self.final:
            return self.final.comparisons()
        return (Comparison(pair, self) for pair in self._pairs or ())

    @cached_property
    def main_comparisons(self) -> list[Comparison]:
        """The comparisons that a table shows: each bot with the baseline, or else with its
        neighbour.
        """
        if self._pairs is None or self.judging.baseline is not None:
            return list(self.comparisons())
        return [
            Comparison(self._pairs.of(a.name, b.name), self)
            for a, b in pairwise(self.bots)
            if not a.only_forfeits
        ]

    def tiers(self) -> list[list[BotSummary]]:
        """Runs of neighbours in rank. Each ends before a bot that one of it beats.

        Among very many bots, only the first of a run is asked. Those that never played stay apart.
        """
        pairs = self._pairs
        tiers = [self.bots[:1]]
        assert pairs is not None
        for bot in self.bots[1:]:
            above = tiers[-1] if pairs.are_few else tiers[-1][:1]
            if above[0].only_forfeits != bot.only_forfeits or any(
                pairs.of(rival.name, bot.name).separated for rival in above
            ):
                tiers.append([])
            tiers[-1].append(bot)
        return tiers

    @cached_property
    def by_timing(self) -> dict[Timing, list[str]]:
        """The bots that have played, by each way in which they were timed."""
        names = defaultdict(list)
        for bot in (bot for bot in self.bots if bot.sheet.played()):
            for timing in sorted(bot.timing):
                names[timing].append(bot.name)
        return names

    @cached_property
    def times_to_win(self) -> dict[str, float]:
        """The microseconds of a typical win, for the most bots whose times can be compared."""
        bots = [bot for bot in self.bots if bot.time_to_win_us]
        ways = Counter(way for bot in bots for way in sorted(bot.timing - UNCOMPARABLE))
        usual = {way for way, _ in ways.most_common(1)}
        return {bot.name: bot.time_to_win_us or 0 for bot in bots if bot.timing <= usual}

    @cached_property
    def unbeaten(self) -> set[str]:
        """The bots of `times_to_win` for which no other is both quicker and as strong."""
        times = self.times_to_win
        strongest = -inf
        names = set()
        for _, as_quick in groupby(sorted(times, key=times.__getitem__), times.__getitem__):
            rates = {name: self.bot(name).estimated_win_rate for name in as_quick}
            names |= {name for name, rate in rates.items() if rate > strongest}
            strongest = max(strongest, *rates.values())
        return names

    @cached_property
    def twins(self) -> dict[str, list[str]]:
        """For each bot, the others that made the same moves in every game."""
        return twins_in(self.contest, self._file) if self._file else defaultdict(list)

    @cached_property
    def _scored(self) -> Contest:
        contest = self.contest
        if self.race and self.race.final:
            return contest.only([contest.stages[0].part(0, self.race.games)])
        return contest

    @cached_property
    def _pairs_in_a_race(self) -> Pairs:
        return Pairs(self._scored, (bot.name for bot in self.bots), self.judging)

    @cached_property
    def _by_name(self) -> dict[str, BotSummary]:
        return {bot.name: bot for bot in self.bots}

    @cached_property
    def _bots_by_rank(self) -> Counter[int]:
        return Counter(bot.rank for bot in self.bots)

    @cached_property
    def _race(self) -> Race | None:
        contest = self.contest
        if contest.stop_rule is not StopRule.UNTIL_BEST:
            return None
        return Race(contest.judging, list(contest.bots), contest.stages[0]).look(contest.sheets)

    @cached_property
    def _pairs(self) -> Pairs | None:
        """A race has only its final. Stages that each stop for themselves have none overall."""
        contest = self.contest
        if self.race or (contest.stop_rule and len(contest.stages) > 1):
            return None
        return Pairs(contest, (bot.name for bot in self.bots), self.judging)
