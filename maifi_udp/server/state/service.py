"""The game service, with every change stored before its reply is given.

That covers the boards and seeds, what is dealt next, the last ids and replies, and the cookie key,
but not the counts of `/metrics`. A stored game keeps its board under other flags, even past a new
limit.
"""

import gc
import logging
import secrets
from collections.abc import Callable, Hashable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec import Struct

from maifi_udp.game.board import State
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import MaifiRequest
from maifi_udp.server.state import records
from maifi_udp.server.state.file import StateFile, WriteError
from maifi_udp.service.server import Client, GameService, Settings
from maifi_udp.service.table import HeldSession
from maifi_udp.transport.cookies import KEY_BYTES

log = logging.getLogger(__name__)


class _ServerRecord(Struct, array_like=True):
    cookie_key: bytes
    identity: str
    labels_given: int
    shared_games: int


class DurableService(GameService):
    """A request is carried out in memory, and undone from the file if it cannot be stored."""

    def __init__(
        self,
        settings: Settings,
        untrusted_source: Callable[[str], str | None],
        path: Path,
        now: float,
    ) -> None:
        """Raises `StateError`."""
        super().__init__(settings, untrusted_source)
        self.cookie_key = secrets.token_bytes(KEY_BYTES)
        self._file = StateFile(path)
        try:
            sessions = self._load()
            self._file.start_writing(self._own_record())
        except BaseException:
            self._file.close()
            raise
        # The file's clock goes on from its last request, so time spent down counts for nothing.
        self._clock_offset = max((session.seen for session in sessions), default=0.0) - now
        for session in sorted(sessions, key=attrgetter("seen")):
            session.seen -= self._clock_offset
            self.table.put(session)
        #: Those that are still in the file. They leave it with the next write.
        self._dropped: list[HeldSession] = []
        self.table.dropped = self._dropped
        self._by_key = self.table.by_key

    def shut_down(self) -> None:
        with suppress(Refusal):
            self._store_drops(len(self._dropped))
        self._file.flush()
        self._file.close()

    def handle(self, request: MaifiRequest, client: Client, now: float) -> bytes:
        key: Hashable = request.session or client
        before, dropped = self._by_key.get(key), self._dropped
        board = None if before is None else before.board
        was_laid, dropped_earlier = board is not None and board.is_laid, len(dropped)
        reply = GameService.handle(self, request, client, now)

        session = self._by_key[key]
        play = records.play_record(session, self._clock_offset)
        try:
            if session is before and session.board is board and was_laid and not dropped:
                self._file.write_move(session.label, play)
            else:
                self._file.write(
                    own=None if session is before else self._own_record(),
                    drop=[each.label for each in dropped],
                    row=(session.label, records.deal_record(session), play),
                )
                dropped.clear()
        except WriteError as error:
            self._undo(session, dropped_earlier)
            raise self._refusal(error) from None
        return reply

    def close(self, name: str) -> None:
        dropped_earlier = len(self._dropped)
        super().close(name)
        self._store_drops(dropped_earlier)

    def expire(self, now: float, most: int) -> int:
        expired = super().expire(now, most)
        with suppress(Refusal):  # They stay dropped, and leave the file once it can be written.
            self._store_drops(len(self._dropped))
        return expired

    def _load(self) -> list[HeldSession]:
        gc.disable()  # It would walk the growing list again and again.
        try:
            sessions = [records.restored(self, *row) for row in self._file.rows()]
            if (own := self._file.own_record()) is not None or sessions:
                saved = records.opened(own or b"", msgspec.msgpack.Decoder(_ServerRecord))
                self.cookie_key, self.identity = saved.cookie_key, saved.identity
                self.table.labels_given, self.shared_games = saved.labels_given, saved.shared_games
        except ValueError as error:
            raise self._file.damaged(str(error)) from None
        finally:
            gc.enable()
        return sessions

    def _own_record(self) -> bytes:
        counts = self.table.labels_given, self.shared_games
        return records.sealed(_ServerRecord(self.cookie_key, self.identity, *counts))

    def _store_drops(self, kept_on_failure: int) -> None:
        if self._dropped:
            try:
                self._file.write(drop=[session.label for session in self._dropped])
            except WriteError as error:
                self._put_back(kept_on_failure)
                raise self._refusal(error) from None
            self._dropped.clear()

    def _undo(self, changed: HeldSession, dropped_earlier: int) -> None:
        self.table.drop(changed)
        self._dropped.pop()
        self._put_back(dropped_earlier)
        won = lost = 0
        if row := self._file.row(changed.label):
            stored = records.restored(self, *row)
            stored.seen -= self._clock_offset
            self.table.put(stored)
            won, lost = stored.won, stored.lost
        self.dealer.results.subtract(
            {State.WON: changed.won - won, State.LOST: changed.lost - lost}
        )

    def _put_back(self, dropped_earlier: int) -> None:
        while len(self._dropped) > dropped_earlier:
            self.table.put(self._dropped.pop())

    def _refusal(self, error: WriteError) -> Refusal:
        log.warning("cannot write %s (%s), so requests are refused", self._file.path, error)
        return Refusal(
            Code.SERVER_FULL, "the server cannot store this, as its disk is full; try later"
        )
