# The twin of regions.py. It fills the same boxes in the same order, so it gives up on the same regions.

cdef enum:
    AROUND = 8
    # A state has four bits for each clue that is open: it has a filled box, and one to come.
    MOST_OPEN_CLUES = 16

cdef struct Clue:
    int size, mines
    # In rising order.
    int cells[AROUND]

cdef struct Box:
    int size, clue_count
    int cells[AROUND]
    int clues[AROUND]
    # For each total of mines in its region, the layouts with a mine in any one of its cells.
    uint64_t *mined_ways

# A count for each number of mines from `fewest` to `most`. There is none if `most` is less.
cdef struct Ways:
    int fewest, most
    uint64_t *counts

cdef struct Region:
    Box *boxes
    int box_count, cell_count
    Ways ways

cdef struct State:
    uint64_t needs
    # To reach it, and to go on from it to the end.
    Ways beginnings, completions

cdef struct Step:
    State *before
    State *after
    int mines

cdef struct Layer:
    State *states
    # Those that lead here.
    Step *steps
    int state_count, step_count

cdef Ways NO_WAYS = Ways(1 << 20, -1, NULL)
cdef uint64_t[AROUND + 1][AROUND + 1] CHOOSE = [
    [comb(cells, mines) for mines in range(AROUND + 1)] for cells in range(AROUND + 1)
]


cdef int compare_clues(const void *left, const void *right) noexcept nogil:
    cdef const Clue *a = <const Clue *> left
    cdef const Clue *b = <const Clue *> right
    cdef int place
    for place in range(min(a.size, b.size)):
        if a.cells[place] != b.cells[place]:
            return a.cells[place] - b.cells[place]
    return a.size - b.size if a.size != b.size else a.mines - b.mines


cdef int split(Arena arena, Clue *clues, int count, Region *regions) except -1:
    """Sort the clues, group them into regions of boxes, and return how many regions there are."""
    qsort(clues, count, sizeof(Clue), compare_clues)
    cdef int index, place, cell, last_cell = 0, used = 0
    for index in range(count):
        last_cell = max(last_cell, clues[index].cells[clues[index].size - 1])

    # First each cell gets a box of its own, which `own_box` numbers from 1.
    cdef int *own_box = <int *> arena.zeros(last_cell + 1, sizeof(int))
    cdef bint *is_queued = <bint *> arena.zeros(count, sizeof(bint))
    for index in range(count):
        is_queued[index] = index and not compare_clues(&clues[index - 1], &clues[index])  # A repeat.
        for place in range(clues[index].size):
            if not own_box[clues[index].cells[place]]:
                used += 1
                own_box[clues[index].cells[place]] = used
    cdef Box *singles = <Box *> arena.zeros(used + 1, sizeof(Box))
    cdef Box *single
    for index in range(count):
        for place in range(0 if is_queued[index] else clues[index].size):
            single = &singles[own_box[clues[index].cells[place]]]
            if single.clue_count == AROUND:
                raise DoesNotFit
            single.clues[single.clue_count] = index
            single.clue_count += 1

    cdef Box *end = <Box *> arena.zeros(used, sizeof(Box))
    cdef Box *box
    cdef Box *first_of_clue
    cdef int *queue = <int *> arena.zeros(count, sizeof(int))
    cdef int start, other, taken = 0, queued = 0
    cdef Region *region = regions
    for start in range(count):
        if is_queued[start]:
            continue
        queue[queued], is_queued[start] = start, True
        queued += 1
        region.boxes = end
        while taken < queued:
            index, first_of_clue = queue[taken], end
            taken += 1
            for place in range(clues[index].size):
                cell = clues[index].cells[place]
                single = &singles[own_box[cell]]
                if single.size:
                    continue
                box = first_of_clue
                while box < end and not have_the_same_clues(box, single):
                    box += 1
                if box == end:
                    box[0] = single[0]
                    end += 1
                single.size = 1
                box.cells[box.size] = cell
                box.size += 1
                region.cell_count += 1
                for other in single.clues[:single.clue_count]:
                    if not is_queued[other]:
                        queue[queued], is_queued[other] = other, True
                        queued += 1
        region.box_count = end - region.boxes
        region += 1
    return region - regions


cdef inline bint have_the_same_clues(const Box *a, const Box *b) noexcept:
    return a.clue_count == b.clue_count and not memcmp(a.clues, b.clues, sizeof(a.clues))


cdef count_region(Arena arena, Region *region, Clue *clues, int *room, int *shifts):
    """Set its ways, and those of its boxes. The arrays are scratch space, with a 0 for each clue."""
    if region.cell_count > MAX_REGION_CELLS:
        raise TooComplex
    cdef Layer *layers = <Layer *> arena.zeros(region.box_count + 1, sizeof(Layer))
    layers[0].states, layers[0].state_count = <State *> arena.zeros(1, sizeof(State)), 1
    layers[0].states.beginnings, layers[0].states.completions = just_one(arena), NO_WAYS

    cdef int index, clue, steps_left = MAX_STEPS
    cdef uint64_t taken_shifts = 0, opening
    cdef Box *box
    for index in range(region.box_count):
        box, opening = &region.boxes[index], 0
        for clue in box.clues[:box.clue_count]:
            if not room[clue]:
                while taken_shifts >> shifts[clue] & 1:
                    shifts[clue] += 4
                    if shifts[clue] == 4 * MOST_OPEN_CLUES:
                        raise DoesNotFit
                taken_shifts |= <uint64_t> 1 << shifts[clue]
                opening |= <uint64_t> clues[clue].mines << shifts[clue]
                room[clue] = clues[clue].size
            room[clue] -= box.size
        fill_box(arena, box, opening, room, shifts, &layers[index], &layers[index + 1])
        steps_left -= layers[index + 1].step_count
        if steps_left < 0:
            raise TooComplex
        for clue in box.clues[:box.clue_count]:
            if not room[clue]:
                taken_shifts ^= <uint64_t> 1 << shifts[clue]

    region.ways = NO_WAYS
    cdef Layer *last = &layers[region.box_count]
    if last.state_count:
        region.ways = last.states.beginnings
        last.states.completions = just_one(arena)
        for index in reversed(range(region.box_count)):
            weigh_box(arena, &region.boxes[index], region.ways, &layers[index], &layers[index + 1])


cdef fill_box(
    Arena arena, Box *box, uint64_t opening, int *room, int *shifts, Layer *before, Layer *after
):
    """Make the layer after a box. `opening` holds the needs of the clues that begin with it."""
    cdef int index, clue, need, least, most, mines, bits = 2
    cdef uint64_t one_mine = 0, needs
    for clue in box.clues[:box.clue_count]:
        one_mine |= <uint64_t> 1 << shifts[clue]
    cdef int most_steps = before.state_count * (box.size + 1)
    while 1 << bits < 2 * most_steps:
        bits += 1
    cdef int *table = <int *> arena.zeros(1 << bits, sizeof(int))
    after.steps = <Step *> arena.zeros(most_steps, sizeof(Step))
    after.states = <State *> arena.zeros(most_steps, sizeof(State))

    cdef Step *step
    for index in range(before.state_count):
        needs, least, most = before.states[index].needs | opening, 0, box.size
        for clue in box.clues[:box.clue_count]:
            need = needs >> shifts[clue] & 15
            least, most = max(least, need - room[clue]), min(most, need)
        for mines in range(least, most + 1):
            step = &after.steps[after.step_count]
            after.step_count += 1
            step[0] = Step(&before.states[index], state_for(after, table, bits, needs - mines * one_mine), mines)
            widen(&step.after.beginnings, step.before.beginnings, mines)
    for index in range(after.state_count):
        allot(arena, &after.states[index].beginnings)
    for index in range(after.step_count):
        step = &after.steps[index]
        add_ways(step.after.beginnings, step.before.beginnings, step.mines, CHOOSE[box.size][step.mines])


cdef inline State *state_for(Layer *layer, int *table, int bits, uint64_t needs) noexcept:
    cdef size_t place = needs * 0x9E3779B97F4A7C15ULL >> 64 - bits
    while table[place] and layer.states[table[place] - 1].needs != needs:
        place = place + 1 & (1 << bits) - 1
    if not table[place]:
        layer.states[layer.state_count] = State(needs, NO_WAYS, NO_WAYS)
        layer.state_count += 1
        table[place] = layer.state_count
    return &layer.states[table[place] - 1]


cdef weigh_box(Arena arena, Box *box, Ways whole, Layer *before, Layer *after):
    """Count the box's mined layouts, and the completions of the layer before it."""
    cdef int index, mines
    cdef uint64_t times
    cdef Step *step
    cdef Ways mined = whole, rest, start
    allot(arena, &mined)
    box.mined_ways = mined.counts
    for index in range(after.step_count):
        step = &after.steps[index]
        widen(&step.before.completions, step.after.completions, step.mines)
    for index in range(before.state_count):
        allot(arena, &before.states[index].completions)
    for index in range(after.step_count):
        step = &after.steps[index]
        start, rest = step.before.beginnings, step.after.completions
        add_ways(step.before.completions, rest, step.mines, CHOOSE[box.size][step.mines])
        for mines in range(start.fewest, start.most + 1 if step.mines else 0):
            times = 0
            if add_product(&times, start.counts[mines - start.fewest], CHOOSE[box.size - 1][step.mines - 1]):
                raise DoesNotFit
            add_ways(mined, rest, mines + step.mines, times)


cdef Ways just_one(Arena arena) except *:
    cdef Ways ways = Ways(0, 0, NULL)
    allot(arena, &ways)
    ways.counts[0] = 1
    return ways


cdef inline void widen(Ways *ways, Ways other, int more_mines) noexcept:
    if other.fewest <= other.most:
        ways.fewest = min(ways.fewest, other.fewest + more_mines)
        ways.most = max(ways.most, other.most + more_mines)


cdef inline int allot(Arena arena, Ways *ways) except -1:
    if ways.fewest <= ways.most:
        ways.counts = <uint64_t *> arena.zeros(ways.most - ways.fewest + 1, sizeof(uint64_t))
    return 0


cdef inline int add_ways(Ways total, Ways other, int more_mines, uint64_t times) except -1:
    """`total` must be wide enough."""
    cdef int mines
    for mines in range(other.fewest, other.most + 1):
        if add_product(&total.counts[mines + more_mines - total.fewest], other.counts[mines - other.fewest], times):
            raise DoesNotFit
    return 0
