from maifi_udp.sudoku.service import SUDOKU_DECODER, handle
from tests.support.core import Wire

ask = Wire(SUDOKU_DECODER, handle).ask


def new_sudoku(**fields):
    return {"message": "NewSudoku", **fields}


def action(board, name, **fields):
    return {"message": "SudokuAction", "board": board, "action": name, **fields}


def boards(request):
    reply = ask(request)
    assert reply["message"] == "SudokuBoards", reply
    return reply["boards"]


def bare(assignments, **fields):
    degree = {4: 2, 9: 3, 16: 4}[len(assignments)]
    return {"degree": degree, "serialNumber": 1, "assignments": assignments, **fields}


def empty(size, **fields):
    return bare([[None] * size for _ in range(size)], **fields)


def possible(board):
    """Each cell's value or candidates, row by row."""
    return [
        moves if value is None else [value]
        for rows in zip(board["assignments"], board["availableMoves"], strict=True)
        for value, moves in zip(*rows, strict=True)
    ]
