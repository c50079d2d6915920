"""A verdict that holds whenever you look: a betting confidence sequence.

A gambler stakes a share of their wealth on each game, betting that A leads B by more than m. If A
does not, the bet is at best fair, and the wealth ever grows 40-fold with a chance of at most 1 in
40 (Ville's inequality). The leads that no such gambler has ruled out, from either side, are a 95%
interval at every game at once (Waudby-Smith and Ramdas, 2024).

Results files store games and not intervals, so the stakes and the looks must stay as they are.

At a stake s, a game whose difference is d multiplies the wealth by 1 + s(d - m)/(1 + m). With k
comparisons the bar is 40k.
"""

from functools import lru_cache
from math import exp, log, log1p

from maifi_udp.tournament.model.judging import SIGNIFICANCE, Verdict
from maifi_udp.tournament.scoring.statistics import Evidence, boundary

# The wealth is shared among these. High stakes find a wide lead soon, and low ones a narrow lead.
_STAKES = tuple(0.8 / 2**halvings for halvings in range(7))
#: The interval from between launches is made for one look. Its level is divided by this for more.
LOOKS_AT_NOISE = 10


def log_wealth(split: Evidence, lead: float) -> float:
    """The log of a gambler's wealth, who bets that A leads by more than `lead`.

    It falls as that rises.
    """
    returns = [((each - lead) / (1 + lead), count) for each, count in split.differences.items()]
    logs = [sum([count * log1p(stake * each) for each, count in returns]) for stake in _STAKES]
    most = max(logs)
    return most + log(sum(exp(each - most) for each in logs) / len(logs))


def leads_by_more(split: Evidence, lead: float, comparisons: int) -> bool:
    noise = split.noise
    level = SIGNIFICANCE / comparisons
    weighed_lead = lead * split.mean_weight  # In the unit of `differences`.
    if (split.lead - lead) * split.games < 1 + lead:  # No stake can have won enough, by far.
        return False
    if noise.doubt and split.lead - noise.doubt <= lead:
        return False
    if noise.standard_error and split.lead - noise.half_width(level / LOOKS_AT_NOISE) <= lead:
        return False
    return log_wealth(split, weighed_lead) >= log(2 / level)


@lru_cache(maxsize=1 << 13)
def interval(split: Evidence, comparisons: int) -> tuple[float, float]:
    """On A's lead. Those of all the comparisons hold together, at 95%."""

    def lowest(side: Evidence) -> float:
        return boundary(lambda lead: leads_by_more(side, lead, comparisons), -1.0, 1.0)

    return lowest(split), -lowest(split.swapped())


def verdict(split: Evidence, margin: float, comparisons: int) -> Verdict:
    """What `interval` shows, without working it out."""
    leader, trailer = (split, split.swapped()) if split.lead > 0 else (split.swapped(), split)
    if leads_by_more(leader, split.noise.tolerance, comparisons):
        return Verdict.A if split.lead > 0 else Verdict.B
    return Verdict.WITHIN_MARGIN if is_within(trailer, margin, comparisons) else Verdict.UNDECIDED


def is_within(split: Evidence, margin: float, comparisons: int) -> bool:
    return all(leads_by_more(side, -margin, comparisons) for side in (split, split.swapped()))


def games_between_looks(games: int) -> int:
    """The rule looks at fixed game numbers, so the order in which games arrive plays no part."""
    return 10 if games < 1000 else 100
