"""Grades every game of a results file, on every core. It keeps totals, and each game's luck."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from maifi_udp.system import usable_cores
from maifi_udp.system.pool import map_in_processes
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.grading import Grade, Grader, Guess
from maifi_udp.tournament.summary.luck import ControlVariates, Risk, Suspicion
from maifi_udp.tournament.summary.replay import Replay

MISTAKES_KEPT = 5
CERTAIN_MISTAKES = (Grade.KNOWN_MINE, Grade.NEEDLESS_GUESS)
_CELLS_IN_A_PIECE = 25_000  # About a tenth of a second's work.


class Finding(NamedTuple):
    bot: str
    game: int
    guess: Guess
    #: The position that the bot saw, for a certain mistake, if positions were asked for.
    position: list[str] | None = None


class _Piece(NamedTuple):
    """The same few games of each bot, in order of game."""

    deck: Deck
    records: list[tuple[str, GameRecord]]
    wants_positions: bool


class _GradedGame(NamedTuple):
    bot: str
    game: int
    is_won: bool
    has_requests: bool
    odds: float | None
    findings: list[Finding]
    risks: list[Risk]


@dataclass
class BotReview:
    games: int = 0
    wins: int = 0
    #: The games whose requests were not recorded, so that a batch looks like single moves.
    games_without_requests: int = 0
    guesses: Counter[Grade] = field(default_factory=Counter)
    losses: Counter[Grade] = field(default_factory=Counter)
    #: The guesses of any class that were forced.
    forced_guesses: int = 0
    forced_losses: int = 0
    worst: list[Finding] = field(default_factory=list)
    control_variates: ControlVariates = field(default_factory=ControlVariates)
    suspicion: Suspicion = field(default_factory=Suspicion)

    @property
    def win_rate(self) -> float:
        return self.wins / self.games if self.games else 0.0

    def add(self, graded: _GradedGame, *, removes_luck: bool) -> None:
        self.games += 1
        self.wins += graded.is_won
        self.games_without_requests += not graded.has_requests
        for finding in graded.findings:
            self.guesses[finding.guess.grade] += 1
            self.losses[finding.guess.grade] += finding.guess.is_fatal
            if finding.guess.is_forced:
                self.forced_guesses += 1
                self.forced_losses += finding.guess.is_fatal
            elif finding.guess.grade in (*CERTAIN_MISTAKES, Grade.RISKIER_GUESS):
                self.worst = sorted([*self.worst, finding], key=_badness)[:MISTAKES_KEPT]
        self.suspicion.note(graded.risks)
        if graded.odds is not None:
            self.control_variates.add(graded.game, graded.odds, ())
        elif removes_luck:
            self.control_variates.add(graded.game, graded.is_won, graded.risks)


class Review:
    def __init__(self, file: ResultsFile, contest: Contest, names: Sequence[str] = ()) -> None:
        """Review these bots, or with none all. The review is empty until `grade` has been read."""
        self.file = file
        self.contest = contest
        self.names = list(dict.fromkeys(contest.bot(name).name for name in names or contest.bots))
        self.whole = {name: BotReview() for name in self.names}
        #: Each stage by itself, by id, since a rate over unlike boards means little.
        self.parts = {
            stage.id: {name: BotReview() for name in self.names}
            if len(contest.stages) > 1
            else self.whole
            for stage in contest.stages
        }
        self._deals_evenly = any(stage.settings.deals_evenly for stage in contest.stages)
        #: Its interval on a lead holds only for a number of games that was chosen beforehand.
        self.can_compare = contest.has_verdicts and not contest.was_extended
        self._pieces = list(self._cut())
        #: How many game numbers there are to grade.
        self.games = sum(map(len, self._pieces))

    def grade(
        self, jobs: int | None, *, wants_positions: bool = False
    ) -> Iterator[tuple[int, list[Finding]]]:
        """Yield how many game numbers are done, and the guesses of the latest, in order of game."""
        deck = self.contest.deck
        pieces = (
            _Piece(deck.part(games), self._records(games), wants_positions)
            for games in self._pieces
        )
        jobs = min(jobs or usable_cores(), len(self._pieces) // 2)  # Else starting them costs more.
        graded = map_in_processes(_grade, pieces, jobs) if jobs > 1 else map(_grade, pieces)
        try:
            for games, done in zip(graded, accumulate(map(len, self._pieces)), strict=True):
                for game in games:
                    self._add(game, deck.stage_of(game.game))
                yield done, [finding for game in games for finding in game.findings]
        except OSError as error:
            problem = Message("{}; see whether memory ran out, or lower {jobs}", str(error))
            raise MachineError(problem) from None

    def _add(self, game: _GradedGame, stage: PlannedStage) -> None:
        self.whole[game.bot].add(game, removes_luck=self._deals_evenly)
        if (part := self.parts[stage.id]) is not self.whole:
            part[game.bot].add(game, removes_luck=stage.settings.deals_evenly)

    def _records(self, games: range) -> list[tuple[str, GameRecord]]:
        entries = map(self.contest.bot, self.names)
        records = [(bot.name, each) for bot in entries for each in self.file.records(bot, games)]
        return sorted(records, key=lambda each: each[1].game)

    def _cut(self) -> Iterator[range]:
        for block in self.contest.blocks:
            settings = self.contest.deck.settings_of(block.start)
            sheets = (self.contest.sheets[name] for name in self.names)
            last = max((sheet.highest_among([block]) for sheet in sheets), default=0)
            played = range(block.start, last + 1)
            cells = 500 if settings.from_files else settings.width * settings.height
            size = min(max(1, _CELLS_IN_A_PIECE // cells // max(len(self.names), 1)), 500)
            yield from (played[start : start + size] for start in range(0, len(played), size))


def ranked(bots: Mapping[str, BotReview]) -> list[str]:
    return sorted(bots, key=lambda name: (-bots[name].win_rate, name))


def _grade(piece: _Piece) -> list[_GradedGame]:
    graded = []
    for name, record in piece.records:
        replay = Replay(piece.deck, name, record)
        findings = []
        # The odds hold only for mines that were dealt evenly.
        grader = Grader(replay, measures_luck=piece.deck.settings_of(record.game).deals_evenly)
        for _, guess in grader.moves():
            if guess is not None:
                is_wanted = piece.wants_positions and guess.grade in CERTAIN_MISTAKES
                position = replay.board.minefield(grader.seen_layout) if is_wanted else None
                findings.append(Finding(name, record.game, guess, position))
        facts = record.game, record.outcome is Outcome.WON, record.requests is not None, record.odds
        graded.append(_GradedGame(name, *facts, findings, grader.risks))
    return graded


def _badness(found: Finding) -> tuple[bool, float, bool, int]:
    """Certain mistakes come first, each kind by the risk that could have been spared."""
    guess = found.guess
    spared = (guess.chance or 0) - (guess.lowest_chance or 0)
    return guess.grade is Grade.RISKIER_GUESS, -spared, not guess.is_fatal, found.game
