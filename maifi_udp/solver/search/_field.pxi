# What a player knows of a board, in a form where a supposition is cheap to make and to take back.
# A ring of HOLE cells lies around the board, so that every cell has eight neighbours.

cdef enum:
    HOLE, MINE, UNKNOWN, SAFE, OPEN

# The directions run row by row, so the opposite of a direction is LAST_DIRECTION less it.
cdef enum:
    NORTH_WEST, NORTH, NORTH_EAST, WEST, EAST, SOUTH_WEST, SOUTH, SOUTH_EAST
    LAST_DIRECTION = 7
    AROUND = 8

cdef struct Field:
    int stride, size
    int offsets[AROUND]
    uint8_t *state
    # A bit for each direction in which the neighbour is unknown, and in which it is open.
    uint8_t *unknown_around
    uint8_t *open_around
    # For an open cell: the mines among its unknown neighbours.
    int8_t *need
    int unknown, mines_left
    # How many unknown cells have no unknown neighbour, how many have one, and so on.
    int by_neighbours[AROUND + 1]
    # The open cells that may still touch an unknown one.
    int *clues
    # The cells that were proved safe. Some may have been opened since.
    int *safe
    # The cell of each change, so that changes can be undone.
    int *trail
    int clue_count, safe_count, trail_count

cdef uint8_t[256] BIT_COUNT = [mask.bit_count() for mask in range(256)]

# A *window* is a 64-bit picture of the 8×8 cells near some place, so that the neighbourhoods of
# two cells can be compared. This is a mask of directions as a window, with its centre at bit 9.
cdef int[AROUND] WINDOW_BIT = [0, 1, 2, 8, 10, 16, 17, 18]
cdef uint64_t[256] WINDOW = [
    sum([1 << WINDOW_BIT[bit] for bit in range(AROUND) if mask >> bit & 1]) for mask in range(256)
]


cdef make_field(Field *field, Arena arena, int width, int height):
    """It is all holes, until `add_cell` has been called for each cell."""
    cdef int stride = width + 2, size = stride * (height + 2)
    field.stride, field.size = stride, size
    field.offsets = [-stride - 1, -stride, 1 - stride, -1, 1, stride - 1, stride, stride + 1]
    field.state = <uint8_t *> arena.zeros(size, 1)
    field.unknown_around = <uint8_t *> arena.zeros(size, 1)
    field.open_around = <uint8_t *> arena.zeros(size, 1)
    field.need = <int8_t *> arena.zeros(size, 1)
    field.clues = <int *> arena.take(size, sizeof(int))
    field.safe = <int *> arena.take(size, sizeof(int))
    field.trail = <int *> arena.take(2 * size, sizeof(int))


cdef void copy_field(Field *field, const Field *other) noexcept:
    """They were made with the same size. The copy cannot undo what came before."""
    memcpy(field.state, other.state, other.size)
    memcpy(field.unknown_around, other.unknown_around, other.size)
    memcpy(field.open_around, other.open_around, other.size)
    memcpy(field.need, other.need, other.size)
    memcpy(field.clues, other.clues, other.clue_count * sizeof(int))
    memcpy(field.safe, other.safe, other.safe_count * sizeof(int))
    field.clue_count, field.safe_count = other.clue_count, other.safe_count
    field.unknown, field.mines_left, field.by_neighbours = other.unknown, other.mines_left, other.by_neighbours


cdef inline void add_cell(Field *field, int cell) noexcept:
    field.state[cell] = UNKNOWN
    recount_unknown(field, cell, 1, 0)


cdef inline void settle(Field *field, int cell, int state) noexcept:
    """Note that an unknown cell is SAFE or a MINE."""
    field.state[cell] = state
    recount_unknown(field, cell, -1, -(state == MINE))
    if state == SAFE:
        field.safe[field.safe_count] = cell
        field.safe_count += 1
    field.trail[field.trail_count] = cell
    field.trail_count += 1


cdef inline void open_cell(Field *field, int cell, int need) noexcept:
    if field.state[cell] == UNKNOWN:
        settle(field, cell, SAFE)
    field.state[cell], field.need[cell] = OPEN, need
    flip_open_around(field, cell)
    field.clues[field.clue_count] = field.trail[field.trail_count] = cell
    field.clue_count += 1
    field.trail_count += 1


cdef void undo(Field *field, int trail_count) noexcept:
    """Go back to when the trail had this length."""
    cdef int cell, state
    while field.trail_count > trail_count:
        field.trail_count -= 1
        cell = field.trail[field.trail_count]
        state = field.state[cell]
        if state == OPEN:
            field.state[cell] = SAFE
            field.clue_count -= 1
            flip_open_around(field, cell)
        else:
            field.state[cell] = UNKNOWN
            field.safe_count -= state == SAFE
            recount_unknown(field, cell, 1, state == MINE)


cdef inline void recount_unknown(Field *field, int cell, int cells, int mines) noexcept:
    """A cell joins the unknown ones, or with negative numbers it leaves them."""
    cdef uint8_t *unknown_around = field.unknown_around
    cdef int direction, beside, had, mask = unknown_around[cell]
    field.unknown += cells
    field.mines_left += mines
    field.by_neighbours[BIT_COUNT[mask]] += cells
    while mask:
        had = BIT_COUNT[unknown_around[cell + field.offsets[lowest_bit(mask)]]]
        field.by_neighbours[had] -= 1
        field.by_neighbours[had + cells] += 1
        mask &= mask - 1
    for direction in range(AROUND):
        beside = cell + field.offsets[direction]
        unknown_around[beside] ^= 1 << LAST_DIRECTION - direction
        field.need[beside] += mines


cdef inline void flip_open_around(Field *field, int cell) noexcept:
    cdef int direction
    for direction in range(AROUND):
        field.open_around[cell + field.offsets[direction]] ^= 1 << LAST_DIRECTION - direction


cdef inline bint is_closed(const Field *field, int cell) noexcept:
    """Whether it may yet show a number."""
    return field.state[cell] == UNKNOWN or field.state[cell] == SAFE


cdef inline bint is_away(const Field *field, int cell) noexcept:
    """Whether it is an unknown cell that no number touches. The others are the *frontier*."""
    return field.state[cell] == UNKNOWN and not field.open_around[cell]


cdef inline bint can_be_met(const Field *field, int clue) noexcept:
    return 0 <= field.need[clue] <= BIT_COUNT[field.unknown_around[clue]]


cdef inline int mines_around(const Field *field, int cell) noexcept:
    """Those that are known."""
    cdef int offset, mines = 0
    for offset in field.offsets:
        mines += field.state[cell + offset] == MINE
    return mines


cdef void deduce(Field *field) noexcept:
    """Settle all that follows from one number at a time."""
    cdef int index, clue, mask, state, changes = -1
    while changes != field.trail_count:
        changes = field.trail_count
        for index in range(field.clue_count):
            clue = field.clues[index]
            mask = field.unknown_around[clue]
            if field.need[clue] == 0 or field.need[clue] == BIT_COUNT[mask]:
                state = MINE if field.need[clue] else SAFE
                while mask:
                    settle(field, clue + field.offsets[lowest_bit(mask)], state)
                    mask &= mask - 1


cdef void commit(Field *field) noexcept:
    """Make the changes final, and drop the clues that are used up and the cells that were opened."""
    cdef int cell, clues = 0, safe = 0
    for cell in field.clues[:field.clue_count]:
        field.clues[clues] = cell
        clues += field.unknown_around[cell] != 0
    for cell in field.safe[:field.safe_count]:
        field.safe[safe] = cell
        safe += field.state[cell] == SAFE
    field.clue_count, field.safe_count, field.trail_count = clues, safe, 0
