"""What a board is like before its seed is known, and how settings resolve into that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from maifi_udp.game.errors import LimitError, RulesError
from maifi_udp.game.outline import Outline, rectangle

MAX_SIDE = 250

_AS_BLANK = bytes.maketrans(b".*o", b"   ")
_MINE_AS_ONE = bytes(byte == ord("*") for byte in range(256))
_OPEN_AS_ONE = bytes(byte == ord("o") for byte in range(256))


class Preset(StrEnum):
    BEGINNER = "beginner"
    INTERMEDIATE = "intermediate"
    EXPERT = "expert"


#: Width, height and mines.
PRESETS: dict[str, tuple[int, int, int]] = {
    Preset.BEGINNER: (9, 9, 10),
    Preset.INTERMEDIATE: (16, 16, 40),
    Preset.EXPERT: (30, 16, 99),
}


class FirstClick(StrEnum):
    SAFE = "safe"
    OPENING = "opening"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Rules:
    """Made by `resolve`, so that they always describe a board that can exist."""

    outline: Outline
    mines: int
    first_click: FirstClick
    #: A fixed minefield: the outline's run with 1 at each mine. None if mines are drawn.
    fixed_mines: bytes | None = None
    #: Likewise with 1 at each cell that starts open. None if there is no such cell.
    open_cells: bytes | None = None


DEFAULT_RULES = Rules(rectangle(9, 9), 10, FirstClick.SAFE)


def resolve(
    base: Rules = DEFAULT_RULES,
    *,
    preset: str | None = None,
    width: int | None = None,
    height: int | None = None,
    mines: int | None = None,
    first_click: str | None = None,
    shape: Sequence[str] | None = None,
    minefield: Sequence[str] | None = None,
    seeded: bool = False,
    max_side: int = MAX_SIDE,
) -> Rules:
    """Apply the given settings over `base`, or raise `RulesError`.

    `seeded` says that the caller asked for a seed, which a fixed minefield cannot honour.
    """
    if preset is not None:
        _check_name("preset", preset, list(PRESETS))
    if first_click is not None:
        _check_name("first_click", first_click, list(FirstClick))
    protected = first_click not in (None, FirstClick.NONE)

    if minefield is not None:
        given = {"preset": preset is not None, "shape": shape is not None, "seed": seeded}
        for name, conflicts in (given | {"first_click": protected}).items():
            if conflicts:
                raise RulesError(f"a minefield is played as given; leave out {name}")
        rules = _fixed_rules(minefield, base, max_side)
        _check_agrees("minefield", rules.outline, width, height)
        if mines not in (None, rules.mines):
            raise RulesError(f"the minefield holds {rules.mines} mines; leave out mines")
        return rules

    if preset is not None:
        preset_width, preset_height, preset_mines = PRESETS[preset]
        width = preset_width if width is None else width
        height = preset_height if height is None else height
        mines = preset_mines if mines is None else mines

    outline = base.outline
    if shape is not None:
        outline = _read_outline("shape", shape, ".N", max_side)
        _check_agrees("shape", outline, width, height)
    elif width is not None or height is not None:
        width = outline.width if width is None else width
        height = outline.height if height is None else height
        _check_size(width, height, max_side)
        outline = rectangle(width, height)
    else:
        if max(outline.width, outline.height) > max_side:
            raise LimitError(
                f"the default board is {outline.width}x{outline.height}; "
                f"set width and height to at most {max_side}"
            )
        if base.fixed_mines is not None and mines is None and not protected and not seeded:
            return base

    rules = Rules(
        outline, base.mines if mines is None else mines, FirstClick(first_click or base.first_click)
    )
    _check_mines(rules, is_default=mines is None)
    return rules


def _check_name(field: str, given: str, names: Sequence[str]) -> None:
    if given not in names:
        raise RulesError(f"{field} cannot be {given[:20]!a}; use one of {', '.join(names)}")


def _check_size(width: int, height: int, max_side: int) -> None:
    for name, side in (("width", width), ("height", height)):
        if side < 1:
            raise RulesError(f"{name} must be at least 1")
        if side > max_side:
            raise LimitError(f"{name} must be at most {max_side}")


def _check_agrees(grid: str, outline: Outline, width: int | None, height: int | None) -> None:
    if width not in (None, outline.width) or height not in (None, outline.height):
        raise RulesError(
            f"the {grid} is {outline.width} wide and {outline.height} high; "
            "leave out preset, width and height"
        )


def _check_mines(rules: Rules, *, is_default: bool) -> None:
    outline = rules.outline
    kept_free = outline.largest_opening() if rules.first_click is FirstClick.OPENING else 1
    most = outline.playable - kept_free
    if not 0 <= rules.mines <= most:
        raise RulesError(
            f"mines must be from 0 to {most} on a board of {outline.playable} cells "
            f"with first_click {rules.first_click}"
            + (f"; set it, since the default is {rules.mines}" if is_default else "")
        )


def _read_outline(field: str, rows: Sequence[str], alphabet: str, max_side: int) -> Outline:
    if not rows or not rows[0]:
        raise RulesError(f"the {field} is empty; give it rows of {' '.join(alphabet)}")
    _check_size(len(rows[0]), len(rows), max_side)
    letters = alphabet.encode()
    for number, row in enumerate(rows, 1):
        if row.encode(errors="replace").translate(None, letters):
            stray = row.strip(alphabet)
            raise RulesError(
                f"row {number} of the {field} has {stray[0]!a}; use only {' '.join(alphabet)}"
            )
        if len(row) != len(rows[0]):
            raise RulesError(
                f"row {number} of the {field} has {len(row)} cells and row 1 has {len(rows[0])}; "
                "make them equally long"
            )
    if not any("." in row or "o" in row for row in rows):
        raise RulesError(f"the {field} has no safe cell; give it at least one '.'")
    return Outline([row.encode().translate(_AS_BLANK) for row in rows])


def _fixed_rules(minefield: Sequence[str], base: Rules, max_side: int) -> Rules:
    outline = _read_outline("minefield", minefield, "*.No", max_side)
    run = outline.frame(row.encode() for row in minefield)
    open_cells = run.translate(_OPEN_AS_ONE) if b"o" in run else None
    # The first-click rule plays no part here, but rules resolved over these inherit it.
    return Rules(
        outline, run.count(b"*"), base.first_click, run.translate(_MINE_AS_ONE), open_cells
    )
