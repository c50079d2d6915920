"""One player's run of games: dealing, moves and exactly-once delivery.

A session is handed `now` and a dealer, and knows nothing of how it was found. A request is checked
whole before it changes anything, so a `Refusal` always leaves the session as it was.
"""

from array import array
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, TypeAlias

from msgspec.structs import replace

from maifi_udp.core import twin
from maifi_udp.game.board import Board, State
from maifi_udp.game.rules import Rules
from maifi_udp.protocol import rendering
from maifi_udp.protocol.codec import encode, encode_no_game, game_info_head
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import (
    ACTION_NUMBERS,
    ACTIONS,
    Action,
    ActionField,
    ActionFieldBatch,
    MaifiRequest,
    NewGame,
)
from maifi_udp.service.actions import check_all, locate
from maifi_udp.service.dealer import Dealer

STUCK_AFTER = 20

# Under these names the compiled core knows their types.
_ACTIONS, _ACTION_NUMBERS = ACTIONS, ACTION_NUMBERS

# Lua, for one, keeps only this many digits of a number.
_ROUNDED_IDS = 10**14

#: All that a session knows beside its board, in the order of `Session.memory`.
Memory: TypeAlias = tuple[int, bool, bool, int, int, int, bytes, bytes | None]

encode_game_info = twin(rendering.encode_game_info)


class Session:
    __slots__ = (
        "_deals_on_request",
        "_end_shown",
        "_first_id",
        "_follows_moves",
        "_head",
        "_hinted",
        "_idle_reveals",
        "_last_move",
        "_last_reply",
        "_last_request",
        "_stands_in",
        "_x_is_row",
        "board",
        "dealer",
        "game",
        "last_id",
        "last_id_before_the_deal",
    )

    def __init__(self, dealer: Dealer[Any]) -> None:
        self.dealer = dealer
        self.board: Board | None = None
        #: The number of the game on the board.
        self.game = 0
        self._x_is_row = dealer.x_is_row
        self._follows_moves = dealer.follows_moves
        self._head = b""
        self._deals_on_request = not dealer.auto_deal
        self._end_shown = False
        self._idle_reveals = 0
        self._hinted = False
        self._first_id = self.last_id = -1
        #: A request up to this id saw an earlier game, so a move that follows it is for that one.
        self.last_id_before_the_deal = -1
        self._stands_in = False
        # What the last numbered request asked for: a single move, or else a digest of it.
        self._last_move = -1
        self._last_request = b""
        # None while the board itself still shows it, which spares most sessions a copy.
        self._last_reply: bytes | None = b""

    def handle(self, request: MaifiRequest, now: float) -> bytes:
        """Carry out a request and return the encoded `GameInfo`, or raise `Refusal`."""
        return self.carry_out(request, now) or self.game_info(request.id)

    def carry_out(self, request: MaifiRequest, now: float) -> bytes | None:
        """Returns the earlier reply, if the request is a repeat. Raises `Refusal`."""
        if (after := request.after) is not None:
            self._check_it_got_to(after)
        request_id = request.id
        if request_id is None:
            if self._last_reply is None:
                self._keep_last_reply()
        elif request_id <= self.last_id:
            return self._repeat(request)
        if after is not None and after <= self.last_id_before_the_deal:
            _refuse_if_a_move(request)

        move, moves = -1, None
        if type(request) is ActionField:
            board = self.board or self._deal_for([request], now)
            move = _move_number(request)
            action, cell = request.action, self._cell_of(board, move)
            if cell < 0:
                locate(board.outline, request, self._x_is_row)
            if board.move(action, cell):
                self._idle_reveals = 0
                if self._follows_moves:
                    self.dealer.moved(action, cell, now)
                if board.finished:
                    self._end(board, now)
            elif action == "reveal":
                self._count_idle_reveals(1)
        elif type(request) is ActionFieldBatch:
            moves = _move_numbers(request)
            self._run_batch(request, moves, now)
        elif type(request) is NewGame:
            self._deal(request, now)
            self._deals_on_request = True
        else:
            self._deal_if_due(now)

        if request_id is not None:
            self.last_id = request_id
            if self._first_id < 0:
                self._first_id = self.last_id
            self._last_move = move
            self._last_request = b"" if move >= 0 else _request_digest(request, moves)
            self._last_reply = None
        return None

    def game_info(self, request_id: int | None = None) -> bytes:
        """The encoded `GameInfo`. Changes nothing."""
        board = self.board
        if board is None:
            return encode_no_game(request_id, self.game)
        return encode_game_info(self._head, board.visible, request_id, self.game)

    @property
    def remembers_reply(self) -> bool:
        return self.last_id >= 0

    def give_up(self) -> None:
        """End the game on the board as lost, other than by a move."""
        if self.board is not None:
            self._keep_last_reply()
            self.board.give_up()
            self._show(self.game, self.board)

    def resume_after(self, game: int, rules: Rules) -> None:
        """Stand in for a session that was lost during this game, without showing its board.

        A move that was in flight then meets a blank, lost board, and not the next one.
        """
        blank = Board(Rules(rules.outline, rules.mines, rules.first_click), "")
        blank.finish(State.LOST)
        self._show(game, blank)
        self._end_shown = self._stands_in = True

    def memory(self) -> Memory:
        return (
            self.game,
            self._deals_on_request,
            self._end_shown,
            self._first_id,
            self.last_id,
            self._last_move,
            self._last_request,
            self._last_reply,
        )

    def recall(self, memory: Memory, board: Board | None) -> None:
        """Make a new session one that was saved."""
        self._show(memory[0], board)
        self._deals_on_request, self._end_shown, self._first_id, self.last_id = memory[1:5]
        self._last_move, self._last_request, self._last_reply = memory[5:]

    def _check_it_got_to(self, request_id: int) -> None:
        if not (self._first_id <= request_id <= self.last_id or self._stands_in):
            detail = (
                "the server no longer has this game: it restarted, or the session expired or was "
                "evicted; send NewGame without after"
            )
            raise Refusal(Code.SESSION_LOST, detail)

    def _keep_last_reply(self) -> None:
        """Call it before the board changes other than by a numbered request."""
        if self._last_reply is None:
            self._last_reply = self.game_info(self.last_id)

    def _show(self, game: int, board: Board | None) -> None:
        """Put a board before the player. Call it again when the board ends."""
        self.game = game
        self.board = board
        self._end_shown = False
        if board is not None:
            outline = board.outline
            self._head = game_info_head(
                board.state, outline.height, outline.width, board.rules.mines
            )

    def _repeat(self, request: MaifiRequest) -> bytes:
        if request.id != self.last_id:
            detail = f"id is below this session's last, {self.last_id}; count on from there"
        elif (
            _move_number(request) == self._last_move >= 0
            if type(request) is ActionField
            else _request_digest(request) == self._last_request
        ):
            return self._last_reply or self.game_info(self.last_id)
        else:
            detail = "id was used for a different request; give each new request a higher id"
        if self.last_id >= _ROUNDED_IDS:
            detail += ". If your JSON keeps only 14 digits, as Lua's does, start from a smaller id"
        raise Refusal(Code.STALE_ID, detail, last_id=self.last_id)

    def _cell_of(self, board: Board, move: int) -> int:
        """-1 if the move is for no playable cell."""
        if move < 0:
            return -1
        x, y = move & 0xFF, move >> 8 & 0xFF
        return (
            board.outline.playable_cell(y, x)
            if self._x_is_row
            else board.outline.playable_cell(x, y)
        )

    def _run_batch(self, request: ActionFieldBatch, moves: list[int], now: float) -> None:
        board = self.board or self._deal_for(request.actions, now)
        for move in moves:
            if self._cell_of(board, move) < 0:
                check_all(board.outline, request.actions, self._x_is_row)  # Raises the refusal.
        changed, reveals = False, 0
        for move in moves:
            action, cell = _ACTIONS[move >> 16], self._cell_of(board, move)
            reveals += action == "reveal"
            if board.move(action, cell):
                changed = True
                if self._follows_moves:
                    self.dealer.moved(action, cell, now)
                if board.finished:
                    self._end(board, now)
                    break
        # A flood may open the rest of a sound batch, so only a wholly idle one counts.
        if changed:
            self._idle_reveals = 0
        else:
            self._count_idle_reveals(reveals)

    def _deal_if_due(self, now: float) -> None:
        if self._deals_on_request:
            return
        if self.board is None or self._end_shown:
            self._deal(None, now)
        elif self.board.finished:
            self._end_shown = True

    def _deal_for(self, actions: Sequence[Action | ActionField], now: float) -> Board:
        """Deal for actions that came before any board, unless they would be refused on it."""
        if self._deals_on_request:
            raise Refusal(Code.NO_GAME, 'there is no game; send {"message":"NewGame"} to get one')
        check_all(self.dealer.rules.outline, actions, self._x_is_row)
        self._deal(None, now)
        if self.board is None:
            raise Refusal(Code.NO_GAME, "there are no games left; stop when the state is none")
        return self.board

    def _deal(self, request: NewGame | None, now: float) -> None:
        game, board = self.dealer.deal(self, request, now) or (self.game, None)
        if board is not self.board:
            self.last_id_before_the_deal = self.last_id
        self._show(game, board)
        if board is not None and board.finished:
            self.dealer.ended(self, board, now)

    def _end(self, board: Board, now: float) -> None:
        self._show(self.game, board)
        self.dealer.ended(self, board, now)

    def _count_idle_reveals(self, count: int) -> None:
        self._idle_reveals += count
        if self._idle_reveals >= STUCK_AFTER and not self._hinted:
            self._hinted = True
            self.dealer.stuck(self)


def _refuse_if_a_move(request: MaifiRequest) -> None:
    if isinstance(request, ActionField | ActionFieldBatch):
        detail = (
            "another client has taken over this session, and this move was for an earlier game; "
            "run only one copy of the bot"
        )
        raise Refusal(Code.TAKEN_OVER, detail)


def _move_number(request: Action | ActionField) -> int:
    """A move in one number, with a byte each for its action, y and x. -1 if no board has it."""
    x, y = request.x, request.y
    if 0 <= x < 256 and 0 <= y < 256:
        column, row, action = x, y, _ACTION_NUMBERS[request.action]
        return action << 16 | row << 8 | column
    return -1


def _move_numbers(request: ActionFieldBatch) -> list[int]:
    return [_move_number(step) for step in request.actions]


def _request_digest(request: MaifiRequest, moves: list[int] | None = None) -> bytes:
    """What a request asks for, at a small fixed size: a batch may be far larger than its board."""
    if type(request) is ActionFieldBatch:
        asked = b"batch" + array("i", moves or _move_numbers(request)).tobytes()
    else:
        asked = encode(replace(request, cookie=None, session=None, after=None))
    return blake2b(asked, digest_size=16).digest()
