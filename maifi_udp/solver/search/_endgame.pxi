# Perfect play of a few cells: list their layouts, and find the guess that wins the most of them.
#
# A cell is *living* in a set of layouts if it shows different numbers in two of them. Opening any
# other tells nothing, so a set with no living cell wins just one of its layouts.

cdef enum:
    MOST_ENDGAME_CELLS = 64
    NUMBER_BITS = 4

# Each mask has a bit for each cell.
cdef struct Layout:
    uint64_t mines
    # The numbers that the cells would show, a binary digit at a time.
    uint64_t digits[NUMBER_BITS]
    # Random. The sum of these names a set of layouts.
    uint64_t key

# Of a set of layouts.
cdef struct Overview:
    uint64_t living, ever_mined, key

cdef struct Solved:
    uint64_t key
    # If it is not exact, the set wins this many at the most.
    int wins
    bint is_exact

cdef struct Solution:
    int cell, wins, layouts


@cython.final
cdef class Endgame:
    cdef Arena arena
    cdef Field *field
    cdef int cells[MOST_ENDGAME_CELLS]
    cdef uint64_t neighbours[MOST_ENDGAME_CELLS]
    cdef Layout *layouts
    cdef Solved *solved
    cdef int cell_count, layout_count, most_layouts, best_cell
    cdef uint64_t solved_mask
    # The search gives up once this is below 0.
    cdef long long steps_left

    cdef Solution solve(self, Field *field, const int *cells, int count, int mines, int layouts, long long steps) except *:
        """These cells hold these mines in this many layouts. The solution has no wins if it gave up."""
        self.arena, self.field, self.steps_left = Arena.__new__(Arena), field, steps
        self.cell_count, self.most_layouts = count, layouts
        cdef int index, other, offset
        for index in range(count):
            self.cells[index] = cells[index]
            for other in range(count):
                for offset in field.offsets:
                    if cells[index] + offset == cells[other]:
                        self.neighbours[index] |= <uint64_t> 1 << other
        self.layouts = <Layout *> self.arena.take(layouts, sizeof(Layout))
        self.list_layouts(0, mines, Layout(0, [0, 0, 0, 0], 0))
        if self.steps_left < 0 or self.layout_count != layouts:
            return Solution(0, 0, layouts)

        self.solved_mask = 15
        while self.solved_mask < 16 * <uint64_t> layouts:
            self.solved_mask += self.solved_mask + 1
        self.solved = <Solved *> self.arena.zeros(self.solved_mask + 1, sizeof(Solved))
        # Each guess sorts its set into the space after it, and no cell is opened twice.
        cdef int *everything = <int *> self.arena.take((count + 1) * layouts, sizeof(int))
        for index in range(layouts):
            everything[index] = index
        cdef uint64_t living = self.overview(everything, layouts).living
        cdef int wins = self.best_guess(everything, layouts, living or ~<uint64_t> 0 >> 64 - count, 0, everything + layouts)
        return Solution(self.cells[self.best_cell], wins if self.steps_left >= 0 else 0, layouts)

    cdef void list_layouts(self, int index, int mines_left, Layout layout) noexcept:
        self.steps_left -= 8
        if not 0 <= mines_left <= self.cell_count - index or self.steps_left < 0:
            return
        if index == self.cell_count:
            if self.layout_count < self.most_layouts:
                layout.key = scrambled(layout.mines)
                self.layouts[self.layout_count] = layout
            self.layout_count += 1
            return
        cdef int digit, changes = self.field.trail_count
        if self.suppose(self.cells[index], SAFE):
            self.list_layouts(index + 1, mines_left, layout)
        undo(self.field, changes)
        cdef uint64_t carry = self.neighbours[index]
        if self.suppose(self.cells[index], MINE):
            layout.mines |= <uint64_t> 1 << index
            for digit in range(NUMBER_BITS):
                layout.digits[digit], carry = layout.digits[digit] ^ carry, layout.digits[digit] & carry
            self.list_layouts(index + 1, mines_left - 1, layout)
        undo(self.field, changes)

    cdef inline bint suppose(self, int cell, int state) noexcept:
        """Settle a cell, and say whether its numbers allow that."""
        settle(self.field, cell, state)
        cdef int mask = self.field.open_around[cell]
        while mask and can_be_met(self.field, cell + self.field.offsets[lowest_bit(mask)]):
            mask &= mask - 1
        return not mask

    cdef inline Overview overview(self, const int *members, int count) noexcept:
        cdef uint64_t[NUMBER_BITS] ones = [0, 0, 0, 0], zeros = [0, 0, 0, 0]
        cdef Overview found = Overview(0, 0, 0)
        cdef const Layout *layout
        cdef int member, digit
        for member in members[:count]:
            layout = &self.layouts[member]
            found.ever_mined |= layout.mines
            found.key += layout.key
            for digit in range(NUMBER_BITS):
                ones[digit] |= layout.digits[digit] & ~layout.mines
                zeros[digit] |= ~(layout.digits[digit] | layout.mines)
        for digit in range(NUMBER_BITS):
            found.living |= ones[digit] & zeros[digit]
        return found

    cdef int wins(self, const int *members, int count, int to_beat, int *space) noexcept:
        """How many of these layouts perfect play wins.

        Here and below, a result that does not pass `to_beat` may be too high.
        """
        if count == 1 or count <= to_beat or self.steps_left < 0:
            return count
        self.steps_left -= count
        cdef Overview found = self.overview(members, count)
        if not found.living:
            return 1
        if count == 2:
            return 2
        cdef Solved *solved = &self.solved[found.key & self.solved_mask]
        if solved.key == found.key and (solved.is_exact or solved.wins <= to_beat):
            return solved.wins
        cdef uint64_t free = found.living & ~found.ever_mined
        cdef int wins
        if free:
            wins = self.wins_by_opening(members, count, lowest_bit(free), to_beat, space)
        else:
            wins = self.best_guess(members, count, found.living, to_beat, space)
        solved[0] = Solved(found.key, wins, wins > to_beat)
        return wins

    cdef int best_guess(self, const int *members, int count, uint64_t choices, int to_beat, int *space) noexcept:
        cdef int mined[MOST_ENDGAME_CELLS]
        cdef int member, cell, wins, best_cell = 0
        cdef uint64_t mask
        memset(mined, 0, sizeof(mined))
        self.steps_left -= 2 * count
        for member in members[:count]:
            mask = self.layouts[member].mines & choices
            while mask:
                mined[lowest_bit(mask)] += 1
                mask &= mask - 1
        while choices:
            cell, mask = lowest_bit(choices), choices
            while mask:
                if mined[lowest_bit(mask)] < mined[cell]:
                    cell = lowest_bit(mask)
                mask &= mask - 1
            if count - mined[cell] <= to_beat:
                break
            choices ^= <uint64_t> 1 << cell
            wins = self.wins_by_opening(members, count, cell, to_beat, space)
            if wins > to_beat:
                to_beat, best_cell = wins, cell
        self.best_cell = best_cell  # The outermost call ends last.
        return to_beat

    cdef int wins_by_opening(self, const int *members, int count, int cell, int to_beat, int *space) noexcept:
        cdef int sizes[AROUND + 2]
        cdef int starts[AROUND + 2]
        cdef int member, shown, smallest, end = 0
        memset(sizes, 0, sizeof(sizes))
        self.steps_left -= count + 10
        for member in members[:count]:
            sizes[shown_at(&self.layouts[member], cell)] += 1
        for shown in range(AROUND + 2):
            end += sizes[shown]
            starts[shown] = end
        for member in members[:count]:
            shown = shown_at(&self.layouts[member], cell)
            starts[shown] -= 1
            space[starts[shown]] = member

        # Small parts are cheap, and what they lose makes the large ones quicker to rule out.
        cdef int hope = count - sizes[AROUND + 1]
        while hope > to_beat:
            smallest = -1
            for shown in range(AROUND + 1):
                if sizes[shown] > 1 and (smallest < 0 or sizes[shown] < sizes[smallest]):
                    smallest = shown
            if smallest < 0:
                break
            hope -= sizes[smallest]
            hope += self.wins(space + starts[smallest], sizes[smallest], max(0, to_beat - hope), space + count)
            sizes[smallest] = 0
        return hope


cdef inline int shown_at(const Layout *layout, int cell) noexcept:
    """The cell's number, or for a mine one more than any number."""
    cdef int digit, number = 0
    for digit in range(NUMBER_BITS):
        number |= (layout.digits[digit] >> cell & 1) << digit
    return AROUND + 1 if layout.mines >> cell & 1 else number


cdef inline uint64_t scrambled(uint64_t bits) noexcept:
    """The output step of SplitMix64."""
    bits += 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef Solution solve_the_rest(Odds *odds, int most_layouts, long long steps) except *:
    cdef Field *field = &odds.field
    if not 0 < field.unknown <= MOST_ENDGAME_CELLS or odds.log_layouts > log(most_layouts + 0.5):
        return Solution(0, 0, 0)
    cdef int cells[MOST_ENDGAME_CELLS]
    cdef int cell, count = odds.frontier.cell_count
    memcpy(cells, odds.frontier.cells, count * sizeof(int))
    for cell in range(field.size):
        if is_away(field, cell):
            cells[count] = cell
            count += 1
    return Endgame().solve(field, cells, count, field.mines_left, lround(exp(odds.log_layouts)), steps)


cdef Solution solve_a_pocket(Odds *odds, int most_layouts, long long steps) except *:
    """A pocket is a region with a fixed total and no unknown neighbour. Nothing else bears on it."""
    cdef Region *region
    cdef Ways ways
    cdef int index, count
    cdef int *cells
    for index in range(odds.frontier.region_count):
        region, ways = &odds.frontier.regions[index], odds.tallies[index].last.ways
        cells, count = odds.frontier.cells + region.first_cell, region.end_cell - region.first_cell
        if span(ways) == 1 and ways.counts[0] <= most_layouts and count <= MOST_ENDGAME_CELLS:
            if is_sealed(&odds.field, cells, count):
                return Endgame().solve(&odds.field, cells, count, ways.fewest, <int> ways.counts[0], steps)
    return Solution(0, 0, 0)


cdef bint is_sealed(const Field *field, const int *cells, int count) noexcept:
    cdef int cell, other, offset, outside
    for cell in cells[:count]:
        outside = BIT_COUNT[field.unknown_around[cell]]
        for other in cells[:count]:
            for offset in field.offsets:
                outside -= cell + offset == other
        if outside:
            return False
    return True
