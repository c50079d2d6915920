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
    # The numbers whose neighbours have changed. A cell is settled only once, which adds up to eight.
    cdef int *to_recheck
    cdef int waiting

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
        self.to_recheck = <int *> self.arena.take(AROUND * self.unknown + 1, sizeof(int))

    cdef int cell_at(self, int place) noexcept:
        """`place` is `y * width + x`."""
        return place + self.width + 3 + 2 * (place // self.width)

    cdef deduce(self):
        """Settle all that follows from one number at a time."""
        cdef int number
        for number in range(self.size):
            if self.seen[number] == NUMBER:
                self.to_recheck[0], self.waiting = number, 1
                self.recheck()

    cdef read_again(self, int y, str row):
        """Take in the cells of a row that have opened since, and deduce what follows."""
        if len(row) != self.width:
            raise DoesNotFit
        cdef int offset, cell = self.cell_at(y * self.width) - 1
        cdef Py_UCS4 shown
        for shown in row:
            cell += 1
            if shown in "012345678" and self.seen[cell] != NUMBER:
                if self.seen[cell] == UNKNOWN:
                    self.settle(cell, False)
                    self.recheck()
                if self.seen[cell] != SAFE:
                    raise DoesNotFit
                self.seen[cell] = NUMBER
                self.cells_around[cell], self.mines_around[cell] = 0, <int> shown - ord("0")
                for offset in self.offsets:
                    self.cells_around[cell] += self.seen[cell + offset] == UNKNOWN
                    self.mines_around[cell] -= self.seen[cell + offset] == MINE
                self.to_recheck[0], self.waiting = cell, 1
                self.recheck()

    cdef int recheck(self) except -1:
        cdef int number, offset
        cdef bint mined
        while self.waiting:
            self.waiting -= 1
            number = self.to_recheck[self.waiting]
            if not 0 <= self.mines_around[number] <= self.cells_around[number]:
                raise DoesNotFit
            mined = self.mines_around[number] > 0
            if self.cells_around[number] and (not mined or self.mines_around[number] == self.cells_around[number]):
                for offset in self.offsets:
                    if self.seen[number + offset] == UNKNOWN:
                        self.settle(number + offset, mined)
        return 0

    cdef void settle(self, int cell, bint mined) noexcept:
        cdef int offset
        self.seen[cell] = MINE if mined else SAFE
        self.unknown -= 1
        self.mines_left -= mined
        for offset in self.offsets:
            if self.seen[cell + offset] == NUMBER:
                self.cells_around[cell + offset] -= 1
                self.mines_around[cell + offset] -= mined
                self.to_recheck[self.waiting] = cell + offset
                self.waiting += 1

    cdef int write_clues(self, Clue *clues) except -1:
        cdef int number, offset, count = 0
        cdef Clue *clue
        for number in range(self.size):
            if self.seen[number] == NUMBER and self.cells_around[number]:
                if count == MAX_CLUES:
                    raise TooComplex
                clue = &clues[count]
                clue.size, clue.mines = 0, self.mines_around[number]
                count += 1
                for offset in self.offsets:
                    if self.seen[number + offset] == UNKNOWN:
                        clue.cells[clue.size] = number + offset
                        clue.size += 1
        return count
