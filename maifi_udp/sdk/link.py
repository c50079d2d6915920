"""What a client has learnt of its link: the round trip, and whether to send spare copies.

A request that waits to be repeated costs over two round trips, and spare copies cost it none. But
they add load, so they are sent only once the link has lost something, and only for as long as they
go on saving requests (RFC 8085, section 3.1).

Every copy is answered. So a copy was lost if its reply is still missing when the next request's has
come, and a reply that was only slow is not taken for a loss.
"""

_SPARES = 2
#: Spares stop once so many requests in a row have not been saved by one.
_REQUESTS_WITH_SPARES = 128

# The wait before a retransmission follows the round trip (RFC 8085, section 3.1.3).
_FIRST_WAIT = 0.2
_SHORTEST_WAIT = 0.01
LONGEST_WAIT = 1.0
# In round trips. Spares are spaced a little, since losses come in bursts.
_WAIT, _WAIT_AFTER_SPARES, _SPACING = 2.0, 1.6, 0.1
_SHORTEST_SPACING = 0.0005


class Link:
    def __init__(self) -> None:
        #: For the next request: its spare copies, their spacing, and the wait for its reply.
        self.spares = 0
        self.spacing = _SPACING * _FIRST_WAIT
        self.wait = _FIRST_WAIT
        #: In seconds, or 0 until it is known.
        self.round_trip = 0.0
        self._requests_with_spares = 0
        # The account of the last request that was answered.
        self._replies_missing = 0
        self._took = 0.0
        self._was_repeated = self._spares_would_pay = False

    def note_reply(self, sends: int, took: float) -> None:
        """The first reply to a request. It `took` so long from the first send."""
        spares = self.spares
        self.close_the_account()
        self._replies_missing = sends - 1
        self._took = took
        self._was_repeated = sends > 1 + spares
        if sends == 1:
            self._learn(took)
        elif spares:
            was_first_lost = took > self.round_trip + self.spacing / 2
            self._spares_would_pay = was_first_lost and not self._was_repeated
        else:
            self._spares_would_pay = True

    def note_another_reply(self) -> None:
        """To the same request. It can be timed only if no copy was lost (RFC 6298, section 3)."""
        self._replies_missing -= 1
        if self._replies_missing == 0:
            if self._was_repeated:
                self.round_trip = 0.0  # The link has become that slow.
            self._learn(self._took)

    def close_the_account(self) -> None:
        """A later request has been answered."""
        if self._replies_missing > 0 and self._spares_would_pay:
            self._requests_with_spares = _REQUESTS_WITH_SPARES
        elif self._requests_with_spares:
            self._requests_with_spares -= 1
        self._replies_missing = 0
        self.spares = _SPARES if self._requests_with_spares else 0
        self._set_the_waits()

    def _learn(self, sample: float) -> None:
        known = self.round_trip or sample
        self.round_trip = max(known + (sample - known) / 8, 1e-9)
        self._set_the_waits()

    def _set_the_waits(self) -> None:
        if self.round_trip:
            wait = self.round_trip * (_WAIT_AFTER_SPARES if self.spares else _WAIT)
            self.wait = min(max(wait, _SHORTEST_WAIT), LONGEST_WAIT)
            self.spacing = min(max(_SPACING * self.round_trip, _SHORTEST_SPACING), self.wait / 4)
