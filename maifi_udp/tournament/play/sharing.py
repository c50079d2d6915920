"""Puts a quick bot on its seat's core, since waking another core takes longer than its move.

A bot is left free while it thinks for longer, or has a second thread or process. One that polls for
its replies, as `Client` does, is left free for good: it needs no waking, and sharing would slow it.
"""

from time import perf_counter

from maifi_udp.system.scheduler import Meter, Tie

_QUICK_REQUESTS_A_SECOND = 20_000
_SECONDS_BETWEEN_EARLY_LOOKS = 0.003
_EARLY_LOOKS = 3
# A bot that waits for each reply is woken once for each request, and one that polls hardly ever.
_FEWEST_WAKINGS_FOR_A_REQUEST = 0.75


class CoreSharing:
    def __init__(self, meter: Meter, *, has_a_spare_core: bool) -> None:
        """With no core to spare, the system keeps the two together by itself."""
        self._meter = meter
        self._is_on = has_a_spare_core
        self._tie: Tie | None = None
        self._requests = self._wakings = 0
        self._looked_at = perf_counter()
        self._early_looks = _EARLY_LOOKS

    def seconds_to_wait(self, usual: float) -> float:
        """A quick bot's whole launch takes only a few ticks, so the first ones are short."""
        is_early = self._is_on and self._early_looks and not self._tie
        return _SECONDS_BETWEEN_EARLY_LOOKS if is_early else usual

    @property
    def is_shared(self) -> bool:
        """Polling would then only keep the bot from its core."""
        return self._tie is not None

    def review(self, requests: int) -> bool:
        """`requests` is how many the bot has made so far. Returns whether anything has changed."""
        if not self._is_on:
            return False
        was_shared = self.is_shared
        before, self._looked_at = self._looked_at, perf_counter()
        wakings = self._meter.wakings()
        new_requests, new_wakings = requests - self._requests, wakings - self._wakings
        self._requests, self._wakings = requests, wakings
        is_quick = new_requests > _QUICK_REQUESTS_A_SECOND * (self._looked_at - before)
        if requests and self._early_looks:
            self._early_looks -= 1
        if not (is_quick and len(self._meter.threads) == 1):
            self.close()
        elif self._tie is None and new_wakings < _FEWEST_WAKINGS_FOR_A_REQUEST * new_requests:
            self._is_on = False
        elif self._tie is None:
            self._tie = Tie(self._meter.threads[0])
        return self.is_shared != was_shared

    def close(self) -> None:
        if self._tie is not None:
            self._tie.undo(self._meter.threads)
            self._tie = None
