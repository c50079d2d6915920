"""The game service of `serve`: finds a request's session, and deals by the server's settings."""

import logging
import secrets
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from maifi_udp.game.board import Board, State
from maifi_udp.game.errors import LimitError, RulesError
from maifi_udp.game.rules import DEFAULT_RULES, MAX_SIDE, Rules, resolve
from maifi_udp.game.view import BoardView
from maifi_udp.protocol.codec import encode_no_game
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import ActionFieldBatch, MaifiRequest, NewGame
from maifi_udp.service.actions import opening
from maifi_udp.service.session import STUCK_AFTER
from maifi_udp.service.table import HeldSession, Limits, SessionTable
from maifi_udp.text.seeds import SeedError, checked_seed, random_seed, series_seed

log = logging.getLogger(__name__)

_WON = State.WON

#: A tuple that starts with the client's IP address.
Client = tuple[Any, ...]


@dataclass(frozen=True, kw_only=True)
class Settings:
    rules: Rules = DEFAULT_RULES
    #: Game n of every session has the seed `series/n`.
    series: str | None = None
    #: How many games each session gets. None is no limit.
    games: int | None = None
    x_is_row: bool = False
    auto_deal: bool = True
    max_side: int = MAX_SIDE
    limits: Limits = field(default_factory=Limits)


class ServerDealer:
    follows_moves = False

    def __init__(self, settings: Settings, table: SessionTable) -> None:
        self.rules = settings.rules
        self.auto_deal = settings.auto_deal
        self.x_is_row = settings.x_is_row
        #: Finished games, by final state.
        self.results: Counter[str] = Counter()
        self._settings = settings
        self._table = table
        self._is_verbose = log.isEnabledFor(logging.INFO)  # Asking costs as much as a move.
        # A bot asks for the same rules game after game, and its games can share them.
        self._resolve_again = lru_cache(maxsize=32)(self._resolve)

    def deal(
        self, session: HeldSession, request: NewGame | None, now: float
    ) -> tuple[int, Board] | None:
        game = session.game + 1
        if self._settings.games is not None and game > self._settings.games:
            return None
        rules, seed = (self.rules, None) if request is None else self._read(request)
        if seed is None:
            series = self._settings.series
            seed = random_seed() if series is None else series_seed(series, game)

        cells = rules.outline.width * rules.outline.height
        if session.remembers_reply and (request is None or request.id is None):
            cells = max(cells, session.cells)  # The remembered reply may still hold the old board.
        self._table.hold(session, cells, now)
        return game, Board(rules, seed)

    def moved(self, action: str, cell: int, now: float) -> None:
        pass

    def ended(self, session: HeldSession, board: Board, now: float) -> None:
        self.results[board.state] += 1
        session.last_result = board.state
        if board.state is _WON:
            session.won += 1
        else:
            session.lost += 1
        if self._is_verbose:
            log.info("session #%d %s game %d", session.label, board.state, session.game)

    def stuck(self, session: HeldSession) -> None:
        log.warning(
            "session #%d: %d reveals in a row changed nothing. If the bot never reads the replies "
            "to its actions, use --no-action-replies; if it swaps x and y, see --x-axis",
            session.label,
            STUCK_AFTER,
        )

    def _resolve(
        self,
        preset: str | None,
        width: int | None,
        height: int | None,
        mines: int | None,
        first_click: str | None,
        seeded: bool,
        shape: list[str] | None = None,
        minefield: list[str] | None = None,
    ) -> Rules:
        return resolve(
            self.rules,
            preset=preset,
            width=width,
            height=height,
            mines=mines,
            first_click=first_click,
            shape=shape,
            minefield=minefield,
            seeded=seeded,
            max_side=self._settings.max_side,
        )

    def _read(self, request: NewGame) -> tuple[Rules, str | None]:
        try:
            is_seeded = request.seed is not None
            wishes = (
                request.preset,
                request.width,
                request.height,
                request.mines,
                request.first_click,
            )
            if request.shape is None and request.minefield is None:
                rules = self._resolve_again(*wishes, is_seeded)
            else:
                rules = self._resolve(*wishes, is_seeded, request.shape, request.minefield)
            return rules, None if request.seed is None else checked_seed(request.seed)
        except (LimitError, SeedError) as error:
            raise Refusal(Code.TOO_LARGE, str(error)) from None
        except RulesError as error:
            raise Refusal(Code.BAD_RULES, str(error)) from None


class GameService:
    def __init__(self, settings: Settings, untrusted_source: Callable[[str], str | None]) -> None:
        """`untrusted_source` names whose quota an IP address uses: None if it is trusted."""
        self.settings = settings
        self.table = SessionTable(settings.limits)
        self.dealer = ServerDealer(settings, self.table)
        #: A public name for this run of labels, by which a viewer can tell that they started over.
        self.identity = secrets.token_hex(4)
        #: How many games of the series have gone to sessions that share it, one game each.
        self.shared_games = 0
        self._untrusted_source = untrusted_source
        self._sessions = self.table.by_key

    def handle(self, request: MaifiRequest, client: Client, now: float) -> bytes:
        """Serve a request in the session that it names, else in the client's own."""
        key = request.session or client
        session = self._sessions.get(key)
        if session is None or now - session.seen >= session.queue.timeout:
            session, reply = self._open(key, request, client, now)
        else:
            reply = session.handle(request, now)
        self.table.note_request(session, now)
        return reply

    def peek(self, key: Hashable, now: float) -> bytes:
        """A session's `GameInfo`. Changes nothing, and never deals."""
        session = self.table.find(key, now)
        return encode_no_game(None, 0) if session is None else session.game_info()

    def view(self, name: str) -> BoardView:
        """What the player sees, in a session that has a board."""
        board = self._sessions[name].board
        assert board is not None
        return board.view()

    def has_a_board(self, name: str, now: float) -> bool:
        session = self.table.find(name, now)
        return session is not None and session.board is not None

    def holds(self, name: str) -> bool:
        return name in self._sessions

    def expire(self, now: float, most: int) -> int:
        return self.table.expire(now, most)

    def close(self, name: str) -> None:
        self.table.drop(self._sessions[name])

    def open_cell(self, name: str, x: int, y: int, client: Client, now: float) -> str | None:
        """Reveal a cell of a session's board, flagged or not. Here `x` is always the column.

        Returns the state of the game, or None if it was over already.
        """
        board = self._sessions[name].board
        if board is None or board.finished:
            return None
        actions = opening(board.outline, x, y, self.settings.x_is_row)
        self.handle(ActionFieldBatch(actions, session=name), client, now)
        return board.state

    def _open(
        self, key: Hashable, request: MaifiRequest, client: Client, now: float
    ) -> tuple[HeldSession, bytes]:
        self.table.find(key, now)  # Drops an expired session of this key.
        session = self.table.draft(self.dealer, key, client, self._untrusted_source(client[0]), now)
        reply = session.handle(request, now)
        if session.board is None:
            self.table.hold(session, 0, now)
        log.info("session #%d opened from %s", session.label, client[0])
        return session, reply
