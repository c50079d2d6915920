"""The messages of MAIFI 1.0.0 and of our extensions to it.

A field's `description` finishes the sentence "x must be ...", which is how a `malformed` error
names the cure. Constructors do not validate; only decoding does.
"""

import operator
from typing import Annotated, Literal, TypeAlias, get_args

from msgspec import Meta, Struct
from msgspec.json import Encoder

MAX_BATCH = 4096
MAX_ID = 2**53 - 1
MAX_DATAGRAM = 65_507
#: It crosses every path whole. A longer datagram may be split, and some paths drop the parts.
SAFE_DATAGRAM = 1232
#: A batch of so many is within that, even with the longest session, cookie and ids.
SAFE_BATCH = 27
SESSION_PATTERN = r"\A[A-Za-z0-9_-]{1,64}\Z"
SESSION_RULE = "1 to 64 of A-Z a-z 0-9 _ -"

ActionName: TypeAlias = Literal["reveal", "flag", "unflag"]
#: An action's place here is its number in results files, so the order must stay.
ACTIONS: tuple[ActionName, ...] = get_args(ActionName)
ACTION_NUMBERS: dict[str, int] = {action: number for number, action in enumerate(ACTIONS)}
StateName: TypeAlias = Literal["inprogress", "won", "lost", "none"]

RequestId = Annotated[int, Meta(ge=0, le=MAX_ID, description="a whole number from 0 to 2^53-1")]
SessionName = Annotated[str, Meta(pattern=SESSION_PATTERN, description=SESSION_RULE)]
CookieText = Annotated[str, Meta(max_length=64, description="the text of the last Cookie reply")]
Coordinate = Annotated[int, Meta(description="a whole number, counted from 0")]
Rows = Annotated[list[str], Meta(description="a list of strings, one for each row")]


class Request(Struct, tag_field="message", kw_only=True, omit_defaults=True, gc=False):
    """What any request may carry, whatever the game."""

    id: RequestId | None = None
    session: SessionName | None = None
    cookie: CookieText | None = None
    #: The id of the last request that got a board.
    after: RequestId | None = None


class GetGameInfo(Request):
    pass


class ActionField(Request):
    action: ActionName
    x: Coordinate
    y: Coordinate


class Action(Struct, gc=False):
    """One step of a batch: `"reveal"`, `"flag"` or `"unflag"`, and its cell."""

    action: ActionName
    x: Coordinate
    y: Coordinate


class ActionFieldBatch(Request):
    actions: Annotated[list[Action], Meta(max_length=MAX_BATCH)]


class NewGame(Request, forbid_unknown_fields=True):
    preset: str | None = None
    width: int | None = None
    height: int | None = None
    mines: int | None = None
    first_click: str | None = None
    seed: str | int | None = None
    shape: Rows | None = None
    minefield: Rows | None = None


MaifiRequest: TypeAlias = GetGameInfo | ActionField | ActionFieldBatch | NewGame


class Reply(Struct, tag_field="message", kw_only=True, omit_defaults=True, gc=False):
    id: int | None = None


class GameInfo(Reply):
    """A board as its player sees it. The cell in column x of row y is `layout[y][x]`."""

    state: StateName
    height: int
    width: int
    mines: int
    layout: list[str]
    game: int | None = None
    #: In seconds. Only a match tells them, in its replies to `NewGame` and `GetGameInfo`.
    move_time: float | None = None
    game_time: float | None = None
    min_turn: float | None = None

    def cells(self, showing: str = " ") -> list[tuple[int, int]]:
        """The (x, y) of each cell that shows one of these characters; by default, closed cells."""
        return [
            (x, y)
            for y, row in enumerate(self.layout)
            for x, character in enumerate(row)
            if character in showing
        ]


class Error(Reply):
    code: str
    detail: str
    last_id: int | None = None


class Cookie(Reply):
    cookie: str


class Wait(Reply):
    """A match has the request, and will answer it when the next round begins."""

    move_time: float | None = None
    game_time: float | None = None
    min_turn: float | None = None


MaifiReply: TypeAlias = GameInfo | Error | Cookie | Wait

encode_request = Encoder(enc_hook=operator.index).encode  # So that NumPy's integers pass.
