"""Grades every game of a results file, on every core, keeping only totals."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import accumulate, combinations
from typing import NamedTuple

from maifi_udp.system import usable_cores
from maifi_udp.tournament.analysis import luck
from maifi_udp.tournament.analysis.grading import Grade, Grader, Guess
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.storage.reader import ResultsFile

MISTAKES_KEPT = 5
CERTAIN_MISTAKES = (Grade.KNOWN_MINE, Grade.NEEDLESS_GUESS)
_CELLS_IN_A_PIECE = 25_000  # About a tenth of a second's work.


class Finding(NamedTuple):
    bot: str
    game: int
    guess: Guess
    #: The position that the bot saw, for a certain mistake, if positions were asked for.
    position: list[str] | None = None


@dataclass
class BotReview:
    games: int = 0
    wins: int = 0
    #: Of format 1, in which a batch looks like single moves.
    games_without_requests: int = 0
    guesses: Counter[Grade] = field(default_factory=Counter)
    losses: Counter[Grade] = field(default_factory=Counter)
    worst: list[Finding] = field(default_factory=list)
    moments: luck.Moments = field(default_factory=lambda: luck.Moments(1))
    suspicion: luck.Suspicion = field(default_factory=luck.Suspicion)

    @property
    def win_rate(self) -> float:
        return self.wins / self.games if self.games else 0.0

    def add(self, other: "BotReview") -> None:
        self.games += other.games
        self.wins += other.wins
        self.games_without_requests += other.games_without_requests
        self.guesses.update(other.guesses)
        self.losses.update(other.losses)
        self.worst = _worst_of(self.worst + other.worst)
        self.moments.add(other.moments)
        self.suspicion.add(other.suspicion)


class Review:
    def __init__(self, names: Sequence[str]) -> None:
        self.bots = {name: BotReview() for name in names}
        self.pairs = {pair: luck.Moments(2) for pair in combinations(names, 2)}

    def add(self, other: "Review") -> None:
        for name, bot in other.bots.items():
            self.bots[name].add(bot)
        for pair, moments in other.pairs.items():
            self.pairs[pair].add(moments)

    def ranked(self) -> list[str]:
        return sorted(self.bots, key=lambda name: (-self.bots[name].win_rate, name))

    def adjusted_difference(self, a: str, b: str) -> luck.Estimate | None:
        """`a`'s win rate less `b`'s, on the games that both played."""
        if (a, b) in self.pairs:
            return self.pairs[a, b].adjusted_difference(self.bots[a].moments, self.bots[b].moments)
        other = self.adjusted_difference(b, a)
        return other and luck.Estimate(-other.value, (-other.ci95[1], -other.ci95[0]))


class _Piece(NamedTuple):
    """The same few games of each bot."""

    deck: Deck
    records: dict[str, list[GameRecord]]
    wants_positions: bool
    removes_luck: bool


def review_in_pieces(
    file: ResultsFile, contest: Contest, bots: Sequence[Entry], *, wants_positions: bool
) -> Iterator[tuple[int, Review, list[Finding]]]:
    """In order of game: how many games are done, the totals of a few more, and their guesses."""
    pieces = list(_cut(contest, len(bots)))
    cores = max(1, min(usable_cores(), len(pieces)))
    # A fork starts at once. It is safe here, since no thread runs yet.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(cores, context, initializer=_end_with_parent)
    in_flight: deque[tuple[int, Future[tuple[Review, list[Finding]]]]] = deque()
    try:
        for done, games in zip(accumulate(map(len, pieces)), pieces, strict=True):
            records = {bot.name: list(file.records(bot, games)) for bot in bots}
            piece = _Piece(contest.deck.part(games), records, wants_positions, contest.draws_boards)
            in_flight.append((done, pool.submit(_review, piece)))
            while in_flight and (len(in_flight) > 4 * cores or games is pieces[-1]):
                graded, future = in_flight.popleft()
                yield graded, *future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def games_to_review(contest: Contest) -> int:
    return sum(map(len, _cut(contest, 1)))


def _cut(contest: Contest, bots: int) -> Iterator[range]:
    last = contest.highest_played
    for block in contest.blocks:
        terms, played = (
            contest.deck.terms_of(block.start),
            range(block.start, min(block.stop, last + 1)),
        )
        cells = 500 if terms.from_files else terms.width * terms.height
        size = min(max(1, _CELLS_IN_A_PIECE // cells // max(bots, 1)), 500)
        yield from (played[start : start + size] for start in range(0, len(played), size))


def _end_with_parent() -> None:
    def wait() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends it without a traceback.
    threading.Thread(target=wait, daemon=True).start()


def _review(piece: _Piece) -> tuple[Review, list[Finding]]:
    deck, review, findings = piece.deck, Review(list(piece.records)), []
    scores: dict[str, dict[int, luck.Score]] = {}
    for name, records in piece.records.items():
        bot, own, scores[name] = review.bots[name], [], {}
        for record in records:
            replay = Replay(deck, name, record)
            # The odds hold only for mines that were dealt evenly.
            grader = Grader(replay, measures_luck=not deck.terms_of(record.game).from_files)
            for _, guess in grader.moves():
                if guess is not None:
                    is_wanted = piece.wants_positions and guess.grade in CERTAIN_MISTAKES
                    position = replay.board.minefield(grader.seen_layout) if is_wanted else None
                    own.append(Finding(name, record.game, guess, position))
            bot.wins += record.outcome is Outcome.WON
            bot.games_without_requests += record.requests is None
            bot.suspicion.note(grader.risks)
            if piece.removes_luck:
                scores[name][record.game] = luck.score(record.outcome is Outcome.WON, grader.risks)
        bot.games, bot.worst, bot.moments = (
            len(records),
            _worst_of(own),
            luck.Moments(1, scores[name]),
        )
        bot.guesses.update(finding.guess.grade for finding in own)
        bot.losses.update(finding.guess.grade for finding in own if finding.guess.is_fatal)
        findings += own
    for a, b in review.pairs:
        both = {
            game: score + scores[b][game] for game, score in scores[a].items() if game in scores[b]
        }
        review.pairs[a, b] = luck.Moments(2, both)
    return review, sorted(findings, key=lambda finding: finding.game)


def _worst_of(findings: list[Finding]) -> list[Finding]:
    """Certain mistakes first, each kind by the risk that could have been spared."""
    mistakes = [
        found for found in findings if found.guess.grade in (*CERTAIN_MISTAKES, Grade.RISKIER_GUESS)
    ]

    def badness(found: Finding) -> tuple[bool, float, bool, int]:
        guess = found.guess
        spared = (guess.chance or 0) - (guess.lowest_chance or 0)
        return guess.grade is Grade.RISKIER_GUESS, -spared, not guess.is_fatal, found.game

    return sorted(mistakes, key=badness)[:MISTAKES_KEPT]
