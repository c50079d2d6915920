"""Turns visible runs into what a player in this process is handed."""

from typing import Any

from maifi_udp.game.outline import BORDER

CLOSED, NOT_PLAYABLE = -1, -2
#: Turns layout characters into the signed bytes of an observation. No mine or flag is shown.
AS_OBSERVATION = bytes.maketrans(
    b"012345678 FXN", bytes([*range(9), *[CLOSED % 256] * 3, NOT_PLAYABLE % 256])
)
_AS_MASK = bytes(value == CLOSED % 256 for value in range(256))
#: One for each number, and the last for a closed cell.
PLANES = 10
_AS_PLANES = [bytes(value == shown % 256 for value in range(256)) for shown in (*range(9), CLOSED)]


def layout_of(run: bytearray, width: int, height: int) -> list[str]:
    return run.decode().split(BORDER.decode())[width + 2 :][:height]


def observations_of(runs: list[bytearray], width: int, height: int) -> tuple[bytearray, bytearray]:
    """The cells of all these boards, row by row: as observations, and as 1 for each closed cell."""
    values = bytearray().join(runs).translate(AS_OBSERVATION, BORDER)
    return values, values.translate(_AS_MASK)


def one_hot_of(values: bytearray, cells: int, into: Any) -> None:
    """Fill a buffer with the planes of each board, from the first result of `observations_of`."""
    boards = (values[start : start + cells] for start in range(0, len(values), cells))
    memoryview(into).cast("B")[:] = b"".join(
        board.translate(plane) for board in boards for plane in _AS_PLANES
    )
