# The long-term risks of a position: the places on its frontier that may end in a coin toss, or in
# some other guess that nothing can help with. These are estimates from the chances, with no counting.

# The chance that a cell ends in a coin toss: with one neighbour, and in a 2×2 block.
cdef struct Tosses:
    double pair, block

# Sums over the frontier. A cell's *doubt* is the variance of whether it is a mine.
cdef struct Hazards:
    double cells, doubt, groups, lowest_risk
    # That of the cells with no neighbour that is safe or away, and of those among them with few.
    double walled_doubt, lonely_doubt
    double pairs, pairs_squared, log_pairs, blocks
    double enclosed, enclosed_cells, enclosed_risk, enclosed_doubt, narrow_risk

cdef struct Survey:
    Hazards hazards
    int away_by_neighbours[AROUND + 1]
    # For each cell of the frontier, its chance of ending in either kind of toss.
    double *tosses
    uint32_t *visits
    uint32_t visit

cdef int[5] SIDES = [NORTH, EAST, SOUTH, WEST, NORTH]


cdef make_survey(Survey *survey, Arena arena, int size):
    survey.tosses = <double *> arena.take(size, sizeof(double))
    survey.visits = <uint32_t *> arena.zeros(size, sizeof(uint32_t))


cdef void survey_frontier(Odds *odds, Survey *survey) noexcept:
    cdef int cell
    memset(&survey.hazards, 0, sizeof(Hazards))
    survey.hazards.lowest_risk = odds.away_chance if odds.away else 1
    survey.away_by_neighbours = odds.field.by_neighbours
    survey.visit += 1
    odds.work += 3 * odds.frontier.cell_count + 50
    for cell in odds.frontier.cells[:odds.frontier.cell_count]:
        if odds.field.state[cell] == UNKNOWN and survey.visits[cell] != survey.visit:
            survey_group(odds, survey, cell)


cdef inline void survey_group(Odds *odds, Survey *survey, int start) noexcept:
    """A group is frontier cells that touch. If no other cell can tell of it, it is enclosed."""
    cdef Field *field = &odds.field
    cdef Hazards *hazards = &survey.hazards
    cdef int *queue = odds.frontier.queue
    cdef int cell, offset, beside, neighbours, ways_in, all_ways_in = 0, taken = 0, queued = 1
    cdef double chance, doubt, all_doubt = 0, lowest = 1, survives_pairs = 1
    cdef Tosses tosses
    queue[0], survey.visits[start] = start, survey.visit
    while taken < queued:
        cell, ways_in = queue[taken], 0
        taken += 1
        for offset in field.offsets:
            beside = cell + offset
            if field.state[beside] == SAFE or is_away(field, beside):
                ways_in += 1
            elif field.state[beside] == UNKNOWN and survey.visits[beside] != survey.visit:
                queue[queued], survey.visits[beside] = beside, survey.visit
                queued += 1
        chance, neighbours = odds.chances[cell], BIT_COUNT[field.unknown_around[cell]]
        doubt, tosses = chance * (1 - chance), tosses_at(odds, cell)
        survey.away_by_neighbours[neighbours] -= 1
        survey.tosses[cell] = min(1.0, tosses.pair + tosses.block)
        all_ways_in, all_doubt, lowest = all_ways_in + ways_in, all_doubt + doubt, min(lowest, chance)
        if not ways_in:
            hazards.walled_doubt += doubt
            hazards.lonely_doubt += doubt if neighbours <= 2 else 0
        hazards.pairs += tosses.pair / 2
        hazards.pairs_squared += tosses.pair * tosses.pair / 2
        hazards.blocks += tosses.block / 4
        survives_pairs *= 1 - min(1.0, tosses.pair) / 2

    hazards.lowest_risk = min(hazards.lowest_risk, lowest)
    hazards.groups += 1
    hazards.cells += queued
    hazards.doubt += all_doubt
    if all_ways_in:
        hazards.log_pairs -= log(max(survives_pairs, FAINTEST)) / 2 if survives_pairs < 1 else 0
        hazards.narrow_risk += min(lowest, 0.5) / all_ways_in
    else:
        hazards.enclosed += 1
        hazards.enclosed_cells += queued
        hazards.enclosed_doubt += all_doubt
        # Cells that touch nothing unknown are tied to others by numbers, and share their risk.
        hazards.enclosed_risk -= log(1 - min(lowest, 0.5)) / (2 if queued == 1 else 1)


cdef inline Tosses tosses_at(const Odds *odds, int cell) noexcept:
    """It takes the cells' chances as independent, except those of the pair itself."""
    cdef const Field *field = &odds.field
    cdef Tosses tosses = Tosses(0, 0)
    cdef int turn, along, across, other
    cdef double walls, here = odds.chances[cell], there, beside, opposite
    for turn in range(4):
        along, across = field.offsets[SIDES[turn]], field.offsets[SIDES[turn + 1]]
        other = cell + along
        if field.state[other] != UNKNOWN or field.state[cell - along - across] > UNKNOWN:
            continue
        there = chance_of(odds, other)
        walls = wall_at(odds, cell - along, across)
        if walls:
            walls *= wall_at(odds, other + along, across)
        if walls:
            tosses.pair += walls * one_mine_in(field, cell, other, here, there)
        if field.state[cell + across] == UNKNOWN and field.state[other + across] == UNKNOWN:
            walls = chance_of(odds, cell - along - across) * chance_of(odds, other + along - across)
            walls *= chance_of(odds, cell - along + 2 * across) * chance_of(odds, other + along + 2 * across)
            beside, opposite = chance_of(odds, cell + across), chance_of(odds, other + across)
            tosses.block += walls * 2 * sqrt(here * opposite * there * beside)
    return tosses


cdef inline double wall_at(const Odds *odds, int cell, int across) noexcept:
    """The chance that none of three cells in a line will show a number."""
    cdef const uint8_t *state = odds.field.state
    if state[cell - across] > UNKNOWN or state[cell] > UNKNOWN or state[cell + across] > UNKNOWN:
        return 0
    return chance_of(odds, cell - across) * chance_of(odds, cell) * chance_of(odds, cell + across)


cdef inline double one_mine_in(const Field *field, int cell, int other, double here, double there) noexcept:
    """The two have no open flank, so they touch the same numbers."""
    cdef int clue, size, mask = field.open_around[cell]
    while mask:
        clue = cell + field.offsets[lowest_bit(mask)]
        mask &= mask - 1
        size = BIT_COUNT[field.unknown_around[clue]]
        if field.need[clue] == 1:
            return here + there
        if field.need[clue] == size - 1:
            return 2 - here - there
    return here * (1 - there) + there * (1 - here)
