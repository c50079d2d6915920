"""The rules for when a round begins, and who is dealt first. They are handed the time."""

from collections.abc import Collection, Iterable, Sequence
from math import inf

#: Between rounds, an entrant that is expected gets this long to ask for its board.
GRACE_SECONDS = 5.0
#: The organiser's word to start lapses, so that a stray key cannot start the first to arrive alone.
_SECONDS_THAT_A_START_HOLDS = 3.0


class Lobby:
    def __init__(self, expected: Iterable[str], pause: float) -> None:
        """At first it waits for the `expected` for as long as that takes."""
        self.ready: set[str] = set()
        self._expected = set(expected)
        self._pause = pause
        self._is_first = True
        self._not_before = -inf
        self._wait_until = inf
        self._start_until = -inf

    @property
    def awaited(self) -> set[str]:
        return self._expected - self.ready

    def arrive(self, name: str, now: float) -> None:
        """The entrant has asked for a board."""
        if not (self.ready or self._is_first):
            # After an outage, the first one back must not play alone.
            self._wait_until = now + GRACE_SECONDS
        self.ready.add(name)
        self._expected.add(name)

    def expect(self, name: str) -> None:
        self._expected.add(name)

    def give_up_on(self, name: str) -> None:
        self.ready.discard(name)
        self._expected.discard(name)

    def start_anyway(self, now: float) -> None:
        self._start_until = now + _SECONDS_THAT_A_START_HOLDS

    def seconds_to_wait(self, now: float) -> float:
        """Until the next round may be dealt, if nobody comes or goes. It is 0 once it may."""
        if not self.ready:
            return inf
        waits_for_some = self.awaited and now > self._start_until
        return max(0.0, self._not_before - now, self._wait_until - now if waits_for_some else 0.0)

    def begin_round(self) -> set[str]:
        """Returns who plays it. Any other has missed it, and is not expected until it speaks."""
        players = self.ready
        self.ready = set()
        self._expected = set(players)
        self._is_first = False
        self._start_until = -inf
        return players

    def end_round(self, now: float, silent: Collection[str]) -> None:
        """The `silent` ran out of time without a word. If all did, the fault may well be ours."""
        if self._expected - set(silent):
            self._expected -= set(silent)
        self._not_before = now + self._pause
        self._wait_until = now + GRACE_SECONDS


def order_of_dealing(names: Sequence[str], game: int) -> list[str]:
    """The names, rotated by the round, since whoever is sent a board first wakes first."""
    first = (game - 1) % len(names)
    return [*names[first:], *names[:first]]
