"""Which cells share a row, a column or a box. A cell is numbered `row * size + column`."""

from functools import cache

Unit = tuple[int, ...]


class Geometry:
    def __init__(self, degree: int) -> None:
        self.degree = degree
        self.size = size = degree * degree
        self.cells = range(size * size)
        self.all_values = (1 << size) - 1
        self.rows = [tuple(self.cells[row * size : (row + 1) * size]) for row in range(size)]
        self.columns = [tuple(self.cells[column::size]) for column in range(size)]
        corners = range(0, size, degree)
        self.boxes = [
            tuple(
                cell for row in self.rows[top : top + degree] for cell in row[left : left + degree]
            )
            for top in corners
            for left in corners
        ]
        self.units = self.rows + self.columns + self.boxes
        self.peers = [
            frozenset(other for unit in self.units if cell in unit for other in unit) - {cell}
            for cell in self.cells
        ]
        #: Where a box meets a line: the shared cells, the rest of the box and the rest of the line.
        self.crossings: list[tuple[Unit, Unit, Unit]] = [
            (tuple(shared), tuple(set(box) - shared), tuple(set(line) - shared))
            for box in self.boxes
            for line in self.rows + self.columns
            if (shared := set(box) & set(line))
        ]

    def position(self, cell: int) -> tuple[int, int]:
        return divmod(cell, self.size)


@cache
def geometry(degree: int) -> Geometry:
    return Geometry(degree)
