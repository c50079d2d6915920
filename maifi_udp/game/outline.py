"""The geometry of a board: one flat run of bytes, with no object for a cell.

Rows lie end to end with a border byte between them, and a border row above and below. A *cell*
is an index into that run, so its neighbours are eight fixed offsets away and need no bounds check.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress, count

BORDER = b"\n"
CLOSED = ord(" ")
NOT_PLAYABLE = ord("N")

_PLAYABLE_AS_ONE = bytes([byte == CLOSED for byte in range(256)])


class Outline:
    """The size of a board, and which of its cells are playable. Immutable."""

    __slots__ = ("blank", "height", "offsets", "origin", "playable", "rows", "stride", "width")

    def __init__(self, rows: Sequence[bytes]) -> None:
        """Take equally long rows of space (playable) and `N`."""
        self.width = len(rows[0])
        self.height = len(rows)
        self.stride = stride = self.width + 1
        #: The cell at (0, 0).
        self.origin = stride + 1
        #: The part of a run that lies between the border rows.
        self.rows = slice(self.origin, -self.origin)
        self.offsets = (-stride - 1, -stride, 1 - stride, -1, 1, stride - 1, stride, stride + 1)
        #: What the player sees before the first move.
        self.blank = self.frame(rows)
        self.playable = self.blank.count(CLOSED)

    def __reduce__(self) -> tuple[object, ...]:
        return Outline, (self.blank[self.rows].split(BORDER),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outline) and self.blank == other.blank

    def __hash__(self) -> int:
        return hash(self.blank)

    def __deepcopy__(self, memo: object) -> "Outline":
        return self

    def frame(self, rows: Iterable[bytes]) -> bytes:
        """Lay rows out as one run."""
        border = BORDER * self.origin
        return border + BORDER.join(rows) + border

    def unframe(self, run: bytes | bytearray) -> list[str]:
        return run[self.rows].decode().split(BORDER.decode())

    def cell(self, x: int, y: int) -> int:
        return self.origin + y * self.stride + x

    def playable_cell(self, x: int, y: int) -> int:
        """Like `cell`, but -1 if there is no playable cell there."""
        if 0 <= x < self.width and 0 <= y < self.height:
            cell = self.origin + y * self.stride + x
            if self.blank[cell] != NOT_PLAYABLE:
                return cell
        return -1

    def position(self, cell: int) -> tuple[int, int]:
        y, x = divmod(cell - self.origin, self.stride)
        return x, y

    def contains(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height

    def playable_cells(self) -> tuple[int, ...]:
        """Row by row."""
        return _playable_cells(self.blank)

    def block_sums(self, marks: int) -> int:
        """Sum each 3×3 block of a run of zeros and ones, read as one big integer."""
        across = marks + (marks << 8) + (marks >> 8)
        row_bits = 8 * self.stride
        return across + (across << row_bits) + (across >> row_bits)

    def largest_opening(self) -> int:
        """The most playable cells in the 3×3 block around any playable cell."""
        if self.playable == self.width * self.height:
            return min(self.width, 3) * min(self.height, 3)
        marks = int.from_bytes(self.blank.translate(_PLAYABLE_AS_ONE))
        sums = (self.block_sums(marks) & marks * 0xFF).to_bytes(len(self.blank))
        return max(filter(sums.__contains__, range(10)))


@lru_cache(maxsize=32)
def rectangle(width: int, height: int) -> Outline:
    return Outline([b" " * width] * height)


# The lists are thirty times the size of their boards, so few are kept, and none by a game.
@lru_cache(maxsize=8)
def _playable_cells(blank: bytes) -> tuple[int, ...]:
    return tuple(compress(count(), blank.translate(_PLAYABLE_AS_ONE)))
