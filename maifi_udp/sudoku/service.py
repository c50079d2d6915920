"""Answers Sudoku's requests. The same request gets the same reply, unless it asks for chance."""

from collections.abc import Sequence
from hashlib import shake_256
from typing import Any, TypeVar, get_args

from msgspec.structs import replace

from maifi_udp.protocol.codec import Decoder, encode
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.sudoku import reading
from maifi_udp.sudoku.generator import generate
from maifi_udp.sudoku.grid import Grid, members
from maifi_udp.sudoku.messages import (
    ActionName,
    Board,
    NewSudoku,
    SudokuAction,
    SudokuBoards,
    SudokuReply,
    SudokuRequest,
)
from maifi_udp.sudoku.operators import OPERATORS, apply_operators
from maifi_udp.text.seeds import SeedError, checked_seed, random_seed

SUDOKU_DECODER: Decoder[SudokuRequest] = Decoder(SudokuRequest, SudokuReply)

CHOICE_COST = 100
PIVOT_COST = 500

T = TypeVar("T")


def handle(request: SudokuRequest, client: object, now: float) -> bytes:
    boards = [_first_board(request)] if isinstance(request, NewSudoku) else _children(request)
    return encode(SudokuBoards(boards, id=request.id))


def _first_board(request: NewSudoku) -> Board:
    reading.read_rules(request.rules)
    if request.puzzle is None:
        shape = reading.read_degree(3 if request.degree is None else request.degree)
        givens = None
    elif request.seed is None:
        shape, givens = reading.read_puzzle(request.puzzle, request.degree)
    else:
        raise Refusal(Code.BAD_RULES, "a puzzle is played as given; leave out seed")
    if request.goal_cell is not None:
        reading.read_cell(shape, request.goal_cell, "goalCell")
    givens = givens or generate(shape, _seed(request.seed))

    frame = Board(
        degree=shape.degree,
        serial_number=_serial_number(givens),
        puzzle_name=request.puzzle_name,
        assignments=[],
        goal_cell=request.goal_cell,
        backtracking_board=False,
        rules={"canChangeLogicalOperators": True} if request.rules is None else request.rules,
        cost=0.0,
    )
    return _showing(frame, Grid(shape, givens))


def _children(request: SudokuAction) -> list[Board]:
    parent = request.board
    grid = reading.read_grid(parent)
    rules = reading.read_rules(parent.rules)
    accessible = _accessible_cells(parent, grid)
    if request.action not in _available_actions(parent):
        allowed = ", ".join(_available_actions(parent)) or "none"
        detail = f"{request.action} is not among this board's availableActions: {allowed}"
        raise Refusal(Code.ILLEGAL_ACTION, detail)

    action: tuple[Any, ...]
    if request.action == "applyops":
        operators = _chosen_operators(request, rules)
        if not rules.can_change_logical_operators:
            parent = replace(parent, rules={**(parent.rules or {}), "operators": operators})
        action, grids, cost = (operators,), [grid], apply_operators(grid, operators)
    elif request.action == "pivot":
        cell = _chosen_cell(request, grid, accessible)
        grids = [_with(grid, cell, value) for value in members(grid.candidates[cell])]
        action, cost = (cell,), PIVOT_COST
    else:
        cell = _chosen_cell(request, grid, accessible)
        value = _chosen_value(request, grid, cell)
        grids = [_with(grid, cell, value), grid]
        grid.exclude([cell], 1 << value)
        if request.action == "exclude":
            grids.reverse()
        action, cost = (cell, value), CHOICE_COST

    frames = [
        replace(
            parent,
            serial_number=_serial_number([parent.serial_number, request.action, action, place]),
            parent_serial_number=parent.serial_number,
            backtracking_board=request.action in ("assign", "exclude") and place == 1,
            cost=(parent.cost or 0.0) + cost,
        )
        for place in range(len(grids))
    ]
    return list(map(_showing, frames, grids))


def _seed(given: str | int | None) -> str:
    try:
        return random_seed() if given is None else checked_seed(given)
    except SeedError as error:
        raise Refusal(Code.TOO_LARGE, str(error)) from None


def _chosen_operators(request: SudokuAction, rules: reading.Rules) -> list[str]:
    fixed = None if rules.can_change_logical_operators else rules.operators
    chosen = _required(
        request, "operators", fixed if request.operators is None else request.operators
    )
    if fixed is not None and set(chosen) != set(fixed):
        detail = f"this board's rules fix the operators; use [{', '.join(fixed)}]"
        raise Refusal(Code.ILLEGAL_ACTION, detail)
    return [name for name in OPERATORS if name in chosen]


def _chosen_cell(request: SudokuAction, grid: Grid, accessible: list[int]) -> int:
    position = _required(request, "cell", request.cell)
    cell = reading.read_cell(grid.geometry, position, "cell")
    if cell not in accessible:
        why = "is assigned" if grid.values[cell] is not None else "is the goal or too close to it"
        detail = f"cell {list(position)} {why}; choose one of accessibleCells"
        raise Refusal(Code.ILLEGAL_ACTION, detail)
    return cell


def _chosen_value(request: SudokuAction, grid: Grid, cell: int) -> int:
    value = _required(request, "value", request.value)
    reading.check_value(grid.geometry, value, "value is", Code.ILLEGAL_ACTION)
    if value not in (candidates := members(grid.candidates[cell])):
        where = list(grid.geometry.position(cell))
        detail = f"value {value} is no candidate of cell {where}; use one of {list(candidates)}"
        raise Refusal(Code.ILLEGAL_ACTION, detail)
    return value


def _required(request: SudokuAction, field: str, given: T | None) -> T:
    if given is None:
        raise Refusal(Code.MALFORMED, f"{field} is missing; {request.action} needs it")
    return given


def _with(grid: Grid, cell: int, value: int) -> Grid:
    child = grid.copy()
    child.assign(cell, value)
    return child


def _available_actions(board: Board) -> list[ActionName]:
    everything = list(get_args(ActionName))
    return everything if board.available_actions is None else board.available_actions


def _accessible_cells(board: Board, grid: Grid) -> list[int]:
    if board.goal_cell is None:
        return grid.open_cells()
    goal = reading.read_cell(grid.geometry, board.goal_cell, "goalCell")
    others = [cell for cell in grid.open_cells() if cell != goal]
    return [cell for cell in others if cell not in grid.geometry.peers[goal]] or others


def _showing(frame: Board, grid: Grid) -> Board:
    """The board with this grid, settled, and with all that follows from it."""
    grid.settle()
    shape = grid.geometry
    return replace(
        frame,
        assignments=_rows(grid.values, shape.size),
        available_moves=_rows([list(members(mask)) for mask in grid.candidates], shape.size),
        accessible_cells=list(map(shape.position, _accessible_cells(frame, grid))),
        conflicting_cells=list(map(shape.position, grid.conflicting_cells())),
        solved=grid.solved,
        available_actions=_available_actions(frame),
    )


def _rows(cells: Sequence[T], size: int) -> list[list[T]]:
    return [list(cells[start : start + size]) for start in range(0, len(cells), size)]


def _serial_number(origin: object) -> int:
    """53 bits, so that JavaScript reads it whole."""
    return int.from_bytes(shake_256(encode(origin)).digest(7)) >> 3
