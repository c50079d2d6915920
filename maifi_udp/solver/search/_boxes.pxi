# Sorts the frontier into regions and boxes, as regions.py describes. One such arrangement serves
# for every number that a guessed cell could show.

cdef enum:
    # A state has four bits for each clue that is open: it has a filled box, and one to come.
    MOST_OPEN_CLUES = 16
    LEFT_OUT = 255

cdef struct Box:
    # Its cells, in `Frontier.cells`.
    int first, size
    int clue_count
    # For each of its clues: the bit offset in a state, and the cells that come after this box.
    uint8_t shifts[AROUND]
    uint8_t rooms[AROUND]
    # What one mine takes from a state, and the needs of the clues that begin here.
    uint64_t one_mine, opening

cdef struct Region:
    int first_box, end_box, first_cell, end_cell

# What the arrangement knows of one cell. It holds only if `visit` is that of the frontier.
cdef struct Note:
    uint32_t visit
    int first_box
    uint8_t room, shift

cdef struct Frontier:
    int *cells
    Box *boxes
    Region *regions
    int cell_count, box_count, region_count
    # False if a clue was left out for want of bits. What is certain without it is still certain.
    bint is_whole
    Note *notes
    uint32_t visit
    int *queue
    int queued
    uint64_t taken_shifts


cdef make_frontier(Frontier *frontier, Arena arena, int size):
    frontier.cells = <int *> arena.take(size, sizeof(int))
    frontier.boxes = <Box *> arena.take(size, sizeof(Box))
    frontier.regions = <Region *> arena.take(size, sizeof(Region))
    frontier.notes = <Note *> arena.zeros(size, sizeof(Note))
    frontier.queue = <int *> arena.take(size, sizeof(int))


cdef void arrange(Frontier *frontier, const Field *field) noexcept:
    """Boxes come breadth first, so that few clues are open at once."""
    frontier.cell_count = frontier.box_count = frontier.region_count = frontier.queued = 0
    frontier.visit += 1
    frontier.is_whole = True
    cdef int clue, taken = 0
    cdef Region *region
    for clue in field.clues[:field.clue_count]:
        if not field.unknown_around[clue] or frontier.notes[clue].visit == frontier.visit:
            continue
        region = &frontier.regions[frontier.region_count]
        frontier.region_count += 1
        region.first_box, region.first_cell = frontier.box_count, frontier.cell_count
        begin_clue(frontier, field, clue)
        while taken < frontier.queued:
            add_boxes_of(frontier, field, frontier.queue[taken])
            taken += 1
        region.end_box, region.end_cell = frontier.box_count, frontier.cell_count


cdef inline void add_need(Frontier *frontier, int clue) noexcept:
    """A clue has come to need one more mine since the frontier was arranged."""
    cdef Note *note = &frontier.notes[clue]
    if note.visit == frontier.visit and note.shift != LEFT_OUT:
        frontier.boxes[note.first_box].opening += <uint64_t> 1 << note.shift


cdef inline void begin_clue(Frontier *frontier, const Field *field, int clue) noexcept:
    """It begins with the box that is being made."""
    cdef uint64_t free = ~frontier.taken_shifts & 0x1111111111111111ULL
    cdef int shift = lowest_bit(free) if free else LEFT_OUT
    frontier.notes[clue] = Note(frontier.visit, frontier.box_count, BIT_COUNT[field.unknown_around[clue]], shift)
    frontier.taken_shifts |= free & -free
    frontier.is_whole &= free != 0
    frontier.queue[frontier.queued] = clue
    frontier.queued += 1


cdef inline void add_boxes_of(Frontier *frontier, const Field *field, int clue) noexcept:
    cdef int cells[AROUND]
    cdef uint64_t clues_of[AROUND]
    cdef int direction, cell, index, other, count = 0, mask = field.unknown_around[clue]
    while mask and frontier.notes[clue].room:
        direction = lowest_bit(mask)
        mask &= mask - 1
        cell = clue + field.offsets[direction]
        if frontier.notes[cell].visit != frontier.visit:
            frontier.notes[cell].visit = frontier.visit
            cells[count], clues_of[count] = cell, WINDOW[field.open_around[cell]] << WINDOW_BIT[direction]
            count += 1

    cdef int first
    for index in range(count):
        if clues_of[index]:
            first = frontier.cell_count
            for other in reversed(range(index, count)):
                if clues_of[other] == clues_of[index]:
                    frontier.cells[frontier.cell_count] = cells[other]
                    frontier.cell_count += 1
                    clues_of[other] = 0
            add_box(frontier, field, first)


cdef inline void add_box(Frontier *frontier, const Field *field, int first) noexcept:
    """Its cells are the last ones of the frontier, from `first` on."""
    cdef Box *box = &frontier.boxes[frontier.box_count]
    cdef Note *note
    cdef uint64_t one_mine = 0, opening = 0, ended = 0, bit
    cdef int clue, count = 0, size = frontier.cell_count - first
    cdef int cell = frontier.cells[first], mask = field.open_around[cell]
    while mask:
        clue = cell + field.offsets[lowest_bit(mask)]
        mask &= mask - 1
        note = &frontier.notes[clue]
        if note.visit != frontier.visit:
            begin_clue(frontier, field, clue)
        note.room -= size
        if note.shift == LEFT_OUT:
            continue
        bit = <uint64_t> 1 << note.shift
        one_mine |= bit
        if note.first_box == frontier.box_count:
            opening |= bit * (field.need[clue] & 15)
        if not note.room:
            ended |= bit
        box.shifts[count], box.rooms[count] = note.shift, note.room
        count += 1
    box.first, box.size, box.clue_count, box.one_mine, box.opening = first, size, count, one_mine, opening
    frontier.taken_shifts ^= ended
    frontier.box_count += 1
