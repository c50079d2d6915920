"""Scoresheets to order."""

from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.scoring.pairs import Pairs
from tests.tournament.engine.ledger.contests import contest_of, stages_of


def sheet(games):
    """Takes a letter for each game: W if it was won, L if lost, and a space if not played."""
    made = Scoresheet()
    outcomes = {"W": "won", "L": "mine"}
    made.add(((n, outcomes[mark], 0, None) for n, mark in enumerate(games, 1) if mark != " "), 60)
    return made


def compared(sheets, games, **judging):
    contest = contest_of(stages_of(games), **judging)
    contest.sheets = sheets
    return list(Pairs(contest, sheets, contest.judging))


def pair(only_a, only_b, ties, **judging):
    a, b = "L" * ties + "W" * only_a + "L" * only_b, "L" * (ties + only_a) + "W" * only_b
    return compared({"a": sheet(a), "b": sheet(b)}, len(a), **judging)[0]
