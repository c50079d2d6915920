"""Reference bots. They see only what `GameInfo` shows, and the same board gets the same moves.

They treat a flagged cell as closed, and can be deep-copied and pickled. `BOTS` has each class by
its name. `REVISIONS` has a number for each that rises when its moves change, and `REVISION` rises
with any of them.
"""

from collections.abc import Callable, Sequence
from functools import partial

from maifi_udp.bots.deep import DeepBot, checked_effort, why_deep_cannot_play
from maifi_udp.bots.exact import ExactBot
from maifi_udp.bots.playing import Bot, play_game
from maifi_udp.bots.simple import RandomBot, SimpleBot
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import TooComplex, mine_probabilities

__all__ = [
    "BOTS",
    "REVISION",
    "REVISIONS",
    "Bot",
    "DeepBot",
    "ExactBot",
    "RandomBot",
    "SimpleBot",
    "TooComplex",
    "mine_probabilities",
    "play_game",
]

BOTS: dict[str, type[Bot]] = {
    "random": RandomBot,
    "simple": SimpleBot,
    "exact": ExactBot,
    "deep": DeepBot,
}

#: Raise a bot's when its moves change, so that a results file never mixes two of its versions.
REVISIONS = {"random": 1, "simple": 1, "exact": 1, "deep": 1}
#: It rises whenever any of those does.
REVISION = 1 + sum(revision - 1 for revision in REVISIONS.values())


def with_options(name: str, options: Sequence[str]) -> Callable[[GameInfo], Bot]:
    """What makes the bot of this name, given the words after it. Raises `ValueError`."""
    if not options:
        return BOTS[name]
    if BOTS[name] is not DeepBot:
        raise ValueError(f"{name} takes no options; leave out {' '.join(options)!r}")
    match [*options[0].split("=", 1), *options[1:]]:
        case ["--effort", effort]:
            return partial(DeepBot, effort=checked_effort(effort))
    raise ValueError(f"{name} cannot take {' '.join(options)!r}; its one option is --effort N")


def why_unavailable(name: str) -> str | None:
    """The cause and the cure, if the bot of this name cannot play on this install."""
    return why_deep_cannot_play() if BOTS[name] is DeepBot else None
