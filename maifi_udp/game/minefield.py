"""Seeded minefields. A seed keeps its board in every release: see "Seeds" in docs/protocol.md."""

from hashlib import shake_256
from struct import unpack

from maifi_udp.game.rules import FirstClick, Rules

MINE = ord("X")

# A cell's byte is the count of its 3×3 block, plus 16 if it holds a mine itself.
_AS_LAYOUT = bytes(ord("0") + byte if byte < 16 else MINE for byte in range(256))


def lay_mines(rules: Rules, seed: str, first_cell: int | None) -> bytes:
    """The board's run with every cell open: a digit, or `X` for a mine. Its border is junk."""
    marks = int.from_bytes(rules.fixed_mines or _draw_mines(rules, seed, first_cell))
    counts = rules.outline.block_sums(marks) + (marks << 4)
    return counts.to_bytes(len(rules.outline.blank)).translate(_AS_LAYOUT)


def _draw_mines(rules: Rules, seed: str, first_cell: int | None) -> bytearray:
    outline = rules.outline
    protected = protected_cells(rules, first_cell)
    cells = list(outline.playable_cells())
    count = len(cells)
    draws = min(rules.mines + len(protected), count)
    words = unpack(f"<{draws}Q", shake_256(seed.encode()).digest(8 * draws))

    marks = bytearray(len(outline.blank))
    missing = rules.mines
    for place, word in enumerate(words):
        if not missing:
            break
        other = place + word % (count - place)
        cell = cells[other]
        cells[other] = cells[place]  # Half a swap: this place is never read again.
        if cell not in protected:
            marks[cell] = 1
            missing -= 1
    return marks


def protected_cells(rules: Rules, first_cell: int | None) -> set[int]:
    if first_cell is None or rules.first_click is FirstClick.NONE:
        return set()
    if rules.first_click is FirstClick.SAFE:
        return {first_cell}
    return {first_cell + offset for offset in (0, *rules.outline.offsets)}
