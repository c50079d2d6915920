# Guesses that are nearly always best taken at once. ../forced.py has the stricter test that proves it.
#
# Suppose that a cell is a mine. Some other cells are then certain. If some of those mines, with this
# one, could *swap* with as many of those safe cells without changing any number that can be seen,
# then every layout that kills at this cell has a double that no play can tell from it. This one test
# finds the pair, the 2×2 block, the chain and the pseudo-50/50.
#
# In a block, two mines swap from one diagonal to the other. In a chain, each cell shares one mine with
# the next, and every mine moves one place along. In a pseudo-50/50 both cells may also be safe, and
# opening one kills only in layouts that would have ended in a coin toss.

cdef enum:
    MOST_SWAPPED = 24
    MOST_SWAPS_TRIED = 300

cdef struct Swap:
    Field *field
    # For each cell: 1 if it gives up a mine, -1 if it takes one, and otherwise 0.
    int8_t *side
    int cells[MOST_SWAPPED]
    int size, tries_left
    # Where the trail of the supposition begins.
    int supposed_from


cdef bint is_forced(Odds *odds, int8_t *side, int cell) noexcept:
    """`side` is scratch space, all 0. The odds must be worked out again afterwards."""
    cdef Swap swap
    swap.field, swap.side, swap.size = &odds.field, side, 0
    swap.tries_left, swap.supposed_from = MOST_SWAPS_TRIED, odds.field.trail_count
    settle(&odds.field, cell, MINE)
    cdef bint found = work_out(odds) == COUNTED and can_complete(&swap, cell, 0)
    undo(&odds.field, swap.supposed_from)
    return found


cdef bint can_complete(Swap *swap, int cell, int excess) noexcept:
    """Whether the swap can go unseen with this cell in it. It gives `excess` more than it takes."""
    if swap.size == MOST_SWAPPED or swap.tries_left == 0:
        return False
    cdef Field *field = swap.field
    swap.tries_left -= 1
    swap.side[cell] = 1 if field.state[cell] == MINE else -1
    swap.cells[swap.size] = cell
    swap.size += 1
    excess += swap.side[cell]

    cdef int offset, wanted, witness = find_witness(swap)
    cdef bint found = not witness and not excess
    if witness:
        # Either it joins the swap itself, or a neighbour joins that makes up for the change.
        found = field.state[witness] == SAFE and can_complete(swap, witness, excess)
        wanted = SAFE if change_at(swap, witness) > 0 else MINE
        for offset in field.offsets:
            if not found and field.state[witness + offset] == wanted and may_join(swap, witness + offset):
                found = can_complete(swap, witness + offset, excess)
    swap.size -= 1
    swap.side[cell] = 0
    return found


cdef int find_witness(const Swap *swap) noexcept:
    """A cell whose number would give the swap away, or 0."""
    cdef int cell, offset
    for cell in swap.cells[:swap.size]:
        for offset in swap.field.offsets:
            if swap.field.state[cell + offset] >= UNKNOWN and not swap.side[cell + offset]:
                if change_at(swap, cell + offset):
                    return cell + offset
    return 0


cdef inline int change_at(const Swap *swap, int cell) noexcept:
    cdef int offset, change = 0
    for offset in swap.field.offsets:
        change += swap.side[cell + offset]
    return change


cdef bint may_join(const Swap *swap, int cell) noexcept:
    """Only what the supposition settled may move. The rest is the same in every layout."""
    cdef int settled
    for settled in swap.field.trail[swap.supposed_from:swap.field.trail_count]:
        if settled == cell:
            return not swap.side[cell]
    return False
