"""A bot's clock: wall time, less the time in which the bot could not run.

Three things are excused: the bot's waits for a core, the seat's waits while it had something to
answer, and pauses of the seat, which show as a late tick. Sleeping is not excused. Nor is more
excused than the time in which the bot had no core at all, so threads that crowd each other out
gain nothing.
"""

from collections.abc import Callable
from time import monotonic

from maifi_udp.system.usage import Reading

#: How often the clock's owner must call `tick`.
TICK_SECONDS = 0.05
_LATE_SECONDS = 0.05
# A reading takes about 0.1 ms, so a quick bot's requests share one.
_SECONDS_BETWEEN_READINGS = 0.01


class BotClock:
    def __init__(
        self,
        read: Callable[[float], Reading] = lambda now: Reading(),
        wall: Callable[[], float] = monotonic,
    ) -> None:
        self._read = read
        self._wall = wall
        self._excused = 0.0
        # Time is settled in stretches that end at a request, when the sender cannot be waiting.
        self._settled_at = self._read_at = self._latest = wall()
        self._ran = self._held_up = 0.0
        self._seat_was_needed = False

    def at_request(self) -> float:
        """The time of a request that has just arrived. It never goes back."""
        now = self._wall()
        self._seat_was_needed = True
        if now - self._settled_at >= _SECONDS_BETWEEN_READINGS:
            self._take_reading(now)
            self._excused += self._excusable(now)
            self._settled_at, self._ran, self._held_up = now, 0.0, 0.0
        if now - self._excused > self._latest:
            self._latest = now - self._excused
        return self._latest

    @property
    def latest(self) -> float:
        """The time of the last request."""
        return self._latest

    def tick(self) -> float:
        """The time that has certainly passed, by which a silent bot may be judged."""
        now = self._wall()
        doubt = self._take_reading(now).may_be_waiting
        return max(self._latest, now - self._excused - self._excusable(now, doubt))

    def note_output(self) -> None:
        """A bot that prints may be blocked until the seat has read it."""
        self._seat_was_needed = True

    def excuse(self, seconds: float) -> None:
        """The seat itself kept the bot waiting."""
        self._held_up += seconds

    def _take_reading(self, now: float) -> Reading:
        reading, gap = self._read(now), now - self._read_at
        self._ran += reading.ran
        if gap - reading.seat_waited > TICK_SECONDS + _LATE_SECONDS:
            self._held_up += gap
        else:
            waited = min(reading.waited, max(gap, reading.longest_wait))
            extra_cores = max(0.0, reading.ran - gap)
            self._held_up += max(0.0, waited - extra_cores)
            self._held_up += reading.seat_waited if self._seat_was_needed else 0.0
        self._seat_was_needed = False
        self._read_at = self._wall()
        return reading

    def _excusable(self, now: float, doubt: float = 0.0) -> float:
        without_a_core = now - self._settled_at - self._ran
        return max(0.0, min(self._held_up + doubt, without_a_core))
