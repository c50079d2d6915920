# A position as a short list of numbers, from which the judge estimates the chance of winning it.
# The weights were fitted to exactly these, so any change here means fitting them again.

cdef enum:
    MOVES_DESCRIBED = 3
    FEATURES_OF_A_MOVE = 9
    FEATURES_OF_THE_BOARD = 32
    FEATURES = FEATURES_OF_THE_BOARD + MOVES_DESCRIBED * FEATURES_OF_A_MOVE
    # With more safe cells than this, it hardly matters what they are like.
    MOST_SAFE_CELLS_DESCRIBED = 10

# The weights were fitted mostly on expert. A larger board is seen as if shrunk to that size.
cdef double FITTED_CELLS = 480

cdef struct Sight:
    float features[FEATURES]
    # That of the next guess, or 1 if a cell is safe. The judge estimates only what comes after it.
    double safety


cdef void look(Odds *odds, Survey *survey, Sight *sight) noexcept:
    """The odds must be worked out, and some cell still unknown."""
    cdef Field *field = &odds.field
    survey_frontier(odds, survey)
    cdef const Hazards *hazards = &survey.hazards
    cdef const int *away_by_neighbours = survey.away_by_neighbours

    cdef Shortlist best
    best.count, best.room = 0, MOVES_DESCRIBED
    cdef Move move
    cdef int cell, index, safe = 0, fresh = 0
    cdef double stuck_again = 1
    for cell in field.safe[:field.safe_count]:
        if field.state[cell] == SAFE and field.unknown_around[cell] and safe < MOST_SAFE_CELLS_DESCRIBED:
            move = describe(odds, cell, 0)
            if move.in_doubt:
                offer(&best, move)
                safe, fresh = safe + 1, fresh + move.fresh
                stuck_again *= 1 - progress_of(&move)
    if odds.away:
        offer(&best, best_away(odds, away_by_neighbours))
    offer_frontier(&best, odds, survey)
    sight.safety = 1 - best.moves[0].risk

    cdef double shrink = min(1.0, FITTED_CELLS / field.unknown), bits = odds.log_layouts * shrink
    cdef double unknown = field.unknown * shrink, away = odds.away * shrink
    # The plain factors only bring each to about the range from 0 to 1.
    sight.features[:FEATURES_OF_THE_BOARD] = [
        hazards.log_pairs * shrink,
        hazards.enclosed_risk * shrink,
        hazards.pairs * shrink,
        hazards.pairs_squared * shrink,
        hazards.blocks * shrink * 4,
        level(hazards.enclosed * shrink, 2),
        level(hazards.enclosed_cells * shrink, 10),
        hazards.enclosed_doubt * shrink / 2,
        hazards.narrow_risk * shrink,
        level(hazards.groups * shrink, 3),
        level(hazards.cells * shrink, 30),
        level(hazards.doubt * shrink, 6),
        hazards.walled_doubt * shrink / 2,
        hazards.lonely_doubt * shrink,
        safe == 0,
        level(safe, 2),
        level(fresh, 4),
        stuck_again,
        hazards.lowest_risk * 3,
        unknown / FITTED_CELLS,
        level(unknown, 40),
        level(away, 8),
        bits / 240,
        level(bits, 8),
        3.0 * field.mines_left / field.unknown,
        odds.away_chance * 3,
        level(odds.away_variance, 0.5),
        level(away_by_neighbours[0] + away_by_neighbours[1] + away_by_neighbours[2], 2),
        level(away_by_neighbours[3], 4) * 2,
        level(away_by_neighbours[4], 4),
        level(away_by_neighbours[5] * shrink, 60) * 2,
        level((away_by_neighbours[6] + away_by_neighbours[7]) * shrink, 10),
    ]
    for index in range(MOVES_DESCRIBED):
        move = best.moves[index] if index < best.count else move_at(0, 0.5, 0)
        write_move(odds, move, sight.features + FEATURES_OF_THE_BOARD + index * FEATURES_OF_A_MOVE)


cdef inline double level(double amount, double half) noexcept:
    """It rises from 0 towards 1, and is halfway at `half`."""
    return amount / (amount + half)


cdef inline void write_move(const Odds *odds, Move move, float *features) noexcept:
    cdef const Field *field = &odds.field
    cdef bint is_guess = move.cell and move.risk
    # How near the cell's being safe comes to filling a number with mines.
    cdef double squeeze = 0
    cdef int clue, mask = field.open_around[move.cell] if is_guess else 0
    while mask:
        clue = move.cell + field.offsets[lowest_bit(mask)]
        mask &= mask - 1
        squeeze = max(squeeze, field.need[clue] / max(1.0, BIT_COUNT[field.unknown_around[clue]] - 1))
    features[0], features[1], features[2] = move.risk * 3, move.frees_near, move.frees_far
    features[3], features[4], features[5] = move.neighbours / 6.0, move.fresh / 4.0, level(move.in_doubt, 2)
    features[6], features[7], features[8] = squeeze, move.toss, level(move.linked, 1)


cdef inline Move best_away(const Odds *odds, const int *away_by_neighbours) noexcept:
    """It stands for the cell with the fewest unknown neighbours, without finding which that is."""
    cdef int neighbours = 1
    cdef double all_safe = 1 - odds.away_chance
    while neighbours < AROUND and not away_by_neighbours[neighbours]:
        neighbours, all_safe = neighbours + 1, all_safe * (1 - odds.away_chance)
    cdef Move move = move_at(0, odds.away_chance, neighbours)
    move.frees_near, move.fresh = all_safe, neighbours
    move.in_doubt = neighbours if away_by_neighbours[neighbours] else 0
    return with_promise(move)
