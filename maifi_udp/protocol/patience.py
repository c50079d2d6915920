"""Decides when to poll a socket in place of sleeping on it.

Waking a sleeping process is much of a round trip. But a peer that is slow, or that needs this very
core, makes polls come up empty. So each empty poll doubles the number of sleeps before the next.
"""

DEFAULT_POLL_SECONDS = 200e-6
_MOST_SLEEPS_BETWEEN_POLLS = 256


class Patience:
    __slots__ = ("_back_off", "_poll_seconds", "_sleeps_left", "seconds")

    def __init__(self, poll_seconds: float) -> None:
        #: How long to poll now.
        self.seconds = self._poll_seconds = poll_seconds
        self._sleeps_left = self._back_off = 0

    def polling_paid(self) -> None:
        self._back_off //= 2

    def about_to_sleep(self) -> None:
        if self._sleeps_left:
            self._sleeps_left -= 1
        else:
            self._sleeps_left = self._back_off
            self._back_off = min(2 * self._back_off + 1, _MOST_SLEEPS_BETWEEN_POLLS)
        self.seconds = 0.0 if self._sleeps_left else self._poll_seconds
