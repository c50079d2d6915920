"""A datagram transport that drains its socket, and polls briefly before it sleeps.

Waking a sleeping process is much of a round trip, and asyncio's own transport reads one datagram
for each pass of the loop. This one keeps five promises:

- It returns to the loop every millisecond while the loop has other work, so HTTP stays prompt.
  While the loop has none it returns less often, since each return delays a request.
- It polls only while polling pays.
- Idle, it costs nothing.
- Once it falls behind, it serves clients in turn and not in the order of arrival.
- It never queues a reply: one that the socket will not take is dropped, as the network might have.

It needs a selector loop, which Windows does not use by default.
"""

import asyncio
import select
import socket
from math import inf
from time import perf_counter
from typing import Any

from maifi_udp.core import twin
from maifi_udp.protocol.patience import DEFAULT_POLL_SECONDS, Patience
from maifi_udp.transport.ancillary import enable_pktinfo, enable_stamps
from maifi_udp.transport.fairness import FairQueue
from maifi_udp.transport.pump import Pump

_SHORTEST_TURN_SECONDS, _LONGEST_TURN_SECONDS = 1e-3, 5e-3
# A pass of the loop that takes this many times as long as the quickest one has found work to do.
_BUSY_PASS = 5
_MOST_TURNS_TO_DRAIN = 100
# It has fallen behind if the socket has not been empty for this long.
_BEHIND_SECONDS = 500e-6
# While it is behind, it empties the socket this often, so that a newcomer is seen and not dropped.
_SECONDS_BETWEEN_INTAKES = 100e-6
_MOST_IN_AN_INTAKE = 2048
# A crowd of quick, patient clients is always a backlog, and the pump serves it faster. So after
# finding only such a crowd, it looks again this much later, or after a slow request.
_CALM_SECONDS = 8e-3


class PollingTransport(asyncio.DatagramTransport):
    def __init__(
        self,
        sock: socket.socket,
        protocol: asyncio.DatagramProtocol,
        *,
        poll_seconds: float = DEFAULT_POLL_SECONDS,
        fair: FairQueue | None = None,
        stamped: bool = False,
    ) -> None:
        """Take over a bound socket, and start to read it on the running loop.

        A socket that has a single client needs no `fair` queue. If it is `stamped`, its `pump`
        tells when datagrams come and go.
        """
        super().__init__({"sockname": sock.getsockname()})
        sock.setblocking(False)
        self._sock = sock
        if stamped:
            enable_stamps(sock)
        self.pump = twin(Pump)(
            sock, protocol.datagram_received, pktinfo=enable_pktinfo(sock), stamped=stamped
        )
        # The pump's own method, since a method here would add a call to every reply.
        self.sendto: Any = self.pump.sendto
        self._protocol = protocol
        self._fair = fair
        self._calm_until = 0.0
        self._patience = Patience(poll_seconds)
        self._turn_seconds = _SHORTEST_TURN_SECONDS
        self._quickest_pass = inf
        self._next_turn: asyncio.Handle | None = None
        self._loop = asyncio.get_running_loop()
        protocol.connection_made(self)
        self._is_watched = False
        self._watch(True)

    def is_closing(self) -> bool:
        return self._sock.fileno() < 0

    def poll_for(self, seconds: float) -> None:
        """From now on, in place of `poll_seconds`."""
        self._patience = Patience(seconds)

    async def drain(self) -> None:
        """Wait until what has arrived so far has been served."""
        for _ in range(_MOST_TURNS_TO_DRAIN):
            if not self.pump.has_backlog and not select.select([self._sock], [], [], 0)[0]:
                return
            await asyncio.sleep(0)

    def stop_reading(self) -> None:
        """Fall silent, but keep the port. Not to be called from within `datagram_received`."""
        if self._next_turn is not None:
            self._next_turn.cancel()
        self._watch(False)

    def close(self) -> None:
        """Not to be called from within `datagram_received`."""
        if self.is_closing():
            return
        self.stop_reading()
        self._sock.close()
        self._protocol.connection_lost(None)

    def _watch(self, wanted: bool) -> None:
        """The kernel takes longer to deliver to a socket that the loop is watching."""
        if wanted and not self._is_watched:
            self._loop.add_reader(self._sock, self._on_readable)
        elif self._is_watched and not wanted:
            self._loop.remove_reader(self._sock)
        self._is_watched = wanted

    def _on_readable(self) -> None:
        self._turn_seconds = _SHORTEST_TURN_SECONDS
        self._take_turn()

    def _go_on(self, left_at: float) -> None:
        away = perf_counter() - left_at
        self._quickest_pass = min(self._quickest_pass, away)
        if away > _BUSY_PASS * self._quickest_pass:
            self._turn_seconds = _SHORTEST_TURN_SECONDS
        else:
            self._turn_seconds = min(2 * self._turn_seconds, _LONGEST_TURN_SECONDS)
        self._take_turn()

    def _take_turn(self) -> None:
        self._next_turn = None
        patience = self._patience
        try:
            served, is_empty = self.pump.run(self._turn_seconds, patience.seconds)
        except Exception:
            self._watch(False)
            self._next_turn = self._loop.call_soon(self._take_turn)  # The pump may hold more.
            raise
        self._watch(is_empty)
        if served > 1:
            patience.polling_paid()
        if not is_empty and self._fair is not None and self._is_behind():
            self._next_turn = self._loop.call_soon(self._take_fair_turn, self._fair, True)
        elif not is_empty:
            self._next_turn = self._loop.call_soon(self._go_on, perf_counter())
        elif served <= 1 or not patience.seconds:
            patience.about_to_sleep()

    def _is_behind(self) -> bool:
        if (behind := self.pump.behind_seconds) <= _BEHIND_SECONDS:
            return False
        return behind > self._turn_seconds + _BEHIND_SECONDS or perf_counter() >= self._calm_until

    def _take_fair_turn(self, fair: FairQueue, needs_intake: bool) -> None:
        """It takes no more in while every client is quick and patient, and so soon runs dry."""
        pump, now = self.pump, perf_counter()
        turn_ends, intake_at = now + _SHORTEST_TURN_SECONDS, now
        try:
            while now < turn_ends:
                if needs_intake and now >= intake_at:
                    fair.add(pump.take(_MOST_IN_AN_INTAKE))
                    now = perf_counter()
                    intake_at, needs_intake = now + _SECONDS_BETWEEN_INTAKES, fair.is_lopsided
                if not fair:
                    break
                started = now
                try:
                    pump.hand_on(*fair.take())
                finally:
                    now = perf_counter()
                    fair.charge(now - started)
                needs_intake |= now - started > _SECONDS_BETWEEN_INTAKES
        finally:
            if fair:
                self._next_turn = self._loop.call_soon(self._take_fair_turn, fair, needs_intake)
            else:
                self._calm_until = now if needs_intake else now + _CALM_SECONDS
                self._next_turn = self._loop.call_soon(self._take_turn)
