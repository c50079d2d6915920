"""A bot's outcomes, at a byte a game. Tables and verdicts are worked out from these."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import ceil

from maifi_udp.tournament.storage.records import Outcome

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
        self._think_us: Counter[int] = Counter()

    def add(self, games: Iterable[tuple[int, str, int]]) -> None:
        """Each is a new game's number, outcome and `think_us`."""
        codes, think_us = self._codes, self._think_us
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

    def copy(self) -> "Scoresheet":
        twin = Scoresheet()
        twin.games, twin.wins = self.games, self.wins
        twin._codes, twin._think_us = self._codes.copy(), self._think_us.copy()
        return twin

    @property
    def win_rate(self) -> float:
        return self.wins / self.games if self.games else 0.0

    @property
    def highest_game(self) -> int:
        return len(self._codes)

    @property
    def unbroken(self) -> int:
        """How many games it has from the first, with none missing."""
        gap = self._codes.find(_UNPLAYED)
        return len(self._codes) if gap < 0 else gap

    def outcome(self, game: int) -> Outcome | None:
        return _OUTCOMES[self._codes[game - 1]] if game <= len(self._codes) else None

    def count(self, outcome: Outcome) -> int:
        return self._codes.count(_CODES[outcome])

    def games_ending(self, *outcomes: Outcome, before: int | None = None) -> Iterator[int]:
        wanted = b"[%s]" % bytes(_CODES[outcome] for outcome in outcomes)
        codes = self._codes[: None if before is None else before - 1]
        return (found.end() for found in re.finditer(wanted, codes))

    def think_ms(self, quantile: float) -> float | None:
        """For a game. None if it has forfeited them all."""
        if not (values := sorted(self._think_us)):
            return None
        at_or_below = list(accumulate(self._think_us[value] for value in values))
        return values[bisect_left(at_or_below, ceil(quantile * at_or_below[-1]))] / 1000

    def against(self, b: "Scoresheet", games: range | None = None) -> bytes:
        """A byte for each game in order, which says who won it. This sheet is A's."""
        part = slice(None) if games is None else slice(games.start - 1, games.stop - 1)
        ours, theirs = self._codes[part].translate(_AS_A), b._codes[part].translate(_AS_B)
        # No byte carries, so this adds all the games at once.
        total = int.from_bytes(ours, "little") + int.from_bytes(theirs, "little")
        return total.to_bytes(max(len(ours), len(theirs)), "little")
