# What knowledge.py works out, for a whole board at once. A ring of cells that count for nothing
# lies around the board, which leaves the cells in the same order.

cdef enum:
    NOTHING, NUMBER, UNKNOWN, SAFE, MINE, FIRST_BOX


@cython.final
cdef class Reading:
    cdef Arena arena
    cdef int width, height, size, unknown, mines_left
    cdef int offsets[AROUND]
    cdef int *seen
    # For a number: its unknown neighbours, and the mines among them.
    cdef int *cells_around
    cdef int *mines_around

    def __cinit__(self, info):
        width, height, mines, layout = info.width, info.height, info.mines, info.layout
        if not (0 < width and 0 < height == len(layout) and 0 <= mines <= width * height < MOST_CELLS):
            raise DoesNotFit
        self.width, self.height, self.mines_left = width, height, mines
        cdef int offset, y, cell, stride = self.width + 2
        self.size = stride * (self.height + 2)
        self.offsets = [-stride - 1, -stride, 1 - stride, -1, 1, stride - 1, stride, stride + 1]
        self.arena = Arena.__new__(Arena)
        self.seen = <int *> self.arena.zeros(3 * self.size, sizeof(int))
        self.cells_around, self.mines_around = self.seen + self.size, self.seen + 2 * self.size

        cdef Py_UCS4 shown
        for y in range(self.height):
            row = layout[y]
            if type(row) is not str or len(row) != self.width:
                raise DoesNotFit
            cell = (y + 1) * stride
            for shown in <str> row:
                cell += 1
                if shown in "012345678":
                    self.seen[cell], self.mines_around[cell] = NUMBER, <int> shown - ord("0")
                elif shown in " F":
                    self.seen[cell] = UNKNOWN
                    self.unknown += 1
                    for offset in self.offsets:
                        self.cells_around[cell + offset] += 1
                elif shown != "N":
                    raise DoesNotFit

    cdef deduce(self):
        """Settle all that follows from one number at a time."""
        # Each cell is settled once at the most, and that adds up to eight numbers.
        cdef int *to_recheck = <int *> self.arena.zeros(AROUND * self.unknown + 1, sizeof(int))
        cdef int start, number, cell, offset, beside, waiting
        cdef bint mined
        for start in range(self.size):
            to_recheck[0], waiting = start, self.seen[start] == NUMBER
            while waiting:
                waiting -= 1
                number = to_recheck[waiting]
                if not 0 <= self.mines_around[number] <= self.cells_around[number]:
                    raise DoesNotFit
                mined = self.mines_around[number] > 0
                if not self.cells_around[number] or 0 < self.mines_around[number] < self.cells_around[number]:
                    continue
                for offset in self.offsets:
                    cell = number + offset
                    if self.seen[cell] != UNKNOWN:
                        continue
                    self.seen[cell] = MINE if mined else SAFE
                    self.unknown -= 1
                    self.mines_left -= mined
                    for beside in self.offsets:
                        if self.seen[cell + beside] == NUMBER:
                            self.cells_around[cell + beside] -= 1
                            self.mines_around[cell + beside] -= mined
                            to_recheck[waiting] = cell + beside
                            waiting += 1

    cdef int write_clues(self, Clue *clues) except -1:
        cdef int number, offset, count = 0
        cdef Clue *clue
        for number in range(self.size):
            if self.seen[number] == NUMBER and self.cells_around[number]:
                if count == MAX_CLUES:
                    raise TooComplex
                clue = &clues[count]
                clue.mines = self.mines_around[number]
                count += 1
                for offset in self.offsets:
                    if self.seen[number + offset] == UNKNOWN:
                        clue.cells[clue.size] = number + offset
                        clue.size += 1
        return count
