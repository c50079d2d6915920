"""A game with no socket: `Client`'s calls, straight into the session that a server would hold."""

from collections.abc import Callable
from copy import deepcopy
from typing import Self

from maifi_udp.protocol.codec import MAIFI_DECODER, Undecodable
from maifi_udp.protocol.errors import Refusal
from maifi_udp.protocol.messages import ActionField, GameInfo, MaifiRequest, encode_request
from maifi_udp.sdk.errors import MaifiError, ServerError
from maifi_udp.sdk.player import Player
from maifi_udp.service.direct import DirectSession


class Game(Player[GameInfo]):
    """It has the methods of `Client`, with the same results and errors, and needs no server.

    `copy.copy`, `copy.deepcopy` and `pickle` give an independent game, with the same mines and the
    same games to come.
    """

    def __init__(self) -> None:
        self.__setstate__((DirectSession(), False))

    def __getstate__(self) -> tuple[DirectSession, bool]:
        """It leaves out `_handle`, since `copy` would share a method of a compiled class."""
        return self._session, self._handle is _refuse_as_closed

    def __setstate__(self, state: tuple[DirectSession, bool]) -> None:
        self._session, is_closed = state
        self._handle: Callable[[MaifiRequest], GameInfo]
        self._handle = _refuse_as_closed if is_closed else self._session.handle

    def __copy__(self) -> Self:
        return deepcopy(self)

    def resampled(self, seed: str | int | None = None) -> Self:
        """A copy whose hidden mines are drawn afresh, evenly among the layouts that fit its board.

        It raises `maifi_udp.bots.TooComplex` if those cannot be counted.
        """
        from maifi_udp.luck.resampling import resample, seed_for_a_copy

        copy = deepcopy(self)
        if (board := copy._session.board) is not None:
            resample(board, seed_for_a_copy(seed))
        return copy

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        self._handle = _refuse_as_closed

    def reveal(self, x: int, y: int) -> GameInfo:
        """Open the cell in column `x` of row `y`."""
        if type(x) is not int or type(y) is not int:
            return super().reveal(x, y)
        try:  # Nothing is left to check, so it skips the decoder.
            return self._handle(ActionField("reveal", x, y))
        except Refusal as refusal:
            raise _as_error(refusal) from None

    def request(self, request: MaifiRequest) -> GameInfo:
        try:
            checked = MAIFI_DECODER.decode(encode_request(request))
            checked.id = checked.after = None
            return self._handle(checked)
        except Undecodable as failure:
            raise _as_error(failure.refusal) from None
        except Refusal as refusal:
            raise _as_error(refusal) from None


def _as_error(refusal: Refusal) -> ServerError:
    return ServerError(refusal.code.value, refusal.detail)


def _refuse_as_closed(request: MaifiRequest) -> GameInfo:
    raise MaifiError("this game is closed; make a new one")
