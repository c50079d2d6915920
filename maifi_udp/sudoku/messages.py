"""Sudoku's messages. On the wire, a board's fields are in camelCase."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from maifi_udp.protocol.messages import MaifiReply, Reply, Request

ActionName: TypeAlias = Literal["applyops", "pivot", "assign", "exclude"]
OperatorName: TypeAlias = Literal[
    "inclusion",
    "pointingpairs",
    "nakedpairs",
    "hiddenpairs",
    "nakedtriples",
    "hiddentriples",
    "xwings",
    "ywings",
]
Position = Annotated[tuple[int, int], Meta(description="[row, column], counted from 0")]
PuzzleName = Annotated[str, Meta(max_length=256, description="a string of at most 256 characters")]
Cost = Annotated[float, Meta(ge=-1e15, le=1e15, description="a number within ±10^15")]
Actions = Annotated[list[ActionName], Meta(max_length=16)]
Operators = Annotated[list[OperatorName], Meta(max_length=64)]
Positions = Annotated[list[Position], Meta(max_length=256)]
Value = Annotated[int, Meta(description="a whole number, counted from 0")]


class Board(Struct, rename="camel", omit_defaults=True, kw_only=True):
    degree: int
    serial_number: int
    parent_serial_number: int | None = None
    puzzle_name: PuzzleName | None = None
    assignments: list[list[Value | None]]
    available_moves: list[list[list[Value]]] | None = None
    goal_cell: Position | None = None
    accessible_cells: Positions | None = None
    conflicting_cells: Positions | None = None
    solved: bool | None = None
    backtracking_board: bool | None = None
    available_actions: Actions | None = None
    rules: dict[str, Any] | None = None
    cost: Cost | None = None


class NewSudoku(Request, rename="camel", forbid_unknown_fields=True):
    degree: int | None = None
    seed: str | int | None = None
    puzzle: str | None = None
    puzzle_name: PuzzleName | None = None
    goal_cell: Position | None = None
    rules: dict[str, Any] | None = None


class SudokuAction(Request):
    board: Board
    action: ActionName
    cell: Position | None = None
    value: Value | None = None
    operators: Operators | None = None


class SudokuBoards(Reply):
    boards: list[Board]


SudokuRequest: TypeAlias = NewSudoku | SudokuAction
SudokuReply: TypeAlias = SudokuBoards | MaifiReply
