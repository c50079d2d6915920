"""Seeded minefields. A seed keeps its board in every release: see docs/reference/protocol.md."""

from collections.abc import Iterator
from hashlib import shake_256
from itertools import filterfalse, islice
from struct import unpack

from maifi_udp.game.outline import Outline
from maifi_udp.game.rules import FirstClick, Rules

MINE = ord("X")

# A cell's byte is the count of its 3×3 block, plus 16 if it holds a mine itself.
_AS_LAYOUT = bytes(ord("0") + byte if byte < 16 else MINE for byte in range(256))


def lay_mines(rules: Rules, seed: str, first_cell: int | None) -> bytes:
    """The board's run with every cell open: a digit, or `X` for a mine. Its border is junk."""
    return field_of(rules.outline, rules.fixed_mines or _draw_mines(rules, seed, first_cell))


def lay_many(orders: list[tuple[Rules, str, int]]) -> list[bytes]:
    """`lay_mines` for each. The compiled twin hashes several seeds at once."""
    return [lay_mines(*order) for order in orders]


def field_of(outline: Outline, mines: bytes | bytearray) -> bytes:
    """As `lay_mines`, from a run with 1 at each mine."""
    marks = int.from_bytes(mines)
    counts = outline.block_sums(marks) + (marks << 4)
    return counts.to_bytes(len(outline.blank)).translate(_AS_LAYOUT)


def shuffled_cells(outline: Outline, seed: str, most: int) -> Iterator[int]:
    """The first of the playable cells, in the order in which this seed gives them mines."""
    cells = list(outline.playable_cells())
    count = len(cells)
    draws = min(most, count)
    for place, word in enumerate(unpack(f"<{draws}Q", shake_256(seed.encode()).digest(8 * draws))):
        other = place + word % (count - place)
        yield cells[other]
        cells[other] = cells[place]  # Half a swap: this place is never read again.


def _draw_mines(rules: Rules, seed: str, first_cell: int | None) -> bytearray:
    protected = protected_cells(rules, first_cell)
    cells = shuffled_cells(rules.outline, seed, rules.mines + len(protected))
    marks = bytearray(len(rules.outline.blank))
    for cell in islice(filterfalse(protected.__contains__, cells), rules.mines):
        marks[cell] = 1
    return marks


def protected_cells(rules: Rules, first_cell: int | None) -> set[int]:
    if first_cell is None or rules.first_click is FirstClick.NONE:
        return set()
    if rules.first_click is FirstClick.SAFE:
        return {first_cell}
    return {first_cell + offset for offset in (0, *rules.outline.offsets)}
