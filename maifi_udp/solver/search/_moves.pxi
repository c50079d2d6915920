# A quick look at a closed cell, with no counting: how likely it is to lead to a safe cell.

cdef enum:
    # In the window of a move, the cell itself is at this bit.
    CENTRE = 27
    MOST_MOVES = 64

cdef struct Move:
    int cell
    # The chances that it is a mine, and that it ends in a coin toss if it is left alone.
    double risk, toss
    # The chances that it frees cells beside it, and that it frees the other cells of a nearby number.
    double frees_near, frees_far
    # Its unknown neighbours; those of them that the numbers say nothing of; and those whose total
    # the numbers leave open. With none of the last it is dead.
    int neighbours, fresh, in_doubt
    # The other cells that seem to be safe exactly when it is.
    int linked
    double promise

# The most promising moves, in falling order.
cdef struct Shortlist:
    Move moves[MOST_MOVES]
    int count, room

# How much a certain way on adds to a move's promise, as a share of its safety.
cdef double WORTH_OF_PROGRESS = 0.15
# Half of a coin toss is lost anyway, so that part of a cell's risk costs nearly nothing.
cdef double WORTH_OF_A_TOSS = 0.45


cdef inline Move move_at(int cell, double risk, int neighbours) noexcept:
    return Move(cell, risk, 0, 0, 0, neighbours, 0, 0, 0, 0)


cdef Move describe(const Odds *odds, int cell, double toss) noexcept:
    cdef const Field *field = &odds.field
    cdef Move move = move_at(cell, chance_of(odds, cell), BIT_COUNT[field.unknown_around[cell]])
    if move.risk and field.open_around[cell]:
        move.toss, move.linked = toss, count_linked(odds, cell)
    cdef uint64_t near = WINDOW[field.unknown_around[cell]] << CENTRE - 9, in_doubt = near, cells
    cdef uint64_t clues = 0
    cdef int direction, beside, bit, clue, mask = field.unknown_around[cell]
    while mask:
        direction = lowest_bit(mask)
        mask &= mask - 1
        beside = field.open_around[cell + field.offsets[direction]]
        move.fresh += not beside
        clues |= WINDOW[beside] << CENTRE - 18 + WINDOW_BIT[direction]

    cdef double outside_safe, outside_mined, rest_safe, rest_mined
    while clues:
        bit = lowest_bit(clues)
        clues &= clues - 1
        clue = cell_at(field, cell, bit)
        cells = WINDOW[field.unknown_around[clue]] << bit - 9 & ~(<uint64_t> 1 << CENTRE)
        if not cells & ~in_doubt:
            in_doubt ^= cells
        elif cells & ~near:
            outside_safe, outside_mined = chances_of_all(odds, cell, cells & ~near, field.need[clue])
            rest_safe, rest_mined = chances_of_all(odds, cell, near & ~cells, AROUND)
            move.frees_far = max(move.frees_far, outside_safe * rest_mined)
            if near & ~cells:
                move.frees_near = max(move.frees_near, outside_mined * rest_safe)
    if in_doubt:
        rest_safe, rest_mined = chances_of_all(odds, cell, in_doubt, AROUND)
        move.frees_near = max(move.frees_near, rest_safe)
    else:
        move.frees_near = move.frees_far = 0
    while in_doubt:
        move.in_doubt += 1
        in_doubt &= in_doubt - 1
    return with_promise(move)


cdef inline int count_linked(const Odds *odds, int cell) noexcept:
    """Cells that are alone in their boxes seldom have the very same chance by accident, except ½."""
    cdef const Box *box = odds.frontier.boxes
    cdef int index, other, alike = 0
    cdef bint is_alone = False
    cdef double chance = odds.chances[cell]
    for index in range(odds.frontier.box_count):
        other = odds.frontier.cells[box[index].first]
        if box[index].size == 1 and fabs(odds.chances[other] - chance) < ROUNDING:
            alike, is_alone = alike + 1, is_alone or other == cell
    return alike - 1 if is_alone and fabs(chance - 0.5) > ROUNDING else 0


cdef inline double progress_of(const Move *move) noexcept:
    return min(1.0, move.frees_near + move.frees_far + move.linked)


cdef inline double safety_less_toss(double risk, double toss) noexcept:
    return 1 - risk + WORTH_OF_A_TOSS * min(toss, 2 * min(risk, 1 - risk))


cdef inline Move with_promise(Move move) noexcept:
    """A dead cell comes after every living one, and a safe cell before every guess."""
    move.promise = safety_less_toss(move.risk, move.toss) * (1 + WORTH_OF_PROGRESS * progress_of(&move))
    if not move.in_doubt:
        move.promise -= 2
    elif not move.risk:
        move.promise += 1
    return move


cdef inline int cell_at(const Field *field, int centre, int bit) noexcept:
    return centre + ((bit >> 3) - 3) * field.stride + (bit & 7) - 3


cdef inline (double, double) chances_of_all(const Odds *odds, int centre, uint64_t cells, int most_mines) noexcept:
    """Roughly, the chances that these cells are all safe, and that they are all mines."""
    cdef double chance, safe = 1, mined = 1, expected = 0
    cdef int count = 0
    while cells:
        chance = chance_of(odds, cell_at(&odds.field, centre, lowest_bit(cells)))
        cells &= cells - 1
        safe, mined, expected, count = safe * (1 - chance), mined * chance, expected + chance, count + 1
    return (1 - expected if most_mines == 1 else safe), (mined if count <= most_mines else 0)


cdef inline bint could_make(const Shortlist *shortlist, double safety) noexcept:
    return shortlist.count < shortlist.room or (
        safety * (1 + WORTH_OF_PROGRESS) > shortlist.moves[shortlist.room - 1].promise
    )


cdef inline void offer(Shortlist *shortlist, Move move) noexcept:
    """Of equals the earlier stays ahead, whatever rounding says."""
    cdef int place = shortlist.count
    while place and shortlist.moves[place - 1].promise + ROUNDING < move.promise:
        if place < shortlist.room:
            shortlist.moves[place] = shortlist.moves[place - 1]
        place -= 1
    if place < shortlist.room:
        shortlist.moves[place] = move
        shortlist.count = min(shortlist.count + 1, shortlist.room)


cdef bint list_safe_cell(Shortlist *shortlist, const Odds *odds) noexcept:
    """List the best safe cell, and say whether it is living."""
    cdef int cell
    shortlist.count, shortlist.room = 0, 1
    for cell in odds.field.safe[:odds.field.safe_count]:
        if odds.field.state[cell] == SAFE:
            offer(shortlist, describe(odds, cell, 0))
    return shortlist.count and shortlist.moves[0].in_doubt


cdef void list_guesses(Shortlist *shortlist, Odds *odds, Survey *survey, int most, double least_share) noexcept:
    """Those that have at least this share of the best one's promise."""
    shortlist.count, shortlist.room = 0, most
    survey_frontier(odds, survey)
    offer_frontier(shortlist, odds, survey)
    offer_away(shortlist, odds, (most + 1) // 2)
    odds.work += odds.field.size // 2
    cdef double best = shortlist.moves[0].promise
    while best > 0 and shortlist.moves[shortlist.count - 1].promise < least_share * best:
        shortlist.count -= 1


cdef void offer_frontier(Shortlist *shortlist, const Odds *odds, const Survey *survey) noexcept:
    cdef int cell
    for cell in odds.frontier.cells[:odds.frontier.cell_count]:
        if odds.field.state[cell] == UNKNOWN:
            if could_make(shortlist, safety_less_toss(odds.chances[cell], survey.tosses[cell])):
                offer(shortlist, describe(odds, cell, survey.tosses[cell]))


cdef void offer_away(Shortlist *shortlist, const Odds *odds, int most) noexcept:
    """They are all equally safe, so only the most promising few."""
    cdef Shortlist best
    best.count, best.room = 0, most
    cdef int cell, index
    if odds.away and could_make(shortlist, 1 - odds.away_chance):
        for cell in range(odds.field.size):
            if is_away(&odds.field, cell) and (not best.count or stands_out(&odds.field, cell)):
                offer(&best, describe(odds, cell, 0))
    for index in range(best.count):
        offer(shortlist, best.moves[index])


cdef inline bint stands_out(const Field *field, int cell) noexcept:
    """Whether it has few unknown neighbours, or shares one with a number."""
    cdef int offset, numbers = 0
    for offset in field.offsets:
        numbers |= field.open_around[cell + offset]
    return numbers or BIT_COUNT[field.unknown_around[cell]] < AROUND
