"""Checks what a client sends, whole, and turns it into a grid. An error names the cell."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct

from maifi_udp.protocol.codec import decode_object, encode
from maifi_udp.protocol.errors import Code, Refusal, quoted
from maifi_udp.sudoku.geometry import Geometry, geometry
from maifi_udp.sudoku.grid import Grid
from maifi_udp.sudoku.messages import Board, Operators

MAX_RULES_BYTES = 512
_DEGREES = {16: 2, 81: 3, 256: 4}  # By the number of cells.
_DIGITS = "123456789ABCDEFG"
_LAYOUT_MARKS = re.compile(r"[\s|+=\-\u2500-\u257f\ufeff]+")
# A line of the frame, as in *-----*. Its corners may be dots, which must not count as blanks.
_RULE_LINE = re.compile(r"[*.:'+|]?(?: *+[-=]{2,}+ *+[*.:'+|]?)++")
_SDK_SECTION = re.compile(r"^\[([^]\n]*)\]", re.MULTILINE)
_TITLE = re.compile(r"\Agrid +[0-9]+\s+", re.IGNORECASE)
_RATED_LINE = re.compile(r"[0-9a-fA-F]+[ \t]+([0-9.]{81})[ \t]+[0-9]+(?:\.[0-9]+)?")

T = TypeVar("T")


class Rules(Struct, rename="camel"):
    """The rules that the server acts on. It passes any others along."""

    can_change_logical_operators: bool = True
    operators: Operators | None = None


def read_degree(degree: int) -> Geometry:
    if degree not in _DEGREES.values():
        raise Refusal(Code.BAD_RULES, "degree must be 2, 3 or 4")
    return geometry(degree)


def read_rules(rules: dict[str, Any] | None) -> Rules:
    rules = rules or {}
    try:
        text = encode(rules)
        # The server adds the operators itself, and must take back any board that it sent.
        size = len(encode(rules | {"operators": None})) - len(',"operators":null')
    except RecursionError:
        size = MAX_RULES_BYTES + 1
    if size > MAX_RULES_BYTES:
        raise Refusal(Code.TOO_LARGE, f"rules must be at most {MAX_RULES_BYTES} bytes of JSON")
    try:
        return decode_object(text, Rules)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"rules.{refusal.detail}") from None


def read_cell(shape: Geometry, position: tuple[int, int], field: str) -> int:
    row, column = position
    if not (0 <= row < shape.size and 0 <= column < shape.size):
        raise Refusal(
            Code.OUT_OF_BOUNDS,
            f"{field} {quoted(list(position))} is off the board; "
            f"rows and columns run from 0 to {shape.size - 1}",
        )
    return row * shape.size + column


def check_value(shape: Geometry, value: int, where: str, code: Code = Code.BAD_RULES) -> None:
    if not 0 <= value < shape.size:
        detail = f"{where} {quoted(value)}; values start at 0 and end at {shape.size - 1}"
        raise Refusal(code, detail)


def _without_wrapping(text: str) -> str:
    """Just the cells, of a puzzle that was pasted from a file or a collection."""
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    text = "\n".join(
        line for line in lines if not (line.startswith("#") or _RULE_LINE.fullmatch(line))
    )
    if sections := _SDK_SECTION.split(text)[1:]:
        by_name = zip(map(str.lower, sections[::2]), sections[1::2], strict=True)
        return next((body for name, body in by_name if name == "puzzle"), text.partition("[")[0])
    text = _TITLE.sub("", text.strip())
    return rated[1] if (rated := _RATED_LINE.fullmatch(text)) else text


def read_puzzle(text: str, degree: int | None) -> tuple[Geometry, list[int | None]]:
    symbols = _LAYOUT_MARKS.sub("", _without_wrapping(text))
    if len(symbols) not in _DEGREES:
        detail = f"puzzle has {len(symbols)} cells; give 16, 81 or 256, with . or 0 for a blank"
        raise Refusal(Code.BAD_RULES, detail)
    shape = geometry(_DEGREES[len(symbols)])
    if degree not in (None, shape.degree):
        raise Refusal(Code.BAD_RULES, f"the puzzle has degree {shape.degree}; leave out degree")
    digits = _DIGITS[: shape.size]
    values = {symbol: digits.index(symbol.upper()) for symbol in digits + digits.lower()}
    for cell, symbol in enumerate(symbols):
        if symbol not in values and symbol not in ".0":
            raise Refusal(
                Code.BAD_RULES,
                f"cell {list(shape.position(cell))} of puzzle is {quoted(symbol)}; "
                f"use {digits}, and . or 0 for a blank",
            )
    return shape, [values.get(symbol) for symbol in symbols]


def read_grid(board: Board) -> Grid:
    shape = read_degree(board.degree)
    listed = {
        "accessibleCells": board.accessible_cells,
        "conflictingCells": board.conflicting_cells,
    }
    for field, positions in listed.items():
        for position in positions or ():
            read_cell(shape, position, field)

    values = _flatten(shape, board.assignments, "assignments")
    for cell, value in enumerate(values):
        if value is not None:
            check_value(shape, value, f"cell {list(shape.position(cell))} of assignments holds")
    if board.available_moves is None:
        return Grid(shape, values)

    candidates = []
    for cell, moves in enumerate(_flatten(shape, board.available_moves, "availableMoves")):
        where = f"cell {list(shape.position(cell))} of availableMoves lists"
        if moves and values[cell] is not None:
            raise Refusal(Code.BAD_RULES, f"{where} moves, but is assigned; give it []")
        for value in moves:
            check_value(shape, value, where)
        candidates.append(sum({1 << value for value in moves}))
    return Grid(shape, values, candidates)


def _flatten(shape: Geometry, rows: Sequence[Sequence[T]], field: str) -> list[T]:
    need = f"degree {shape.degree} needs {shape.size}"
    if len(rows) != shape.size:
        raise Refusal(Code.BAD_RULES, f"{field} has {len(rows)} rows; {need}")
    for number, row in enumerate(rows):
        if len(row) != shape.size:
            raise Refusal(Code.BAD_RULES, f"row {number} of {field} has {len(row)} cells; {need}")
    return [item for row in rows for item in row]
