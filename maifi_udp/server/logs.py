"""The server's log: to standard error, at a rate that no peer can raise."""

import logging
from collections.abc import Callable
from time import perf_counter


class RateLimit(logging.Filter):
    """A token bucket for one level. The next line that passes says how many were left out."""

    def __init__(
        self, level: int, burst: int, per_second: float, clock: Callable[[], float] = perf_counter
    ) -> None:
        super().__init__()
        self._level = level
        self._burst = burst
        self._per_second = per_second
        self._clock = clock
        self._tokens = float(burst)
        self._filled_at = clock()
        self._left_out = 0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != self._level:
            return True
        now = self._clock()
        self._tokens = min(self._burst, self._tokens + (now - self._filled_at) * self._per_second)
        self._filled_at = now
        if self._tokens < 1:
            self._left_out += 1
            return False
        self._tokens -= 1
        if self._left_out:
            record.msg = f"{record.msg} ({self._left_out} earlier lines left out)"
            self._left_out = 0
        return True


def log_to_stderr(*, verbose: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    handler.addFilter(RateLimit(logging.INFO, burst=2000, per_second=100))
    handler.addFilter(RateLimit(logging.WARNING, burst=50, per_second=0.1))
    handler.addFilter(RateLimit(logging.ERROR, burst=10, per_second=0.1))
    logging.getLogger().addHandler(handler)
    logging.getLogger("maifi_udp").setLevel(logging.INFO if verbose else logging.WARNING)
