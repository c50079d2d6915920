# cython: boundscheck=False, wraparound=False, cdivision=True
"""The twin of counting.py.

Its counts are exact too, so that ties fall the same way in both cores. A frontier's layouts are
counted in 64 bits, which holds nearly any position of an expert board. The plain code takes the rest.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

from functools import lru_cache
from math import comb

from maifi_udp.solver import counting as plain, regions as plain_regions
from maifi_udp.solver.regions import TooComplex

cdef int MAX_CLUES = plain.MAX_CLUES
cdef int MAX_REGION_CELLS = plain_regions.MAX_REGION_CELLS
cdef int MAX_STEPS = plain_regions.MAX_STEPS
# Far past any board. It keeps sums of cells and mines within an int.
cdef int MOST_CELLS = 1 << 24


class DoesNotFit(Exception):
    """This is a case for the plain code."""


include "_memory.pxi"
include "_numbers.pxi"
include "_regions.pxi"
include "_reading.pxi"


@cython.final
cdef class Count:
    """All the layouts of a position, and those that mine each box."""

    cdef Arena arena
    cdef int limbs, box_count
    cdef Box *boxes
    cdef uint64_t *layouts
    # One number for each box.
    cdef uint64_t *mined
    # NULL if every unknown cell is under a clue.
    cdef uint64_t *elsewhere

    cdef uint64_t *numbers(self, int count) except NULL:
        return <uint64_t *> self.arena.zeros(count * self.limbs, sizeof(uint64_t))

    cdef solve(self, Clue *clues, int clue_count, int unknown, int mines):
        cdef Arena arena = Arena.__new__(Arena)
        # No count reaches 2 ** unknown, and the spare limb takes a factor before it is divided out.
        self.arena, self.limbs = arena, max(unknown, 0) // 64 + 2
        self.layouts = self.numbers(1)
        cdef Region *regions = <Region *> arena.zeros(clue_count, sizeof(Region))
        cdef int index, region_count = split(arena, clues, clue_count, regions)
        cdef int *scratch = <int *> arena.zeros(2 * clue_count, sizeof(int))
        cdef bint is_possible = True
        for index in range(region_count):
            count_region(arena, &regions[index], clues, scratch, scratch + clue_count)
            is_possible &= regions[index].ways.counts != NULL
            unknown -= regions[index].cell_count
        if unknown < 0:
            raise DoesNotFit
        if is_possible:
            self.join(regions, region_count, unknown, mines)

    cdef join(self, Region *regions, int region_count, int away, int mines):
        cdef int index, taken, limbs = self.limbs
        cdef Ways ways
        # before[i]: the ways to fill the regions before the i-th.
        cdef Ways *before = <Ways *> self.arena.zeros(region_count + 1, sizeof(Ways))
        before[0] = just_one(self.arena)
        for index in range(region_count):
            ways = regions[index].ways
            before[index + 1] = Ways(before[index].fewest + ways.fewest, before[index].most + ways.most, NULL)
            allot(self.arena, &before[index + 1])
            for taken in range(ways.fewest, ways.most + 1):
                add_ways(before[index + 1], before[index], taken, ways.counts[taken - ways.fewest])
            self.box_count += regions[index].box_count
        self.boxes, self.mined = regions[0].boxes if region_count else NULL, self.numbers(self.box_count)

        ways = before[region_count]
        cdef int spare = mines - ways.fewest
        # The t-th of `after`: the ways to fill all later cells once t spare mines are gone.
        cdef uint64_t *after = self.binomials(away, spare, span(ways))
        self.add_dot(self.layouts, ways.counts, span(ways), after)
        cdef uint64_t *weighted
        if away:
            self.elsewhere, weighted = self.numbers(1), self.numbers(span(ways))
            for taken in range(min(span(ways), spare)):
                add_multiple(weighted + taken * limbs, after + taken * limbs, spare - taken, limbs)
            self.add_dot(self.elsewhere, ways.counts, span(ways), weighted)
            divide(self.elsewhere, away, limbs)
        for index in reversed(range(region_count)):
            after = self.weigh_region(&regions[index], before[index], after)

    cdef uint64_t *weigh_region(self, Region *region, Ways earlier, uint64_t *after) except NULL:
        """Count the layouts that mine its boxes, and return `after` for the region before it."""
        cdef int index, taken, limbs = self.limbs, width = span(region.ways)
        cdef uint64_t *outside = self.numbers(width)
        for taken in range(width):
            self.add_dot(outside + taken * limbs, earlier.counts, span(earlier), after + taken * limbs)
        cdef uint64_t *mined = self.mined + (region.boxes - self.boxes) * limbs
        for index in range(region.box_count):
            self.add_dot(mined + index * limbs, region.boxes[index].mined_ways, width, outside)
        cdef uint64_t *from_here = self.numbers(span(earlier))
        for taken in range(span(earlier)):
            self.add_dot(from_here + taken * limbs, region.ways.counts, width, after + taken * limbs)
        return from_here

    cdef uint64_t *binomials(self, int cells, int mines, int count) except NULL:
        """C(cells, mines), C(cells, mines - 1) and so on, each from the one before."""
        cdef uint64_t *values = self.numbers(count)
        cdef uint64_t *value
        cdef int taken, most = min(mines, cells)
        for taken in range(most, max(mines - count, -1), -1):
            value = values + (mines - taken) * self.limbs
            if taken == most:
                set_binomial(value, cells, taken, self.limbs)
            else:
                add_multiple(value, value - self.limbs, taken + 1, self.limbs)
                divide(value, cells - taken, self.limbs)
        return values

    cdef void add_dot(self, uint64_t *total, const uint64_t *factors, int count, const uint64_t *numbers) noexcept:
        cdef int place
        for place in range(count):
            add_multiple(total, numbers + place * self.limbs, factors[place], self.limbs)

    cdef const uint64_t *mined_in(self, int cell) noexcept:
        """The layouts that mine an unknown cell."""
        cdef int index, other
        for index in range(self.box_count):
            for other in self.boxes[index].cells[:self.boxes[index].size]:
                if other == cell:
                    return self.mined + index * self.limbs
        return self.elsewhere

    cdef double chance(self, int cell) except -1:
        cdef const uint64_t *mined = self.mined_in(cell)
        if is_zero(mined, self.limbs):
            return 0
        return as_int(mined, self.limbs) / as_int(self.layouts, self.limbs)

    cdef object lowest_risk(self):
        cdef const uint64_t *lowest = self.elsewhere
        cdef int index
        for index in range(self.box_count):
            if lowest == NULL or is_less(self.mined + index * self.limbs, lowest, self.limbs):
                lowest = self.mined + index * self.limbs
        return 0 if lowest == NULL else as_int(lowest, self.limbs)


cdef inline int span(Ways ways) noexcept:
    return ways.most - ways.fewest + 1


cdef Count counted(Clue *clues, int clue_count, int unknown, int mines):
    cdef Count count = Count.__new__(Count)
    count.solve(clues, clue_count, unknown, mines)
    return count


cdef class Position:
    cdef list _clues
    cdef int _unknown, _mines
    cdef object _plain

    def __init__(self, clues, int unknown, int mines):
        if len(clues) > MAX_CLUES:
            raise TooComplex
        self._clues, self._unknown, self._mines = list(clues), unknown, mines

    def odds(self):
        cdef Arena arena = Arena.__new__(Arena)
        cdef Clue *clues = <Clue *> arena.zeros(len(self._clues), sizeof(Clue))
        cdef Count count
        try:
            count = counted(clues, self._copy_clues(clues, -1), self._unknown, self._mines)
        except DoesNotFit:
            return self._in_plain_code().odds()
        cdef int index, cell
        frontier = {}
        for index in range(count.box_count):
            mined = as_int(count.mined + index * count.limbs, count.limbs)
            for cell in count.boxes[index].cells[:count.boxes[index].size]:
                frontier[cell] = mined
        elsewhere = None if count.elsewhere == NULL else as_int(count.elsewhere, count.limbs)
        return plain.Odds(as_int(count.layouts, count.limbs), frontier, elsewhere)

    def outlook(self, cell, around):
        cdef Arena arena = Arena.__new__(Arena)
        cdef Clue *others = <Clue *> arena.zeros(len(self._clues), sizeof(Clue))
        cdef Clue *clues = <Clue *> arena.zeros(len(self._clues) + 1, sizeof(Clue))
        cdef Count count
        cdef int number, clue_count
        outcomes = []
        try:
            clue_count = self._copy_clues(others, cell)
            for number in range(len(around) + 1):
                memcpy(clues, others, clue_count * sizeof(Clue))
                set_clue(&clues[clue_count], around, number, -1)
                count = counted(clues, clue_count + bool(around), self._unknown - 1, self._mines)
                outcomes.append((as_int(count.layouts, count.limbs), count.lowest_risk()))
        except DoesNotFit:
            return self._in_plain_code().outlook(cell, around)
        return outcomes

    cdef int _copy_clues(self, Clue *clues, int left_out) except -1:
        """Less one cell, and less any clue that has no other. Returns how many there are."""
        if not (0 <= self._unknown < MOST_CELLS and 0 <= self._mines < MOST_CELLS):
            raise DoesNotFit
        cdef int count = 0
        for cells, mines in self._clues:
            if not cells:
                raise DoesNotFit
            set_clue(&clues[count], cells, mines, left_out)
            count += clues[count].size > 0
        return count

    cdef _in_plain_code(self):
        if self._plain is None:
            self._plain = plain.Position(self._clues, self._unknown, self._mines)
        return self._plain


cdef set_clue(Clue *clue, cells, int mines, int left_out):
    cdef int cell, place
    clue.size, clue.mines = 0, mines
    if not 0 <= mines <= AROUND:
        raise DoesNotFit
    for cell in cells:
        if clue.size == AROUND or not 0 <= cell < MOST_CELLS:
            raise DoesNotFit
        if cell != left_out:
            place = clue.size
            while place and clue.cells[place - 1] > cell:
                clue.cells[place] = clue.cells[place - 1]
                place -= 1
            clue.cells[place] = cell
            clue.size += 1


def mine_probabilities(info):
    """The chance of a mine under each closed or flagged cell (x, y) of a game in progress.

    The cells come row by row. Raises `TooComplex` on a huge frontier.
    """
    try:
        return probabilities(Reading(info))
    except DoesNotFit:
        return plain.mine_probabilities(info)


def plainly_safe(info):
    cdef Reading board
    cdef int cell
    try:
        board = Reading(info)
        board.deduce()
    except DoesNotFit:
        return plain.plainly_safe(info)
    cdef list positions = _positions(board.width, board.height)
    return {positions[cell] for cell in range(board.size) if board.seen[cell] == SAFE}


cdef class Risks:
    cdef Reading _board
    cdef list _rows
    # For each cell of the reading, whether a count has proved it safe. The reading is not told,
    # so that it gives up on the same positions as one that is made afresh.
    cdef char *_counted_safe
    # It takes over for good if anything does not fit.
    cdef object _plain

    def is_known_safe(self, int x, int y):
        if self._plain is not None and self._plain.is_known_safe(x, y):
            return True
        if self._board is None or not (0 <= x < self._board.width and 0 <= y < self._board.height):
            return False
        cdef int cell = self._board.cell_at(y * self._board.width + x)
        return self._board.seen[cell] == SAFE or self._counted_safe[cell] != 0

    def at(self, info, int x, int y):
        if self._plain is None:
            try:
                self._read(info)
                return self._count(x, y)
            except DoesNotFit:
                self._plain = plain.Risks()
        return self._plain.at(info, x, y)

    cdef _read(self, info):
        cdef int y
        cdef list rows = list(info.layout)
        cdef Reading board = self._board
        if board is None:
            board = Reading(info)
            board.deduce()
            self._counted_safe = <char *> board.arena.zeros(board.size, 1)
            self._board = board
        elif len(rows) != board.height:
            raise DoesNotFit
        else:
            for y in range(board.height):
                if rows[y] != self._rows[y]:
                    board.read_again(y, rows[y])
        self._rows = rows

    cdef double _count(self, int x, int y) except -1:
        cdef Reading board = self._board
        if not (0 <= x < board.width and 0 <= y < board.height):
            raise DoesNotFit
        cdef int other, cell = board.cell_at(y * board.width + x)
        if board.seen[cell] == SAFE or self._counted_safe[cell]:
            return 0
        if board.seen[cell] < UNKNOWN:
            raise DoesNotFit
        cdef Count count = count_of(board)
        if count.elsewhere != NULL and is_zero(count.elsewhere, count.limbs):
            for other in range(board.size):
                self._counted_safe[other] = board.seen[other] == UNKNOWN
        cdef int index
        for index in range(count.box_count):
            for other in count.boxes[index].cells[:count.boxes[index].size]:
                self._counted_safe[other] = is_zero(count.mined + index * count.limbs, count.limbs)
        return 1 if board.seen[cell] == MINE else count.chance(cell)


cdef class Supposition:
    cdef readonly set frontier, away
    cdef Reading _board
    cdef Count _count
    # If a count does not fit, the plain code takes over, and is told all that was supposed.
    cdef object _info, _plain
    cdef list _supposed

    def __init__(self, info):
        self._info, self._supposed = info, []
        try:
            self._board = Reading(info)
            self._sort_the_cells()
            self._board.deduce()
        except DoesNotFit:
            self._hand_over()

    cdef _sort_the_cells(self):
        cdef Reading board = self._board
        cdef int place, cell, offset
        cdef bint touches
        self.frontier, self.away = set(), set()
        for place in range(board.width * board.height):
            cell, touches = board.cell_at(place), False
            if board.seen[cell] == UNKNOWN:
                for offset in board.offsets:
                    touches |= board.seen[cell + offset] == NUMBER
                (self.frontier if touches else self.away).add(place)

    def chance(self, int place):
        if self._plain is not None:
            return self._plain.chance(place)
        cdef int cell = self._cell(place)
        if self._board.seen[cell] != UNKNOWN:
            return float(self._board.seen[cell] == MINE)
        if self._count is None:
            try:
                self._count = count_of(self._board)
            except (DoesNotFit, TooComplex):
                return self._hand_over().chance(place)
        return self._count.chance(cell)

    def suppose(self, int place, *, bint is_mined):
        if self._plain is not None:
            return self._plain.suppose(place, is_mined=is_mined)
        cdef int cell = self._cell(place)
        if self._board.seen[cell] != UNKNOWN:
            return
        self._supposed.append((place, is_mined))
        if self._count is not None and 0 < self._count.chance(cell) < 1:
            self._count = None
        self._board.settle(cell, is_mined)
        try:
            self._board.recheck()
        except DoesNotFit:
            self._hand_over()

    cdef int _cell(self, int place) except -1:
        if not 0 <= place < self._board.width * self._board.height:
            raise IndexError(place)
        return self._board.cell_at(place)

    cdef _hand_over(self):
        self._plain = plain.Supposition(self._info)
        self.frontier, self.away = self._plain.frontier, self._plain.away
        for place, is_mined in self._supposed:
            self._plain.suppose(place, is_mined=is_mined)
        return self._plain


cdef Count count_of(Reading board):
    """It must have deduced all that it can."""
    cdef Arena arena = Arena.__new__(Arena)
    cdef Clue *clues = <Clue *> arena.take(min(board.size, MAX_CLUES + 1), sizeof(Clue))
    cdef Count count = counted(clues, board.write_clues(clues), board.unknown, board.mines_left)
    if is_zero(count.layouts, count.limbs):
        raise DoesNotFit
    return count


cdef dict probabilities(Reading board):
    board.deduce()
    cdef int index, cell
    cdef Count count = count_of(board)
    layouts = as_int(count.layouts, count.limbs)

    # What each cell has in `board.seen` picks its chance from this list.
    cdef list chances = [None] * FIRST_BOX
    chances[SAFE], chances[MINE] = 0.0, 1.0
    if count.elsewhere != NULL:
        chances[UNKNOWN] = as_int(count.elsewhere, count.limbs) / layouts
    for index in range(count.box_count):
        chances.append(as_int(count.mined + index * count.limbs, count.limbs) / layouts)
        for cell in count.boxes[index].cells[:count.boxes[index].size]:
            board.seen[cell] = FIRST_BOX + index

    cdef list positions = _positions(board.width, board.height)
    cdef dict by_position = {}
    for cell in range(board.size):
        if board.seen[cell] >= UNKNOWN:
            by_position[positions[cell]] = chances[board.seen[cell]]
    return by_position


@lru_cache(maxsize=2)
def _positions(width, height):
    """The (x, y) of each cell of a `Reading`."""
    return [(x, y) for y in range(-1, height + 1) for x in range(-1, width + 1)]
