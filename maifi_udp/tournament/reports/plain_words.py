"""The report's words for what a terminal, with its narrow columns, calls by short names."""

from maifi_udp.tournament.analysis.grading import Grade
from maifi_udp.tournament.analysis.losses import FORCED
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.reports.phrases import Unit
from maifi_udp.tournament.scoring.standings import Standings

#: Each can follow "it".
DEEDS: dict[str, str] = {
    Outcome.WON: "won",
    Outcome.MINE: "hit a mine",
    Outcome.RESIGNED: "gave up",
    Outcome.TIMEOUT: "ran out of time",
    Outcome.CRASH: "crashed",
    Outcome.FORFEIT: "forfeited",
    Grade.KNOWN_MINE: "opened a known mine",
    Grade.NEEDLESS_GUESS: "guessed needlessly",
    Grade.RISKIER_GUESS: "took a riskier guess",
    Grade.SAFEST_GUESS: "took the safest guess",
    FORCED: "took a forced guess",
    Grade.UNGRADED: "guessed in a tangle",
}


def unit_of_a_lead(standings: Standings) -> Unit:
    """In a report, "points" are only those that a stage awards."""
    contest = standings.contest
    if contest.ranks_by_points and standings.is_complete and contest.most_points:
        return Unit("point", "points", contest.most_points / 100)
    if contest.ranks_by_points:
        return Unit("point per 100 at stake", "points per 100 at stake")
    if contest.is_scored_for_speed:
        return Unit("in score", "in score", 0.01)
    return Unit("win per 100 games", "wins per 100 games")
