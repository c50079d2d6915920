"""A bot's outcomes, at a byte a game. Tables and verdicts are worked out from these."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import ceil

from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.model.stages import PlannedStage

_UNPLAYED = 0
_CODES = {outcome.value: code for code, outcome in enumerate(Outcome, 1)}
_WON, _FORFEIT = _CODES[Outcome.WON], _CODES[Outcome.FORFEIT]
_OUTCOMES = (None, *Outcome)

#: The bytes of `Scoresheet.against`. Any lower one is a game that one of the two has not played.
BOTH_LOST, ONLY_B, ONLY_A, BOTH_WON = range(8, 12)
_AS_A = bytes([0, *(6 if code == _WON else 4 for code in range(1, 256))])
_AS_B = bytes([0, *(5 if code == _WON else 4 for code in range(1, 256))])


class Scoresheet:
    def __init__(self) -> None:
        self.games = self.wins = 0
        self._codes = bytearray()
        self._think_us: defaultdict[int, Counter[int]] = defaultdict(Counter)  # By stage.

    def add(self, games: Iterable[tuple[int, str, int]], stage_id: int = 0) -> None:
        """Each is a new game's number, outcome and `think_us`."""
        codes, think_us = self._codes, self._think_us[stage_id]
        count = wins = 0
        for game, outcome, micros in games:
            code = _CODES[outcome]
            if game > len(codes):
                codes += bytes(game - len(codes))
            codes[game - 1] = code
            count, wins = count + 1, wins + (code == _WON)
            if code != _FORFEIT:
                # Ten leading bits are right to 0.2%, and keep the tally small however many games.
                dropped = micros.bit_length() - 10
                think_us[micros >> dropped << dropped if dropped > 0 else micros] += 1
        self.games, self.wins = self.games + count, self.wins + wins

    def only(self, stages: Iterable[PlannedStage]) -> "Scoresheet":
        """A copy that has the games of these stages alone, under the same numbers."""
        part = Scoresheet()
        part._codes = bytearray(len(self._codes))
        for stage in stages:
            part._think_us[stage.id] = self._think_us[stage.id].copy()
            for first, last in stage.ends:
                part._codes[first - 1 : last] = self._codes[first - 1 : last]
        part.games = len(part._codes) - part._codes.count(_UNPLAYED)
        part.wins = part._codes.count(_WON)
        return part

    @property
    def win_rate(self) -> float:
        return self.wins / self.games if self.games else 0.0

    @property
    def highest_game(self) -> int:
        return len(self._codes)

    def first_missing(self, games: range) -> int:
        """`games.stop` if it has them all."""
        gap = self._codes.find(_UNPLAYED, games.start - 1, games.stop - 1) + 1
        return gap or min(max(len(self._codes) + 1, games.start), games.stop)

    def outcome(self, game: int) -> Outcome | None:
        return _OUTCOMES[self._codes[game - 1]] if game <= len(self._codes) else None

    def count(self, outcome: Outcome) -> int:
        return self._codes.count(_CODES[outcome])

    def games_ending(self, *outcomes: Outcome) -> Iterator[int]:
        wanted = b"[%s]" % bytes(_CODES[outcome] for outcome in outcomes)
        return (found.end() for found in re.finditer(wanted, bytes(self._codes)))

    def think_ms(self, quantile: float) -> float | None:
        """For a game. None if it has forfeited them all."""
        tally = sum(self._think_us.values(), Counter[int]())
        if not (values := sorted(tally)):
            return None
        at_or_below = list(accumulate(tally[value] for value in values))
        return values[bisect_left(at_or_below, ceil(quantile * at_or_below[-1]))] / 1000

    def against(self, b: "Scoresheet", games: range | None = None) -> bytes:
        """A byte for each game in order, which says who won it. This sheet is A's."""
        part = slice(None) if games is None else slice(games.start - 1, games.stop - 1)
        ours, theirs = self._codes[part].translate(_AS_A), b._codes[part].translate(_AS_B)
        # No byte carries, so this adds all the games at once.
        total = int.from_bytes(ours, "little") + int.from_bytes(theirs, "little")
        return total.to_bytes(max(len(ours), len(theirs)), "little")
