"""The report's words for what a terminal, with its narrow columns, calls by short names."""

from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.summary.grading import Grade
from maifi_udp.tournament.summary.losses import FORCED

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
