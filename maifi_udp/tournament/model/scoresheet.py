"""What a bot has done, in a few bytes a game. The rules and the scores read nothing else of it."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import compress
from operator import and_

from msgspec.structs import replace

from maifi_udp.tournament.model.faults import TIMEOUTS, Fault, FaultKind
from maifi_udp.tournament.model.records import (
    FAULTS,
    LaunchRecord,
    Outcome,
)
from maifi_udp.tournament.model.stages import PlannedStage, stage_of

_UNPLAYED = 0
_CODES = {outcome.value: code for code, outcome in enumerate(Outcome, 1)}
_WON = _CODES[Outcome.WON]
_FORFEIT = _CODES[Outcome.FORFEIT]
_OUTCOMES = (None, *Outcome)
_IS_THERE = bytes(code != _UNPLAYED for code in range(256))
_TIMEOUT = _CODES[Outcome.TIMEOUT]
# A crash has no time, since nobody knows how long its game would have taken.
_IS_TIMED = bytes(code not in (_UNPLAYED, _FORFEIT, _CODES[Outcome.CRASH]) for code in range(256))

#: The bytes of `Scoresheet.against`. Any lower one is a game that one of the two has not played.
BOTH_LOST, ONLY_B, ONLY_A, BOTH_WON = range(8, 12)
_AS_A = bytes([0, *(6 if code == _WON else 4 for code in range(1, 256))])
_AS_B = bytes([0, *(5 if code == _WON else 4 for code in range(1, 256))])

#: The bytes of `Scoresheet.timed_with`. From the first of these up, both games have a time. At the
#: second, neither ended early: each was won, or ran out of time.
BOTH_COUNT, BOTH_RAN_TO_THE_END = 4, 6
_BY_LENGTH = bytes(3 if code in (_WON, _TIMEOUT) else 2 * _IS_TIMED[code] for code in range(256))


class Scoresheet:
    def __init__(self) -> None:
        self.games = self.wins = 0
        #: By game.
        self.faults: dict[int, Fault] = {}
        #: The faults that came after a fatal guess, in a game that went on for its odds.
        self.later_faults: dict[int, Fault] = {}
        self.launches: list[LaunchRecord] = []
        #: Its file is too old to have a record of the launches.
        self.lacks_launches = False
        #: Each game's microseconds, and never less than 1. These are indexed by game, less one.
        #: A game that ran out of time has all of the game time, so that it never looks quick.
        self.times = array("f")
        self._codes = bytearray()
        self._scores = array("f")  # It reaches only as far as the last game that was graded.

    def add(self, games: Iterable[tuple[int, str, int, Fault | None]], game_time: float) -> None:
        """Add new games, each as its number, outcome, `think_us` and fault."""
        codes = self._codes
        times = self.times
        count = 0
        wins = 0
        for game, outcome, micros, fault in games:
            if game == len(codes) + 1:
                codes.append(code := _CODES[outcome])
                times.append(micros or 1)
            else:
                self._reach(game)
                codes[game - 1] = code = _CODES[outcome]
                times[game - 1] = micros or 1
            count += 1
            if code == _WON:
                wins += 1
                continue
            if code == _TIMEOUT or (fault and fault.kind in TIMEOUTS):
                times[game - 1] = game_time * 1e6
            if fault and fault.kind is not FaultKind.LATE:
                (self.faults if outcome in FAULTS else self.later_faults)[game] = fault
        self.games += count
        self.wins += wins

    def grade(self, games: Sequence[int], scores: Iterable[float]) -> None:
        """Give a score to each of these games, which it has and which are in order."""
        self._scores += _zeros(games[-1] - len(self._scores))
        for game, score in zip(games, scores, strict=True):
            self._scores[game - 1] = score

    def drop(self, games: range) -> None:
        part = _places(games)
        codes = self._codes
        codes[part] = bytes(len(codes[part]))
        self._scores[part] = _zeros(len(self._scores[part]))
        end = len(codes.rstrip(b"\0"))
        del codes[end:], self.times[end:], self._scores[end:]
        self.games = end - codes.count(_UNPLAYED)
        self.wins = codes.count(_WON)
        self.faults = {n: fault for n, fault in self.faults.items() if n not in games}
        self.later_faults = {n: fault for n, fault in self.later_faults.items() if n not in games}

    def only(self, blocks: Iterable[range]) -> "Scoresheet":
        """A copy that has these games alone, under the same numbers. The blocks are in order."""
        copy = Scoresheet()
        start = 1
        copy._codes = self._codes[:]
        copy.times = self.times[:]
        copy._scores = self._scores[:]
        copy.faults = self.faults
        copy.later_faults = self.later_faults
        copy.lacks_launches = self.lacks_launches
        for block in blocks:
            copy.drop(range(start, block.start))
            copy.launches += (
                launch
                for launch in self.launches
                if block.start - max(1, launch.games) < launch.first_game < block.stop
            )
            start = block.stop
        copy.drop(range(start, len(self._codes) + 1))
        return copy

    @property
    def win_rate(self) -> float:
        return self.wins / self.games if self.games else 0.0

    @property
    def highest_game(self) -> int:
        return len(self._codes)

    @property
    def last_played(self) -> int:
        """The last game that it has not forfeited, or 0."""
        return len(self._codes.rstrip(bytes([_UNPLAYED, _FORFEIT])))

    def highest_among(self, blocks: Sequence[range]) -> int:
        """0 if it has none of these games. The blocks are in order."""
        for block in reversed(blocks):
            if length := len(self._codes[_places(block)].rstrip(b"\0")):
                return block.start + length - 1
        return 0

    def outcome(self, game: int) -> Outcome | None:
        return _OUTCOMES[self._codes[game - 1]] if game <= len(self._codes) else None

    def count(self, outcome: Outcome, games: range | None = None) -> int:
        return self._codes[_places(games)].count(_CODES[outcome])

    def games_among(self, games: range) -> int:
        codes = self._codes[_places(games)]
        return len(codes) - codes.count(_UNPLAYED)

    def has_all(self, blocks: Iterable[range]) -> bool:
        return all(self.games_among(block) == len(block) for block in blocks)

    def played(self, games: range | None = None) -> int:
        """How many of these it has played, and not forfeited."""
        codes = self._codes[_places(games)]
        return len(codes) - codes.count(_UNPLAYED) - codes.count(_FORFEIT)

    def games_ending(self, *outcomes: Outcome) -> Iterator[int]:
        wanted = b"[%s]" % bytes(_CODES[outcome] for outcome in outcomes)
        return (found.end() for found in re.finditer(wanted, bytes(self._codes)))

    def first_missing(self, games: range) -> int:
        """`games.stop` if it has them all."""
        gap = self._codes.find(_UNPLAYED, games.start - 1, games.stop - 1) + 1
        return gap or min(max(len(self._codes) + 1, games.start), games.stop)

    def stretches(self, games: range, outcome: Outcome | None) -> list[range]:
        """The unbroken runs of these games that ended so, or with None that are missing."""
        codes = self._codes[_places(games)].ljust(len(games), b"\0")
        runs = re.finditer(b"%c+" % (_CODES[outcome] if outcome else _UNPLAYED), codes)
        return [games[run.start() : run.end()] for run in runs]

    def scores(self, games: range) -> "array[float]":
        """The score of each of these games, of a stage whose games are graded."""
        scores = self._scores[_places(games)]
        return scores + _zeros(min(games.stop, len(self._codes) + 1) - games.start - len(scores))

    def times_played(self) -> Iterator[float]:
        """The times of all the games that the bot has played, and not crashed in."""
        return compress(self.times, self._codes.translate(_IS_TIMED))

    def times_to_the_end(self) -> Iterator[float]:
        """The times of the games that did not end early: each was won, or ran out of time."""
        late = [game for game, fault in self.later_faults.items() if fault.kind in TIMEOUTS]
        games = [*self.games_ending(Outcome.WON, Outcome.TIMEOUT), *late]
        return (self.times[game - 1] for game in games)

    def against(self, b: "Scoresheet", games: range | None = None) -> bytes:
        """A byte for each game in order, which says who won it. This sheet is A's."""
        part = _places(games)
        return _added(self._codes[part].translate(_AS_A), b._codes[part].translate(_AS_B))

    def timed_with(self, other: "Scoresheet", games: range) -> bytes:
        """A byte for each game in order, which says whether the two times can be compared."""
        part = _places(games)
        return _added(*(sheet._codes[part].translate(_BY_LENGTH) for sheet in (self, other)))

    def joined_launches(self, stages: Sequence[PlannedStage]) -> list[range]:
        """The games of each launch that played more than one shard, in order."""
        spans = (
            range(launch.first_game, launch.first_game + launch.games)
            for launch in self.launches
            if launch.games > stage_of(stages, launch.first_game).settings.shard_games
        )
        return sorted(spans, key=lambda games: games.start)

    def _has_played(self, games: range) -> int:
        """A number with a byte for each of these games, which is 1 if the sheet has it."""
        return int.from_bytes(self._codes[_places(games)].translate(_IS_THERE), "little")

    def _reach(self, game: int) -> None:
        if (more := game - len(self._codes)) > 0:
            self._codes += bytes(more)
            self.times += array("f", [1]) * more


def games_in_common(sheets: Iterable[Scoresheet], stage: PlannedStage) -> PlannedStage:
    """The stage with only the games that all these sheets have."""
    sheets = list(sheets)
    ends = []
    for block in stage.blocks if sheets else ():
        shared = reduce(and_, (sheet._has_played(block) for sheet in sheets))
        marks = shared.to_bytes((shared.bit_length() + 7) // 8, "little")
        ends += [(block[run.start()], block[run.end() - 1]) for run in re.finditer(b"\1+", marks)]
    return replace(stage, ends=tuple(ends))


def _added(ours: bytearray, theirs: bytearray) -> bytes:
    """No byte may carry, so that this adds all the games at once."""
    total = int.from_bytes(ours, "little") + int.from_bytes(theirs, "little")
    return total.to_bytes(max(len(ours), len(theirs)), "little")


def _zeros(count: int) -> "array[float]":
    return array("f", [0]) * count


def _places(games: range | None) -> slice:
    return slice(None) if games is None else slice(games.start - 1, games.stop - 1)
