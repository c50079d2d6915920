"""Reference bots. They see only what `GameInfo` shows, and the same board gets the same moves."""

from maifi_udp.bots.exact import ExactBot
from maifi_udp.bots.playing import Bot, play_game
from maifi_udp.bots.simple import RandomBot, SimpleBot
from maifi_udp.solver import TooComplex, mine_probabilities

__all__ = [
    "BOTS",
    "REVISION",
    "Bot",
    "ExactBot",
    "RandomBot",
    "SimpleBot",
    "TooComplex",
    "mine_probabilities",
    "play_game",
]

BOTS: dict[str, type[Bot]] = {"random": RandomBot, "simple": SimpleBot, "exact": ExactBot}

#: Raise it when any bot's moves change, so that a results file never mixes two of its versions.
REVISION = 1
