"""Who holds the most of what may be evicted, at constant cost for each change.

A holding is one client's sessions with boards of about one size, oldest first. Holdings are ranked
by the number of bits in their totals, which is near enough to tell a hoarder from its victims.
"""

from collections.abc import Hashable, Iterator
from typing import Generic, TypeAlias, TypeVar

SessionT = TypeVar("SessionT")

#: A client, and the number of bits in its boards' counts of cells.
Holder: TypeAlias = tuple[Hashable, int]

#: Nobody hoards with less than about this many cells, or with a single session.
FEW_CELLS = 4096


class Holdings(Generic[SessionT]):
    def __init__(self) -> None:
        # Each innermost dict is an ordered set.
        self._sessions: dict[Holder, dict[SessionT, None]] = {}
        self._by_count: dict[int, dict[Holder, None]] = {}
        self._by_cells: dict[int, dict[Holder, None]] = {}

    def add(self, holder: Holder, session: SessionT) -> None:
        own = self._sessions.setdefault(holder, {})
        own[session] = None
        self._rank(holder, len(own) - 1, len(own))

    def remove(self, holder: Holder, session: SessionT) -> None:
        own = self._sessions[holder]
        del own[session]
        self._rank(holder, len(own) + 1, len(own))
        if not own:
            del self._sessions[holder]

    def hoarded(self, *, by_cells: bool) -> Iterator[SessionT]:
        """Sessions in the order in which to evict them. Good until the next change."""
        ranking = self._by_cells if by_cells else self._by_count
        for rank in sorted(ranking, reverse=True):
            for holder in ranking[rank]:
                yield from self._sessions[holder]

    def _rank(self, holder: Holder, before: int, now: int) -> None:
        old, new, size = before.bit_length(), now.bit_length(), holder[1]
        if old != new:
            _move(self._by_count, holder, old, new, lowest=2)
            _move(
                self._by_cells,
                holder,
                old and old + size,
                new and new + size,
                FEW_CELLS.bit_length() + 1,
            )


def _move(
    ranking: dict[int, dict[Holder, None]], holder: Holder, old: int, new: int, lowest: int
) -> None:
    if old >= lowest:
        del ranking[old][holder]
    if new >= lowest:
        ranking.setdefault(new, {})[holder] = None
