# The chance of a mine under each cell, by the method of regions.py and counting.py.
#
# Those count in whole numbers, so that both cores agree. A search counts thousands of positions for
# one guess, so it uses floating point. Certainty stays exact, since only a sum of nothing is 0.

cdef enum:
    # Past these a position is too complex. A region's count stays below 2 ** MOST_REGION_CELLS.
    MOST_STEPS = 1 << 17
    MOST_NUMBERS = 1 << 20
    MOST_REGION_CELLS = 1000
    STATE_TABLE_BITS = 12
    MOST_STATES_IN_A_LAYER = 1 << 11

cdef enum Outcome:
    COUNTED, IMPOSSIBLE, TOO_COMPLEX

# A number for each total of mines from `fewest` to `most`.
cdef struct Ways:
    int fewest, most
    double *counts

# A partial layout. After the ways to reach it come as many weights, of the ways to go on from it.
cdef struct State:
    uint64_t needs
    Ways ways

cdef struct Step:
    State *before
    State *after
    int mines

cdef struct Tally:
    State *last
    # Its own ways, tilted and scaled, and those of all the regions before it together.
    Ways own, earlier
    double scale

cdef struct Odds:
    Field field
    Frontier frontier
    # The results. `chances` holds only for the frontier.
    double log_layouts, away_chance, away_variance
    double *chances
    int away
    # Steps taken so far, which is what bounds a search.
    long long work

    State *states
    Step *steps
    double *numbers
    int state_count, step_count, number_count
    int *first_step_of_box
    Tally *tallies
    # A state's place here holds its serial number, so the table never has to be cleared.
    uint64_t *table
    uint64_t serial
    double tilt

cdef double[AROUND + 1][AROUND + 1] CHOOSE = [
    [comb(cells, mines) for mines in range(AROUND + 1)] for cells in range(AROUND + 1)
]
# Under this, rounding towards 0 could pass for certainty.
cdef double FAINTEST = 1e-200


cdef make_odds(Odds *odds, Arena arena):
    cdef int size = odds.field.size
    make_frontier(&odds.frontier, arena, size)
    odds.chances = <double *> arena.take(size, sizeof(double))
    odds.states = <State *> arena.take(MOST_STEPS + size, sizeof(State))
    odds.steps = <Step *> arena.take(MOST_STEPS, sizeof(Step))
    odds.numbers = <double *> arena.take(MOST_NUMBERS, sizeof(double))
    odds.first_step_of_box = <int *> arena.take(size + 1, sizeof(int))
    odds.tallies = <Tally *> arena.take(size + 1, sizeof(Tally))
    odds.table = <uint64_t *> arena.zeros(1 << STATE_TABLE_BITS, sizeof(uint64_t))
    odds.serial = 1


cdef inline double chance_of(const Odds *odds, int cell) noexcept:
    """A hole counts as a mine here, since neither will ever show a number."""
    if odds.field.state[cell] != UNKNOWN:
        return odds.field.state[cell] < UNKNOWN
    return odds.chances[cell] if odds.field.open_around[cell] else odds.away_chance


cdef Outcome work_out(Odds *odds) noexcept:
    arrange(&odds.frontier, &odds.field)
    return count_and_settle(odds)


cdef Outcome count_and_settle(Odds *odds) noexcept:
    """Count the layouts of the arrangement, and settle every cell that is certain."""
    cdef Field *field = &odds.field
    cdef Frontier *frontier = &odds.frontier
    odds.serial += odds.state_count
    odds.state_count = odds.step_count = odds.number_count = 0
    odds.away = field.unknown - frontier.cell_count
    cdef Outcome outcome = COUNTED
    cdef int index, cell
    for index in range(frontier.region_count):
        if outcome == COUNTED:
            outcome = count_region(odds, index)
    if outcome == COUNTED:
        outcome = join_regions(odds)
    odds.work += odds.step_count + odds.number_count // 8 + 50
    if outcome != COUNTED:
        return outcome

    for cell in frontier.cells[:frontier.cell_count]:
        if odds.chances[cell] == 0 or odds.chances[cell] == 1:
            settle(field, cell, MINE if odds.chances[cell] else SAFE)
    if odds.away and (odds.away_chance == 0 or odds.away_chance == 1):
        odds.away = 0
        for cell in range(field.size):
            if is_away(field, cell):
                settle(field, cell, MINE if odds.away_chance else SAFE)
    return COUNTED


cdef Outcome count_region(Odds *odds, int index) noexcept:
    cdef Region *region = &odds.frontier.regions[index]
    cdef State *layer = &odds.states[odds.state_count]
    cdef State *next_layer
    layer[0] = State(0, Ways(0, 0, NULL))
    odds.state_count += 1
    if region.end_cell - region.first_cell > MOST_REGION_CELLS or not allot(odds, &layer.ways, 2):
        return TOO_COMPLEX
    layer.ways.counts[0] = 1
    cdef int box
    for box in range(region.first_box, region.end_box):
        next_layer = &odds.states[odds.state_count]
        odds.first_step_of_box[box] = odds.step_count
        if not fill_box(odds, &odds.frontier.boxes[box], layer, next_layer):
            return TOO_COMPLEX
        layer = next_layer
        if layer == &odds.states[odds.state_count]:
            return IMPOSSIBLE
    odds.first_step_of_box[region.end_box] = odds.step_count
    odds.tallies[index].last = layer
    return COUNTED


cdef inline bint fill_box(Odds *odds, const Box *box, State *state, State *next_layer) noexcept:
    """Make the layer after a box, from the states up to `next_layer`. False if there is no room."""
    cdef Step *first_step = &odds.steps[odds.step_count]
    cdef Step *step = first_step
    cdef State *after
    cdef uint64_t needs
    cdef int clue, need, least, most, mines, place
    if odds.step_count + (next_layer - state) * (box.size + 1) > MOST_STEPS:
        return False
    while state < next_layer:
        if &odds.states[odds.state_count] - next_layer > MOST_STATES_IN_A_LAYER:
            return False
        needs, least, most = state.needs | box.opening, 0, box.size
        for clue in range(box.clue_count):
            need = needs >> box.shifts[clue] & 15
            least, most = max(least, need - box.rooms[clue]), min(most, need)
        for mines in range(least, most + 1):
            after = state_for(odds, next_layer, needs - mines * box.one_mine)
            after.ways.fewest = min(after.ways.fewest, state.ways.fewest + mines)
            after.ways.most = max(after.ways.most, state.ways.most + mines)
            step[0] = Step(state, after, mines)
            step += 1
        state += 1
    odds.step_count = step - odds.steps

    while state < &odds.states[odds.state_count]:
        if not allot(odds, &state.ways, 2):
            return False
        state += 1
    cdef double *counts
    cdef double choices
    while step > first_step:
        step -= 1
        counts, choices = counts_after(step), CHOOSE[box.size][step.mines]
        for place in range(span(step.before.ways)):
            counts[place] += choices * step.before.ways.counts[place]
    return True


cdef inline State *state_for(Odds *odds, State *layer, uint64_t needs) noexcept:
    cdef uint64_t first_serial = odds.serial + (layer - odds.states)
    cdef size_t place = needs * 0x9E3779B97F4A7C15ULL >> 64 - STATE_TABLE_BITS
    cdef State *state
    while odds.table[place] >= first_serial:
        state = &odds.states[odds.table[place] - odds.serial]
        if state.needs == needs:
            return state
        place = place + 1 & (1 << STATE_TABLE_BITS) - 1
    odds.table[place] = odds.serial + odds.state_count
    state = &odds.states[odds.state_count]
    odds.state_count += 1
    state[0] = State(needs, Ways(INT_MAX, -1, NULL))
    return state


cdef Outcome join_regions(Odds *odds) noexcept:
    """Bring in the total of mines.

    Each mine of the frontier is multiplied by `tilt`, which is about what it costs the other cells in
    layouts, and each region is scaled to a sum of 1. That keeps the largest board within range.
    """
    cdef Field *field = &odds.field
    cdef int index, place, other, regions = odds.frontier.region_count
    if not 0 <= field.mines_left <= field.unknown:
        return IMPOSSIBLE
    odds.tilt = min(1.0, (field.mines_left + 1.0) / (field.unknown - field.mines_left + 1.0))
    cdef Tally *tally = odds.tallies
    cdef double power, scale = 1, log_scale = 0
    tally.earlier = Ways(0, 0, NULL)
    if not allot(odds, &tally.earlier, 1):
        return TOO_COMPLEX
    tally.earlier.counts[0] = 1
    for index in range(regions):
        tally.own, tally.scale, power = tally.last.ways, 0, 1
        tally[1].earlier = Ways(tally.earlier.fewest + tally.own.fewest, tally.earlier.most + tally.own.most, NULL)
        if not allot(odds, &tally.own, 1) or not allot(odds, &tally[1].earlier, 1):
            return TOO_COMPLEX
        for place in range(span(tally.own)):
            tally.own.counts[place] = tally.last.ways.counts[place] * power
            tally.scale += tally.own.counts[place]
            power *= odds.tilt
        for place in range(span(tally.own)):
            tally.own.counts[place] /= tally.scale
            for other in range(span(tally.earlier)):
                tally[1].earlier.counts[place + other] += tally.own.counts[place] * tally.earlier.counts[other]
        if tally.scale * FAINTEST * scale > 1:
            scale, log_scale = 1, log_scale + log(scale)
        scale *= tally.scale
        tally += 1

    cdef Ways rest = tally.earlier
    if not allot(odds, &rest, 1):
        return TOO_COMPLEX
    cdef Outcome outcome = weigh_away(odds, tally.earlier, rest)
    if outcome == COUNTED:
        odds.log_layouts += log_scale + log(scale)
        for index in reversed(range(regions)):
            weigh_region(odds, index, rest.counts)
    return outcome


cdef Outcome weigh_away(Odds *odds, Ways frontier, Ways rest) noexcept:
    """Set `rest` to the ways of filling the cells away from the numbers, for each frontier total."""
    cdef int mines, away = odds.away, spare = odds.field.mines_left - frontier.fewest
    cdef int fewest = max(0, spare - span(frontier) + 1), most = min(away, spare)
    if fewest > most:
        return IMPOSSIBLE
    # They are worked out downhill from the largest, so that none overflows.
    cdef int peak = min(most, max(fewest, <int> ((away + 1) * odds.tilt / (1 + odds.tilt))))
    rest.counts[spare - peak] = 1
    for mines in range(peak, most):
        rest.counts[spare - mines - 1] = rest.counts[spare - mines] * (away - mines) / (mines + 1) * odds.tilt
    for mines in range(peak, fewest, -1):
        rest.counts[spare - mines + 1] = rest.counts[spare - mines] * mines / (away - mines + 1) / odds.tilt

    cdef double weight, total = 0, mined = 0, free = 0, squares = 0
    for mines in range(fewest, most + 1):
        weight = frontier.counts[spare - mines] * rest.counts[spare - mines]
        total += weight
        mined += weight * mines
        free += weight * (away - mines)
        squares += weight * mines * mines
    if total < FAINTEST:
        return IMPOSSIBLE
    odds.away_chance = mined / (mined + free) if away else 0
    odds.away_variance = max(0.0, squares / total - (mined / total) * (mined / total))
    odds.log_layouts = (
        log(total) + lgamma(away + 1) - lgamma(peak + 1) - lgamma(away - peak + 1) - (spare - peak) * log(odds.tilt)
    )
    return COUNTED


cdef void weigh_region(Odds *odds, int index, double *rest) noexcept:
    """Set its cells' chances. `rest` weighs all that comes after it, and then comes to include it."""
    cdef Tally *tally = &odds.tallies[index]
    cdef Region *region = &odds.frontier.regions[index]
    cdef double *outside = tally.last.ways.counts + span(tally.own)
    cdef double power = 1 / tally.scale
    cdef int place, box
    for place in range(span(tally.own)):
        outside[place] = power * dot(tally.earlier.counts, rest + place, span(tally.earlier))
        power *= odds.tilt
    for place in range(span(tally.earlier)):
        rest[place] = dot(tally.own.counts, rest + place, span(tally.own))
    for box in reversed(range(region.first_box, region.end_box)):
        weigh_box(odds, box)


cdef inline void weigh_box(Odds *odds, int index) noexcept:
    cdef const Box *box = &odds.frontier.boxes[index]
    cdef const Step *step
    cdef const double *onward
    cdef double *counts
    cdef double choices, weight, layouts, mined = 0, free = 0
    cdef int place, width, cell
    for place in range(odds.first_step_of_box[index], odds.first_step_of_box[index + 1]):
        step = &odds.steps[place]
        counts, width = step.before.ways.counts, span(step.before.ways)
        onward, choices = counts_after(step) + span(step.after.ways), CHOOSE[box.size][step.mines]
        layouts = 0
        for cell in range(width):
            weight = choices * onward[cell]
            counts[width + cell] += weight
            layouts += counts[cell] * weight
        mined += layouts * step.mines
        free += layouts * (box.size - step.mines)
    for cell in odds.frontier.cells[box.first:box.first + box.size]:
        odds.chances[cell] = mined / (mined + free)


cdef inline double *counts_after(const Step *step) noexcept:
    """Those of the later state that line up with the earlier state's."""
    return step.after.ways.counts + step.before.ways.fewest + step.mines - step.after.ways.fewest


cdef inline int span(Ways ways) noexcept:
    return ways.most - ways.fewest + 1


cdef inline bint allot(Odds *odds, Ways *ways, int copies) noexcept:
    cdef int count = copies * span(ways[0])
    if odds.number_count + count + 4 > MOST_NUMBERS:
        return False
    ways.counts = odds.numbers + odds.number_count
    odds.number_count += count
    # Most have four numbers or fewer, and clearing a fixed length costs no call.
    memset(ways.counts, 0, 4 * sizeof(double))
    if count > 4:
        memset(ways.counts, 0, count * sizeof(double))
    return True


cdef inline double dot(const double *left, const double *right, int count) noexcept:
    cdef double total = 0
    cdef int place
    for place in range(count):
        total += left[place] * right[place]
    return total
