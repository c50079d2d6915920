"""Seeded minefields. A seed keeps its board in every release: see "Seeds" in docs/protocol.md."""

import secrets
from hashlib import shake_256
from struct import unpack

from maifi_udp.game.errors import LimitError, RulesError
from maifi_udp.game.rules import FirstClick, Rules

MAX_SEED_BYTES = 256
MINE = ord("X")

# A cell's byte is the count of its 3×3 block, plus 16 if it holds a mine itself.
_AS_LAYOUT = bytes(ord("0") + byte if byte < 16 else MINE for byte in range(256))


def random_seed() -> str:
    return secrets.token_hex(16)


def series_seed(series: str, game: int) -> str:
    return f"{series}/{game}"


def checked_seed(seed: str | int) -> str:
    """The text of a seed that a user chose, or `RulesError`."""
    try:
        text = str(seed)
        too_long = len(text.encode()) > MAX_SEED_BYTES
    except UnicodeEncodeError:
        raise RulesError("seed must be valid UTF-8 text") from None
    except ValueError:  # More digits than Python will spell out.
        too_long = True
    if too_long:
        raise LimitError(f"seed must be at most {MAX_SEED_BYTES} bytes")
    return text


def lay_mines(rules: Rules, seed: str, first_cell: int | None) -> bytes:
    """The board's run with every cell open: a digit, or `X` for a mine."""
    marks = int.from_bytes(rules.fixed_mines or _draw_mines(rules, seed, first_cell))
    counts = rules.outline.block_sums(marks) + (marks << 4)
    return counts.to_bytes(len(rules.outline.blank)).translate(_AS_LAYOUT)


def _draw_mines(rules: Rules, seed: str, first_cell: int | None) -> bytearray:
    outline = rules.outline
    protected = _protected_cells(rules, first_cell)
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


def _protected_cells(rules: Rules, first_cell: int | None) -> set[int]:
    if first_cell is None or rules.first_click is FirstClick.NONE:
        return set()
    if rules.first_click is FirstClick.SAFE:
        return {first_cell}
    return {first_cell + offset for offset in (0, *rules.outline.offsets)}
