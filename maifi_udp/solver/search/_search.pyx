# cython: boundscheck=False, wraparound=False, cdivision=True
"""The search's face to Python. Each included file has one job, and uses only those before it."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.limits cimport INT_MAX
from libc.math cimport exp, fabs, lgamma, log, lround, sqrt
from libc.stdint cimport int8_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from math import comb

from maifi_udp.solver.search import answers

cdef extern from "core/portable.h":
    """
    /* Cython loops over an array with a pointer that is not const, even if the array is. */
    #if defined(__clang__)
    #pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
    #elif defined(__GNUC__)
    #pragma GCC diagnostic ignored "-Wdiscarded-qualifiers"
    #endif
    """
    int lowest_bit(uint64_t) noexcept

# Chances that differ by less than this are equal.
cdef double ROUNDING = 1e-9

include "../_memory.pxi"
include "_field.pxi"
include "_boxes.pxi"
include "_chances.pxi"
include "_endgame.pxi"
include "_forced.pxi"
include "_tosses.pxi"
include "_moves.pxi"
include "_features.pxi"
include "_judge.pxi"
include "_lookahead.pxi"


cdef int LONGEST_SIDE = 1000
_ONE_GAME = "a bot plays one game, so make a new one for each"


@cython.final
cdef class Search:
    """One game, as its player knows it. Cells are (x, y).

    `steps` bounds the work of a call. A position that cannot be counted, because it is too complex
    or because no layout fits it, gets None or an empty list from each call that needs the count.
    """

    cdef Arena arena
    cdef Odds odds
    cdef Survey survey
    cdef Judge judge
    cdef int width, height
    cdef list rows
    # Positions that looking ahead has met. A change of the key puts them all out of reach.
    cdef Known *known
    cdef uint64_t key
    # Whether `odds` is that of the position, and if so how the count ended.
    cdef bint is_worked_out
    cdef Outcome outcome

    def __init__(self, info, Judge judge not None):
        self._make(info.width, info.height, judge)
        self.odds.field.mines_left = info.mines
        cdef int x, y
        cdef str row
        for y, row in enumerate(self._checked(info.layout)):
            for x in range(self.width):
                if row[x] != "N":
                    add_cell(&self.odds.field, self._index(x, y))
        self.read(info.layout)

    def copy(self):
        cdef Search other = Search.__new__(Search)
        other._make(self.width, self.height, self.judge)
        copy_field(&other.odds.field, &self.odds.field)
        return other

    def read(self, layout):
        """Take in the cells that have opened since the last layout."""
        cdef list rows = self._checked(layout)
        cdef int x, y
        cdef str row, old_row
        for y, row in enumerate(rows):
            if row != (old_row := self.rows[y]):
                for x in range(self.width):
                    if row[x] != old_row[x] and "0" <= old_row[x] <= "8":
                        raise ValueError(f"an open cell has changed; {_ONE_GAME}")
                    if "0" <= row[x] <= "8":
                        self._show(self._index(x, y), <int> <Py_UCS4> row[x] - ord("0"))
        self.rows = rows

    def show(self, cell, int number):
        """Take in one cell that has opened."""
        self._show(self._index_of(cell), number)

    def assume(self, cell, bint is_mine):
        """Take a cell as known, unless it already is."""
        cdef int index = self._index_of(cell)
        if self.odds.field.state[index] == UNKNOWN:
            settle(&self.odds.field, index, MINE if is_mine else SAFE)
            self._note_change()

    def safe_cells(self):
        """Closed cells that are certainly safe. It counts only if one number at a time finds none."""
        cdef Field *field = &self.odds.field
        deduce(field)
        commit(field)
        if not field.safe_count:
            self._count()
        return self._cells(field.safe, field.safe_count)

    def cells_in_doubt(self):
        self._count()
        return self.odds.field.unknown

    def frontier(self):
        """The cells that touch a number and are still in doubt."""
        self._count()
        return self._cells(self.odds.frontier.cells, self.odds.frontier.cell_count)

    def risk(self, cell):
        return chance_of(&self.odds, self._index_of(cell)) if self._count_wholly() else None

    def solve_a_pocket(self, int most_layouts, long long steps):
        return self._answer(solve_a_pocket(&self.odds, most_layouts, steps)) if self._count_wholly() else None

    def solve_the_rest(self, int most_layouts, long long steps):
        return self._answer(solve_the_rest(&self.odds, most_layouts, steps)) if self._count_wholly() else None

    def forced_guesses(self, long long steps):
        """The cells at which every layout that kills was a coin toss anyway."""
        if not self._count_wholly():
            return []
        cdef Odds *odds = &self.odds
        cdef Arena scratch = Arena.__new__(Arena)
        cdef int8_t *sides = <int8_t *> scratch.zeros(odds.field.size, 1)
        cdef int index
        possible = [
            index
            for index in odds.frontier.cells[:odds.frontier.cell_count]
            if odds.chances[index] <= 0.5 + ROUNDING
        ]
        self.is_worked_out = False
        steps += odds.work
        return [self._cell(index) for index in possible if odds.work < steps and is_forced(odds, sides, index)]

    def candidates(self, int most):
        """The moves that look best without looking ahead, in falling order."""
        if not self._count() or not self.odds.field.unknown:
            return []
        cdef Shortlist shortlist
        if not list_safe_cell(&shortlist, &self.odds):
            list_guesses(&shortlist, &self.odds, &self.survey, min(max(most, 1), MOST_MOVES), LEAST_SHARE)
        return [self._cell(shortlist.moves[place].cell) for place in range(shortlist.count)]

    def prospects(self, cells, long long steps, double least_reach=1):
        """What opening each leads to, for as many of them as the steps allow.

        It follows each line of play that is reached with a chance of over `least_reach`.
        """
        if not self._count_wholly():
            return []
        cdef Odds *odds = &self.odds
        if self.known == NULL:
            self.known = <Known *> self.arena.zeros(POSITIONS_KEPT, sizeof(Known))
        cdef Lookahead ahead = Lookahead(
            odds,
            &self.survey,
            &self.judge.weights,
            self.known,
            self.key,
            odds.log_layouts,
            max(least_reach, FAINTEST_REACH),
            odds.work + steps,
        )
        cdef Prospect prospect
        risks = {cell: chance_of(odds, self._closed_index_of(cell)) for cell in cells}
        self.is_worked_out = False
        found = []
        for cell, risk in risks.items():
            prospect = prospect_of(&ahead, self._index_of(cell), risk, 1, 1)
            if odds.work > ahead.work_limit:
                break
            found.append(answers.Prospect(cell, risk, prospect.win_chance, prospect.is_living))
        return found

    def glance(self):
        """None also if no cell is in doubt."""
        if not self._count_wholly() or not self.odds.field.unknown:
            return None
        cdef Sight sight
        look(&self.odds, &self.survey, &sight)
        features = (<char *> sight.features)[:sizeof(sight.features)]
        return answers.Glance(features, sight.safety, estimate(&self.judge.weights, &sight))

    cdef _make(self, int width, int height, Judge judge):
        if not (0 <= width <= LONGEST_SIDE and 0 <= height <= LONGEST_SIDE):
            raise ValueError(f"a board of {width}x{height} cannot be searched")
        self.width, self.height, self.judge = width, height, judge
        self.arena, self.rows = Arena.__new__(Arena), [" " * width] * height
        make_field(&self.odds.field, self.arena, width, height)
        make_odds(&self.odds, self.arena)
        make_survey(&self.survey, self.arena, self.odds.field.size)

    cdef list _checked(self, layout):
        cdef list rows = list(layout)
        if len(rows) != self.height or any([len(<str?> row) != self.width for row in rows]):
            raise ValueError(f"the layout is not {self.height} rows of {self.width} cells; {_ONE_GAME}")
        return rows

    cdef inline void _show(self, int index, int number) noexcept:
        if is_closed(&self.odds.field, index):
            open_cell(&self.odds.field, index, number - mines_around(&self.odds.field, index))
            self._note_change()

    cdef inline void _note_change(self) noexcept:
        self.is_worked_out, self.key = False, scrambled(self.key)

    cdef bint _count(self) noexcept:
        """Whether there are chances, if only rough ones. No cell of the frontier is then certain."""
        cdef Field *field = &self.odds.field
        while not self.is_worked_out:
            deduce(field)
            commit(field)
            self.outcome = work_out(&self.odds)
            self.is_worked_out = not field.trail_count
        return self.outcome == COUNTED

    cdef bint _count_wholly(self) noexcept:
        return self._count() and self.odds.frontier.is_whole

    cdef _answer(self, Solution solution):
        return answers.Solution(self._cell(solution.cell), solution.wins, solution.layouts) if solution.wins else None

    cdef inline int _index(self, int x, int y) noexcept:
        return (y + 1) * self.odds.field.stride + x + 1

    cdef int _index_of(self, cell) except -1:
        cdef int x, y
        x, y = cell
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise ValueError(f"{cell} is off the board")
        return self._index(x, y)

    cdef int _closed_index_of(self, cell) except -1:
        cdef int index = self._index_of(cell)
        if not is_closed(&self.odds.field, index):
            raise ValueError(f"{cell} is not a closed cell that may be safe")
        return index

    cdef tuple _cell(self, int index):
        return index % self.odds.field.stride - 1, index // self.odds.field.stride - 1

    cdef list _cells(self, const int *indices, int count):
        cdef int index
        return [self._cell(index) for index in indices[:count]]
