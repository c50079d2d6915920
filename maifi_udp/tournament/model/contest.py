from typing import NamedTuple

from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.stages import PlannedStage


class Schedule(NamedTuple):
    """What is to be played, and how it is judged."""

    stages: list[PlannedStage]
    #: Those from files, by game.
    boards: dict[int, StoredBoard]
    judging: Judging
