"""The rules as docs/reference/protocol.md words them, written for plainness and not for speed."""

import hashlib


def seeded_mines(cells, mines, seed, protected):
    cells, chosen = list(cells), set()
    stream = hashlib.shake_256(str(seed).encode()).digest(8 * len(cells))
    i = 0
    while len(chosen) < mines:
        j = i + int.from_bytes(stream[8 * i : 8 * i + 8], "little") % (len(cells) - i)
        cells[i], cells[j] = cells[j], cells[i]
        if cells[i] not in protected:
            chosen.add(cells[i])
        i += 1
    return chosen


class Model:
    def __init__(self, shape, mines, first_click, seed):
        self.shape, self.count, self.first_click, self.seed = shape, mines, first_click, seed
        self.cells = [(x, y) for y, row in enumerate(shape) for x, c in enumerate(row) if c == "."]
        self.playable = set(self.cells)
        self.mines = None
        self.opened, self.flags = set(), set()
        self.state = "inprogress"

    def around(self, cell):
        block = {(cell[0] + dx, cell[1] + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        return (block - {cell}) & self.playable

    def kept_free(self, cell):
        return {"none": set(), "safe": {cell}, "opening": {cell} | self.around(cell)}[
            self.first_click
        ]

    def act(self, action, cell):
        if self.state != "inprogress" or cell in self.opened:
            return
        if action == "flag":
            self.flags.add(cell)
        elif action == "unflag":
            self.flags.discard(cell)
        elif cell not in self.flags:
            if self.mines is None:
                self.mines = seeded_mines(self.cells, self.count, self.seed, self.kept_free(cell))
            if cell in self.mines:
                self.state = "lost"
                return
            self.open(cell)
            if len(self.opened) == len(self.cells) - self.count:
                self.state = "won"

    def open(self, start):
        waiting = [start]
        while waiting:
            cell = waiting.pop()
            if cell not in self.opened and cell not in self.flags:
                self.opened.add(cell)
                if not self.around(cell) & self.mines:
                    waiting += self.around(cell)

    def shown(self, cell):
        if cell not in self.playable:
            return "N"
        if self.state == "lost" and cell in self.mines:
            return "X"
        if cell in self.opened:
            return str(len(self.around(cell) & self.mines))
        return "F" if cell in self.flags else " "

    def layout(self):
        return [
            "".join(self.shown((x, y)) for x in range(len(row))) for y, row in enumerate(self.shape)
        ]
