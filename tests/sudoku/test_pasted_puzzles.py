import pytest

from maifi_udp.protocol.errors import Refusal
from maifi_udp.sudoku.reading import read_puzzle
from tests.support.processes import DATA

CELLS = (DATA / "hard_sudoku.txt").read_text().split()[-2].replace(".", "0")
ROWS = "\r\n".join(CELLS[start : start + 9] for start in range(0, 81, 9))


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff#AAn author\r\n#D1 2 3\r\n{ROWS}\r\n",
        f"[Properties]\nName=4\n[Puzzle]\n{ROWS}\n[State]\n{ROWS}\n[PencilMarks]\n1,2",
        f"#B2\n{ROWS}\n[State]\n{ROWS}",
        f"Grid 01\n{ROWS}",
        f"0000183b305c {CELLS}  1.2\n",
    ],
)
def test_only_the_cells_are_read(text):
    assert read_puzzle(text, None) == read_puzzle(CELLS, None)


def test_two_puzzles_are_not_taken_for_the_first():
    with pytest.raises(Refusal, match="cells; give 16, 81 or 256"):
        read_puzzle(f"Grid 01\n{ROWS}\nGrid 02\n{ROWS}", None)


@pytest.mark.parametrize(
    ("top", "middle", "bottom"),
    [
        ("*-----------*", "|---+---+---|", "*-----------*"),
        (".---.---.---.", ":---+---+---:", "'---'---'---'"),
        ("+ --- + --- +", "---|---|---", "*===*===*===*"),
    ],
)
def test_the_corners_of_a_frame_are_no_cells(top, middle, bottom):
    saved = (DATA / "star-corners.ss").read_text()
    rows = [line for line in saved.splitlines() if "-" not in line]
    framed = "\n".join([top, *rows[:3], middle, *rows[3:6], middle, *rows[6:], bottom])
    shape, cells = read_puzzle(saved, None)
    assert (shape.size, cells[:9]) == (9, [None, 1, None, 3, None, 5, None, 7, None])
    assert read_puzzle(framed, None) == (shape, cells)
