"""The server's sessions, with their expiry, eviction and quotas, at constant cost per request.

Each session waits in one of three queues, oldest first, by how long it may idle and whether it may
be evicted. So whatever expires next is always at the head of a queue. Eviction takes from the
client that holds the most, and if nobody holds much, the oldest.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from heapq import merge
from operator import attrgetter

from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.service.dealer import Dealer
from maifi_udp.service.holdings import FEW_CELLS, Holder, Holdings
from maifi_udp.service.session import Session

#: Ports get reused, so an address with no game under way is soon forgotten.
ADDRESS_IDLE_TIMEOUT = 60.0
MAX_SESSIONS_PER_SOURCE = 256

_by_last_request = attrgetter("seen")


@dataclass(frozen=True, kw_only=True)
class Limits:
    idle_timeout: float = 1800.0
    max_sessions: int = 100_000
    max_cells: int = 64_000_000


class Queue:
    """Sessions in the order of their last request.

    They hold the links themselves. In a large table, moving an entry of an `OrderedDict` touches
    more memory that is not in the CPU's cache, which shows in the round trip.
    """

    __slots__ = ("cells", "length", "newest", "oldest", "timeout")

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.length = 0
        self.cells = 0
        self.oldest: HeldSession | None = None
        self.newest: HeldSession | None = None

    def __reversed__(self) -> Iterator["HeldSession"]:
        session = self.newest
        while session is not None:
            yield session
            session = session.older

    def append(self, session: "HeldSession") -> None:
        session.queue, session.older, session.newer = self, self.newest, None
        if self.newest is None:
            self.oldest = session
        else:
            self.newest.newer = session
        self.newest = session
        self.length += 1
        self.cells += session.cells

    def remove(self, session: "HeldSession") -> None:
        older, newer = session.older, session.newer
        if older is None:
            self.oldest = newer
        else:
            older.newer = newer
        if newer is None:
            self.newest = older
        else:
            newer.older = older
        self.length -= 1
        self.cells -= session.cells


class HeldSession(Session):
    """A session with its place in the table. A `str` key is a name, and so a secret."""

    __slots__ = (
        "cells",
        "holder",
        "key",
        "label",
        "last_result",
        "lost",
        "newer",
        "older",
        "opener",
        "queue",
        "resting_queue",
        "seen",
        "untrusted_source",
        "won",
    )

    def __init__(
        self,
        dealer: Dealer["HeldSession"],
        key: Hashable,
        opener: Hashable,
        untrusted_source: str | None,
        resting_queue: Queue,
        now: float,
    ) -> None:
        super().__init__(dealer)
        self.key = key
        #: The address that it was opened from.
        self.opener = opener
        #: Among whose holdings it counts, while it may be evicted.
        self.holder: Holder | None = None
        #: Its finished games, and the state that the last ended in.
        self.won = self.lost = 0
        self.last_result: str | None = None
        #: Whose quota it counts against; None if it came from a trusted address.
        self.untrusted_source = untrusted_source
        #: A public number, for logs and viewers. 0 until the table holds the session.
        self.label = 0
        self.seen = now
        self.cells = 0
        self.queue = self.resting_queue = resting_queue
        self.older: HeldSession | None = None
        self.newer: HeldSession | None = None


class SessionTable:
    def __init__(self, limits: Limits) -> None:
        self._max_sessions, self._max_cells = limits.max_sessions, limits.max_cells
        self.by_key: dict[Hashable, HeldSession] = {}
        self.by_label: dict[int, HeldSession] = {}
        self.under_way = Queue(limits.idle_timeout)
        self._resting_names = Queue(limits.idle_timeout)
        self._resting_addresses = Queue(min(limits.idle_timeout, ADDRESS_IDLE_TIMEOUT))
        self._queues = (self.under_way, self._resting_names, self._resting_addresses)
        self._by_source: dict[str, list[HeldSession]] = {}
        self._holdings: Holdings[HeldSession] = Holdings()
        self.labels_given = 0
        #: If it is a list, each session that is dropped is added to it.
        self.dropped: list[HeldSession] | None = None

    def __len__(self) -> int:
        return len(self.by_key)

    @property
    def cells(self) -> int:
        return self.under_way.cells + self._resting_names.cells + self._resting_addresses.cells

    def find(self, key: Hashable, now: float) -> HeldSession | None:
        session = self.by_key.get(key)
        if session is not None and now - session.seen >= session.queue.timeout:
            self.drop(session)
            return None
        return session

    def draft(
        self,
        dealer: Dealer[HeldSession],
        key: Hashable,
        opener: Hashable,
        untrusted_source: str | None,
        now: float,
    ) -> HeldSession:
        """A new session, which the table does not keep until `hold` is called."""
        resting = self._resting_names if isinstance(key, str) else self._resting_addresses
        return HeldSession(dealer, key, opener, untrusted_source, resting, now)

    def hold(self, session: HeldSession, cells: int, now: float) -> None:
        """Keep a session, with a board of this many cells; or refuse, and evict nothing."""
        is_new = not session.label
        displaced = self._displaced_by_quota(session) if is_new else None
        self._make_room(session, cells, now)
        if displaced is not None and displaced.key in self.by_key:
            self.drop(displaced)
        if is_new:
            self.labels_given += 1
            session.label, session.cells = self.labels_given, cells
            self.put(session)
        elif cells != session.cells:
            self._count_out(session)
            session.queue.cells += cells - session.cells
            session.cells = cells
            self._count_in(session)

    def put(self, session: HeldSession) -> None:
        """Take in a session with its label and cells, as the newest, whatever the limits."""
        self.by_key[session.key] = self.by_label[session.label] = session
        self._queue_for(session).append(session)
        self._count_in(session)
        if session.untrusted_source is not None:
            self._by_source.setdefault(session.untrusted_source, []).append(session)

    def note_request(self, session: HeldSession, now: float) -> None:
        session.seen = now
        queue = self._queue_for(session)
        if queue.newest is not session:
            self._count_out(session)
            session.queue.remove(session)
            queue.append(session)
            self._count_in(session)

    def drop(self, session: HeldSession) -> None:
        del self.by_key[session.key], self.by_label[session.label]
        self._count_out(session)
        session.queue.remove(session)
        if self.dropped is not None:
            self.dropped.append(session)
        if session.untrusted_source is not None:
            self._by_source[session.untrusted_source].remove(session)
            if not self._by_source[session.untrusted_source]:
                del self._by_source[session.untrusted_source]

    def expire(self, now: float, most: int) -> int:
        """Drop up to `most` idle sessions, and count them."""
        dropped = 0
        for queue in self._queues:
            while (
                dropped < most
                and queue.oldest is not None
                and now - queue.oldest.seen >= queue.timeout
            ):
                self.drop(queue.oldest)
                dropped += 1
        return dropped

    def newest_first(self) -> Iterator[HeldSession]:
        """Lazy, so the first few cost the same in any table. Good until the next request."""
        return merge(*map(reversed, self._queues), key=_by_last_request, reverse=True)

    def _queue_for(self, session: HeldSession) -> Queue:
        board = session.board
        return self.under_way if board is not None and board.under_way else session.resting_queue

    def _count_in(self, session: HeldSession) -> None:
        if session.queue is self.under_way:
            return
        # The usual bot, which has just its address's session, is spared the bookkeeping.
        is_alone = session.queue is self._resting_addresses and session.untrusted_source is None
        if not is_alone or session.cells >= FEW_CELLS:
            size = int(session.cells).bit_length()
            session.holder = session.untrusted_source or session.opener, size
            self._holdings.add(session.holder, session)

    def _count_out(self, session: HeldSession) -> None:
        if session.holder is not None:
            self._holdings.remove(session.holder, session)
            session.holder = None

    def _displaced_by_quota(self, newcomer: HeldSession) -> HeldSession | None:
        """A source at its quota gives up its own oldest finished game, or is refused."""
        held = self._by_source.get(newcomer.untrusted_source or "", ())
        if len(held) < MAX_SESSIONS_PER_SOURCE:
            return None
        if finished := [session for session in held if session.board and session.board.finished]:
            return min(finished, key=_by_last_request)
        raise Refusal(
            Code.SERVER_FULL,
            f"your address holds {MAX_SESSIONS_PER_SOURCE} sessions, the most allowed; "
            "reuse one, finish its game, or wait for some to expire",
        )

    def _make_room(self, session: HeldSession, cells: int, now: float) -> None:
        if cells > self._max_cells:
            detail = f"the server holds at most {self._max_cells} cells; ask for a smaller board"
            raise Refusal(Code.SERVER_FULL, detail)
        most_sessions = self._max_sessions - (not session.label)
        most_cells = self._max_cells - cells + session.cells
        if len(self) <= most_sessions and self.cells <= most_cells:
            return

        # First see whether the games that must stay leave enough room.
        own_resting_cells = 0 if session.queue is self.under_way else session.cells
        while (
            self.under_way.length > most_sessions
            or self.under_way.cells + own_resting_cells > most_cells
        ):
            if not self.expire(now, 1):
                detail = "the server is full of games under way; try later, or a smaller board"
                raise Refusal(Code.SERVER_FULL, detail)
        while len(self) > most_sessions or self.cells > most_cells:
            self.drop(self._next_to_evict(session, by_cells=self.cells > most_cells))

    def _next_to_evict(self, spared: HeldSession, *, by_cells: bool) -> HeldSession:
        for hoarded in self._holdings.hoarded(by_cells=by_cells):
            if hoarded is not spared:
                return hoarded
        named = _oldest_but(spared, self._resting_names)
        unnamed = _oldest_but(spared, self._resting_addresses)
        return min(filter(None, (named, unnamed)), key=_by_last_request)


def _oldest_but(spared: HeldSession, queue: Queue) -> HeldSession | None:
    return spared.newer if queue.oldest is spared else queue.oldest
