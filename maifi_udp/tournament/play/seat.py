"""A bot's place at the table: a dealer with clocks, over one session. No socket and no timer.

A late request is caught on arrival. To catch a bot that falls silent, whoever holds a seat calls
`judge_silence` from time to time. The seat goes by the bot's own clock, and has no use for the wall
time that a session hands on as `now`.
"""

from collections import deque
from collections.abc import Callable
from math import inf

from maifi_udp.game.board import Board, State
from maifi_udp.game.rules import Rules
from maifi_udp.luck.odds_board import OddsBoard
from maifi_udp.protocol.messages import MaifiRequest, NewGame
from maifi_udp.service.quiet import without_action_replies
from maifi_udp.service.session import STUCK_AFTER, Session
from maifi_udp.text.wording import counted, in_seconds
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.entrants import Link, Player
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.model.settings import BLITZ_SECONDS, HANG_SECONDS
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.play.recorder import Recorder
from maifi_udp.transport.udp import Address, Handler

_STUCK_HINT = (
    f"{STUCK_AFTER} reveals in a row changed nothing: if the bot never reads the replies to its "
    "actions, set action_replies = false; if it swaps x and y, "
    'x_axis = "row"'
)


class Seat:
    follows_moves = True

    def __init__(
        self,
        deck: Deck,
        entrant: Player,
        clock: BotClock,
        games: deque[int],
        on_record: Callable[[GameRecord], None],
        before_deal: Callable[[int], None] | None = None,
    ) -> None:
        """`games` are the numbers still to play. Each is taken off as its game is recorded.

        A record lacks its odds until `score_games` is called.
        """
        self._deck = deck
        self._clock = clock
        self._last_dealt = games[0] if games else 1
        self.x_is_row = entrant.x_axis == "row"
        # In a match only `NewGame` deals, and a rival who loses must learn little to pass on.
        self._is_in_a_match = deck.stages[0].settings.in_rounds
        self.auto_deal = not self._is_in_a_match
        self._session = Session(self)
        #: How many requests have come a second time.
        self.repeats = 0
        self.games = games
        #: What answers the seat's port.
        self.handler: Handler[MaifiRequest] = (
            self.handle
            if entrant.action_replies or entrant.link is Link.HTTP
            else without_action_replies(self.handle)
        )
        #: The board whose clocks are running.
        self.board: Board | None = None
        #: When the last game ended.
        self.ended_at: float | None = None
        self.opened_a_cell = False
        self._is_stuck = False
        self._size_hint = ""
        self._name = entrant.name
        self._on_record = on_record
        self._before_deal = before_deal
        self._move_time = self._game_time = self._corrections = 0.0
        self._deadline = self._game_deadline = inf
        self._requests = 0
        self._odds_board: OddsBoard | None = None
        self._fatal_move: int | None = None
        self._unscored: list[tuple[GameRecord, OddsBoard]] = []
        self._recorder = Recorder(self.rules.outline, 0.0)

    @property
    def rules(self) -> Rules:
        return self._deck.rules(self.games[0] if self.games else self._last_dealt)

    @property
    def shown(self) -> Board | None:
        """The board before the player, whether or not it is finished."""
        return self._session.board

    @property
    def position(self) -> tuple[int, int]:
        """The last game that was dealt, or 0, and the number of its moves so far."""
        return self._session.game, self._recorder.moves

    def handle(self, request: MaifiRequest, client: Address, now: float) -> bytes:
        self.judge_request()
        self._requests += 1
        request_id = request.id
        if request_id is not None and request_id == self._session.last_id:
            self.repeats += 1
        return self._session.handle(request, now)

    def is_new(self, request: MaifiRequest) -> bool:
        """Whether `handle` would carry it out, and not take it for an earlier one."""
        return request.id is None or request.id > self._session.last_id

    def look(self, request_id: int | None) -> bytes:
        """The reply that shows the board. It changes nothing."""
        return self._session.game_info(request_id)

    def resume_after(self, game: int) -> None:
        """Take over from a seat that was lost during this game."""
        self._session.resume_after(game, self._deck.rules(game))

    def close(self) -> None:
        """Deal no more boards. The games that are left stay with whoever handed them over."""
        self.games = deque()

    def judge_request(self) -> None:
        """End the game if the request in hand has come too late."""
        if self._clock.has_reached(self._deadline):
            limit, kind, note = self._limit_passed()
            if limit < BLITZ_SECONDS:
                kind = FaultKind.LATE
                note = f"too late: {note}"
            self.abandon(Outcome.TIMEOUT, self._deadline, note, kind)

    def is_overdue(self, now: float) -> bool:
        return now >= self._deadline

    def judge_silence(self, now: float) -> None:
        """In blitz a bot is given time to answer late, which is no fault."""
        if now >= self._deadline:
            limit, kind, note = self._limit_passed()
            if limit >= BLITZ_SECONDS:
                self.abandon(Outcome.TIMEOUT, self._deadline, note, kind)
            elif now >= self._deadline + HANG_SECONDS:
                note += f", and no request came in {in_seconds(HANG_SECONDS)} more"
                self.abandon(Outcome.TIMEOUT, self._deadline, note, kind)

    def _limit_passed(self) -> tuple[float, FaultKind, str]:
        if self._deadline == self._game_deadline:
            note = f"the game took more than {in_seconds(self._game_time)}"
            return self._game_time, FaultKind.GAME_TIME, note
        note = f"no cell opened for {in_seconds(self._move_time)}"
        return self._move_time, FaultKind.MOVE_TIME, note

    def resign(self) -> None:
        """End the game as resigned, at the request in hand."""
        self._clock.settle()
        self.abandon(Outcome.RESIGNED, self._time())

    def abandon(
        self, outcome: Outcome, at: float, note: str | None = None, fault: FaultKind | None = None
    ) -> None:
        """End the game on the board, if any, and show it as lost."""
        if self.board is not None:
            self._session.give_up()
            self._record(outcome, at, note, fault)

    def deal(
        self, session: Session, request: NewGame | None, now: float
    ) -> tuple[int, Board] | None:
        if self.board is not None:
            if not self.board.under_way:
                return session.game, self.board
            self.resign()
        if not self.games:
            return None
        game = self._last_dealt = self.games[0]
        if self._before_deal is not None:
            self._before_deal(game)
        self.board = self._deck.deal(self._name, game)
        self._odds_board = self.board if isinstance(self.board, OddsBoard) else None
        self._fatal_move = None
        self._size_hint = "" if request is None else _size_hint(request, self.board.rules)
        self.board.shows_its_mines = not self._is_in_a_match
        dealt_at = self._clock.begin_a_game()
        self._corrections = self._clock.corrections
        self._recorder = Recorder(self.board.outline, dealt_at)
        settings = self._deck.settings_of(game)
        self._move_time = settings.move_time
        self._game_time = settings.game_time
        self._game_deadline = dealt_at + self._game_time
        self._deadline = min(dealt_at + self._move_time, self._game_deadline)
        return game, self.board

    def moved(self, action: str, cell: int, now: float) -> None:
        if action == "reveal":
            self._clock.end_the_turn()
        at = self._time()
        self._recorder.add(self._requests, at, action, cell)
        if action == "reveal":
            self._deadline = min(at + self._move_time, self._game_deadline)
            self.opened_a_cell = True
            if self._odds_board is not None:
                self._clock.leave_out_handling()
                if self._fatal_move is None and self._odds_board.spared:
                    self._fatal_move = self._recorder.moves

    def ended(self, session: Session, board: Board, now: float) -> None:
        outcome = Outcome.WON if board.state is State.WON else Outcome.MINE
        self._clock.settle()
        self._record(outcome, self._time(), None, None)

    def stuck(self, session: Session) -> None:
        self._is_stuck = True

    def _time(self) -> float:
        """The bot's, once the recorder has been told of any correction to it."""
        if self._clock.corrections != self._corrections:
            self._clock.settle()  # The correction may date from an earlier, idle request.
            self._recorder.correct(self._clock.now, self._clock.corrections - self._corrections)
            self._corrections = self._clock.corrections
        return self._clock.now

    def _record(
        self, outcome: Outcome, at: float, note: str | None, fault: FaultKind | None
    ) -> None:
        record = GameRecord(self.games.popleft(), outcome, note=note, fault=fault)
        self._recorder.finish(record, at)
        if self._odds_board is not None:
            record.fatal_move = self._fatal_move
            self._unscored.append((record, self._odds_board))
        self._deadline = inf
        self.board = None
        self.ended_at = at
        self._on_record(record)

    def score_games(self) -> None:
        """Fill in the odds of the records so far. That may take a while, so do it between games."""
        for record, board in self._unscored:
            record.odds = board.score
        self._unscored.clear()

    def hints(self, last_refusal: str = "") -> list[str]:
        """Whatever the seat saw that may lie behind a fault."""
        refused = last_refusal and f"its last refused request was {last_refusal}"
        stuck = _STUCK_HINT if self._is_stuck else ""
        return [hint for hint in (self._size_hint, stuck, refused) if hint]


def _size_hint(request: NewGame, rules: Rules) -> str:
    dealt = rules.outline.width, rules.outline.height, rules.mines
    given = request.width, request.height, request.mines
    asked = tuple(own if wish is None else wish for wish, own in zip(given, dealt, strict=True))
    if asked == dealt:
        return ""
    wanted, got = (f"{w}x{h} with {counted(mines, 'mine')}" for w, h, mines in (asked, dealt))
    return f"it asked for {wanted}, but the board is {got}, so it must read the size from the reply"
