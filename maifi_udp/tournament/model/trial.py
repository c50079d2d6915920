"""What a bot's few games before a contest have shown."""

from typing import NamedTuple

from maifi_udp.tournament.model.faults import Fault


class StageTrial(NamedTuple):
    name: str
    games: int
    wins: int
    #: The faults that each cost it a game.
    faults: list[Fault]
    #: How a launch failed that ended no game.
    failure: Fault | None

    @property
    def problem(self) -> Fault | None:
        """Why it finished no game, if so."""
        return None if len(self.faults) < self.games else self.failure or self.faults[0]


class Trial(NamedTuple):
    stages: list[StageTrial]
    #: Why it could not even be prepared.
    rejection: Fault | None = None

    @property
    def problem(self) -> Fault | None:
        """The first that kept it from finishing a game in some stage."""
        return next(filter(None, (stage.problem for stage in self.stages)), self.rejection)

    @property
    def has_started(self) -> bool:
        """Whether it got as far as a game, however that ended."""
        return any(stage.games for stage in self.stages)

    @property
    def has_finished_a_game(self) -> bool:
        return any(stage.problem is None for stage in self.stages)
