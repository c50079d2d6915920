# Choosing a guess by what follows it: each number that it could show, the best move after that, and
# so on, until a line of play is too unlikely to follow further and the judge estimates the rest.

cdef enum:
    POSITIONS_KEPT = 1 << 13

# What is known of a position. The same one is reached again by a closer look, or by the same moves
# in another order.
cdef struct Known:
    uint64_t key
    # Its layouts, as a share of those at the start of the search.
    double share
    # The judge's estimate, or a negative number if it has not been asked.
    double estimate

cdef struct Lookahead:
    Odds *odds
    Survey *survey
    const Weights *weights
    Known *known
    # It names the position: the sum of a random number for the start, and one for each opened cell.
    uint64_t key
    double log_layouts_at_start
    # A position is searched, and not just judged, if play reaches it with more than this chance.
    double least_reach
    long long work_limit

cdef struct Prospect:
    double win_chance
    # Whether it can show more than one number.
    bint is_living

# A guess is tried only if it has this share of the best one's promise. Later on, fewer are tried.
cdef double LEAST_SHARE = 0.76, LEAST_SHARE_LATER = 0.88
cdef int LATER_GUESSES = 4
# A position that needs a guess costs more to search than one with a safe cell, so it must be likelier.
cdef double COST_OF_A_GUESS = 1.5
# About the chance of a guess's likeliest number.
cdef double LIKELY_NUMBER = 0.4
# The high numbers that a cell seldom shows are not counted, once they are under this share together.
cdef double RARE_SHARE = 0.005
# Even a certain line of play fades, and with these it ends before the stack does.
cdef double FADING = 0.95
cdef double FAINTEST_REACH = 1e-4


cdef Prospect prospect_of(Lookahead *ahead, int cell, double risk, double share, double reach) noexcept:
    """What opening a cell leads to, from a position with this share of the layouts.

    The odds must be worked out again afterwards.
    """
    cdef Odds *odds = ahead.odds
    cdef Field *field = &odds.field
    cdef uint64_t key = ahead.key
    cdef int before = field.trail_count, fewest = mines_around(field, cell)
    open_cell(field, cell, 0)
    cdef int number, opened = field.trail_count, outcomes = 0
    cdef uint32_t arranged = odds.frontier.visit - 1
    cdef double chance, seen = 0, wins = 0
    cdef Known *known
    for number in range(fewest, fewest + BIT_COUNT[field.unknown_around[cell]] + 1):
        ahead.key = key + scrambled(16 * cell + number)
        known = &ahead.known[ahead.key % POSITIONS_KEPT]
        chance = known.share / share
        if known.key == ahead.key and known.estimate >= 0 and reach * chance * FADING <= ahead.least_reach:
            wins += chance * known.estimate
        else:
            if odds.frontier.visit != arranged:
                arrange(&odds.frontier, field)
                arranged = odds.frontier.visit
            count_into(known, ahead)
            chance = known.share / share
            if chance:
                wins += chance * win_chance(ahead, known, reach * chance * FADING)
            undo(field, opened)
        seen, outcomes = seen + chance, outcomes + (chance > 0)
        if seen > 1 - risk - ROUNDING or (outcomes > 1 and seen > (1 - risk) * (1 - RARE_SHARE)):
            break
        field.need[cell] += 1
        if odds.frontier.visit == arranged:
            add_need(&odds.frontier, cell)
    undo(field, before)
    ahead.key = key
    # The rare numbers that were not counted are taken to be like the others.
    return Prospect(wins * (1 - risk) / seen if seen else 0, outcomes > 1)


cdef inline void count_into(Known *known, Lookahead *ahead) noexcept:
    cdef Odds *odds = ahead.odds
    if count_and_settle(odds) != COUNTED or not odds.frontier.is_whole:
        known[0] = Known(ahead.key, 0, 0)
    elif known.key != ahead.key:
        known[0] = Known(ahead.key, exp(odds.log_layouts - ahead.log_layouts_at_start), -1)


cdef double win_chance(Lookahead *ahead, Known *known, double reach) noexcept:
    """That of the position whose odds have just been worked out."""
    cdef Odds *odds = ahead.odds
    if not odds.field.unknown:
        return 1
    cdef Shortlist shortlist
    cdef Sight sight
    if reach > ahead.least_reach and odds.work <= ahead.work_limit:
        if list_safe_cell(&shortlist, odds):
            return prospect_of(ahead, shortlist.moves[0].cell, 0, known.share, reach).win_chance
        if reach > ahead.least_reach * COST_OF_A_GUESS:
            list_guesses(&shortlist, odds, ahead.survey, LATER_GUESSES, LEAST_SHARE_LATER)
            return best_prospect(ahead, &shortlist, known.share, reach)
    if known.estimate < 0:
        look(odds, ahead.survey, &sight)
        known.estimate = estimate(ahead.weights, &sight)
    return known.estimate


cdef double best_prospect(Lookahead *ahead, const Shortlist *shortlist, double share, double reach) noexcept:
    """Each guess is judged first, and only the best is followed further."""
    cdef double chance, best = -1
    cdef const Move *move
    cdef const Move *best_move = shortlist.moves
    cdef int index
    for index in range(shortlist.count):
        move = &shortlist.moves[index]
        chance = prospect_of(ahead, move.cell, move.risk, share, 0).win_chance
        if chance > best:
            best, best_move = chance, move
    if reach * LIKELY_NUMBER <= ahead.least_reach:
        return best
    return prospect_of(ahead, best_move.cell, best_move.risk, share, reach).win_chance
