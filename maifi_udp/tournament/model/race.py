"""How the search for the best bot stands, under the stop rule `until_best`."""

from typing import NamedTuple

from maifi_udp.tournament.model.stages import PlannedStage


class Defeat(NamedTuple):
    by: str
    games: int


class RaceFinal(NamedTuple):
    #: A baseline comes second.
    bots: tuple[str, str]
    #: With the final's games alone.
    stage: PlannedStage


class RaceState(NamedTuple):
    """How a race stood at the last look at its games."""

    games: int
    #: The bots that nobody has beaten. The leader comes first.
    left: list[str]
    defeats: dict[str, Defeat]
    #: The race ran out of games, so a bot that is left may be better than the leader.
    reached_its_cap: bool
    #: In points.
    margin: float
    #: None until the race is over.
    final: RaceFinal | None
