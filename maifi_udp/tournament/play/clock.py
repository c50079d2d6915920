"""A bot's clock: the time of its own turns, less its waits for a core.

A turn runs from the seat's send to the kernel's stamp on the next request. Only a request that
opens a cell or is dealt a board ends one, so that nobody can think for free behind idle requests.

A bot also waits for a core when it is not its turn, and Linux does not say when each wait was. So
the turns are settled in stretches, with the bot's CPU time as a floor that load hardly moves:

    time = min(turns, max(cpu, turns - waited))

Sleeping counts, and threads that crowd each other out gain nothing. A bot that shares its seat's
core could hold the seat up and work meanwhile, so there its CPU time counts even beyond its turns.

In a match nothing is given back, since an entrant can inflate whatever it can influence. There a
floor on each turn's cost can make near and far entrants equal.
"""

from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import Protocol

from maifi_udp.system.scheduler import Reading

#: How often the clock's owner must call `tick`.
TICK_SECONDS = 0.05
_LATE_SECONDS = 0.05
#: Few waits are shorter, so a stretch of this length puts each with the move that it fell in.
STRETCH_SECONDS = 1e-3
# A send that takes longer was interrupted, perhaps before the reply had left.
_LONGEST_SEND_SECONDS = 50e-6


class Stamps(Protocol):
    """When the request in hand arrived, and when the last reply's send began and ended."""

    @property
    def arrived_at(self) -> float: ...
    @property
    def sending_at(self) -> float: ...
    @property
    def sent_at(self) -> float: ...


class BotClock:
    def __init__(
        self,
        read: Callable[[], Reading] = Reading,
        wall: Callable[[], float] = perf_counter,
        *,
        stretch: float = STRETCH_SECONDS,
        shares_a_core: bool = False,
        min_turn: float = 0.0,
        gives_time_back: bool = True,
    ) -> None:
        #: The bot's time, as of its last request. Settling may move it a little, either way.
        self.now = 0.0
        #: The sum of those moves.
        self.corrections = 0.0
        #: All the CPU time that it has been seen to use.
        self.cpu_seconds = 0.0
        #: With none, a turn runs from one request's handling to the next one's.
        self.stamps: Stamps | None = None
        #: Whether the request in hand has ended a turn.
        self.turn_is_over = False
        #: Before `min_turn` is applied.
        self.quickest_turn = inf
        self._min_turn = min_turn
        self._turn_began = 0.0
        self._gives_time_back = gives_time_back
        self._read = read
        self._wall = wall
        self._stretch = stretch
        self._shares_a_core = shares_a_core
        # On the wall clock.
        self._counted_to = self._picked_up_at = self._settled_at = wall()
        self._read_at = self._running_at = self._settled_at
        # These are of the stretch so far.
        self._turns = self._ran = self._waited = self._paused = 0.0
        self._is_partial = self._seat_was_needed = False
        self._is_settled = True

    def at_request(self) -> float:
        """Count the turn up to a request that the seat has just picked up. Returns wall time."""
        picked_up_at = self._wall()
        if self.stamps is None:
            arrived_at = picked_up_at
            self._seat_was_needed = True
        else:
            arrived_at = self.stamps.arrived_at
            self._leave_out_the_seats_part(arrived_at)
        if arrived_at > self._counted_to:
            self._turns += arrived_at - self._counted_to
            self.now += arrived_at - self._counted_to
            self._counted_to = arrived_at
        self._picked_up_at = picked_up_at
        self.turn_is_over = False
        self._is_settled = False
        if picked_up_at - self._settled_at >= self._stretch:
            self.settle()
        return picked_up_at

    def begin_a_game(self) -> float:
        """The request in hand is dealt a board. Returns the time."""
        self.settle()
        self.turn_is_over = True
        self._turn_began = self.now
        self.leave_out_handling()
        return self.now

    def end_the_turn(self) -> None:
        """The request in hand has opened a cell."""
        if not self.turn_is_over:
            self.turn_is_over = True
            self.quickest_turn = min(self.quickest_turn, max(0.0, self.now - self._turn_began))
            if self._min_turn:
                self.now = max(self.now, self._turn_began + self._min_turn)
            self._turn_began = self.now

    def settle(self) -> float:
        """Make `now` exact, and return it. Call it only while a request is in hand."""
        if not self._is_settled:
            self._take_reading()
            correction = self._charge(self._turns, 0.0) - self._turns
            self.now += correction
            self.corrections += correction
            self._turns = self._ran = self._waited = self._paused = 0.0
            self._settled_at = self._read_at
            self._is_partial = False
            self._is_settled = True
        return self.now

    def has_reached(self, deadline: float) -> bool:
        """Whether the deadline had passed at the request in hand.

        It settles only if it may have.
        """
        at_most = self.now
        if self._shares_a_core and not self._is_settled:
            at_most += max(0.0, self._picked_up_at - self._settled_at - self._turns)
        return at_most >= deadline and self.settle() >= deadline

    def tick(self, *, wants_a_core: bool = False) -> float:
        """The time that has certainly passed, by which a silent bot may be judged."""
        doubt = self._take_reading()  # A request may be waiting with the seat.
        if wants_a_core:
            doubt += self._read_at - self._running_at
        began = self._counted_to
        if self.turn_is_over and self.stamps is not None and not self._gives_time_back:
            began = max(began, self.stamps.sending_at)
        turns = self._turns + self._read_at - began
        return self.now - self._turns + min(turns, self._charge(turns, doubt))

    def note_output(self) -> None:
        """A bot that prints may be blocked until the seat has read it."""
        self._seat_was_needed = True

    def excuse(self, seconds: float) -> None:
        """The seat itself kept the bot waiting."""
        self._paused += seconds

    def leave_out_handling(self) -> None:
        """The seat has worked hard on the request in hand. With stamps that never counts anyway."""
        if self.stamps is None:
            self._counted_to = self._wall()

    def _leave_out_the_seats_part(self, arrived_at: float) -> None:
        """Take the seat's work on the last request off the bot's time."""
        assert self.stamps is not None
        sending_at = self.stamps.sending_at
        sent_at = self.stamps.sent_at
        if sending_at < self._picked_up_at:  # That request got no reply.
            return
        if self.turn_is_over:
            self._counted_to = sending_at
        elif arrived_at > sending_at:
            self._waited += self._picked_up_at - self._counted_to
        if sent_at - sending_at > _LONGEST_SEND_SECONDS and arrived_at > sending_at:
            self._waited += min(sent_at, arrived_at) - sending_at

    def _take_reading(self) -> float:
        """Returns how long the seat has waited for a core since the last."""
        ran, waited, longest_wait, seat_waited, is_partial = self._read()
        now = self._wall()
        gap = now - self._read_at
        if ran:
            self._running_at = self._read_at
        if gap - seat_waited > TICK_SECONDS + _LATE_SECONDS:  # The whole run was stopped.
            self._paused += gap
        else:
            waited = min(waited, max(gap, longest_wait))
            self._waited += max(0.0, waited - max(0.0, ran - gap))  # Less any extra cores.
            self._waited += seat_waited if self._seat_was_needed else 0.0
        self._ran += ran
        self.cpu_seconds += ran
        self._is_partial = self._is_partial or is_partial
        self._seat_was_needed = False
        self._read_at = now
        return seat_waited

    def _charge(self, turns: float, doubt: float) -> float:
        if not self._gives_time_back:
            return turns
        floor = self._ran if self._shares_a_core else min(self._ran, turns)
        # With no true floor, waits could hide a child's work.
        excused = self._paused + doubt + (0.0 if self._is_partial else self._waited)
        return max(floor, turns - excused)
