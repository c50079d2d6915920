"""Plays a few games with a bot that has been built, to see whether it plays at all.

Its team gets to see its output, so the boards are drawn afresh and are never the contest's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from maifi_udp.seeds import random_seed
from maifi_udp.tournament.config.stand_ins import drawn_like
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.deck import Deck, StoredBoard
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.records import (
    GameRecord,
    Withdrawal,
    is_a_fault,
)
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.workers.shard import Failure, Output, Shard, Workers, decode_events

_GAMES = 3
_EXIT_SECONDS = 1.0


class StageTrial(NamedTuple):
    stage: str
    games: list[GameRecord]
    #: How a launch failed that ended no game.
    failures: list[Fault]

    @property
    def faults(self) -> list[Fault]:
        lost = (game for game in self.games if is_a_fault(game.outcome, game.fault))
        return [Fault(game.fault or FaultKind.UNKNOWN, game.note or "", game.game) for game in lost]

    @property
    def problem(self) -> Fault | None:
        """Why it finished no game, if so."""
        if len(self.faults) < len(self.games):
            return None
        died = Fault(FaultKind.UNKNOWN, "the process that held its seat died")
        return [*self.failures, *self.faults, died][0]


async def try_out(
    bot: LocalBot,
    stages: Sequence[PlannedStage],
    boards: Mapping[int, StoredBoard],
    workers: Workers,
    log: BotLog,
) -> list[StageTrial]:
    """One for each stage, unless the bot never asks for a board."""
    trials = []
    for stage in stages:
        deck = _stand_in(stage, boards.get(stage.number_of(1)))
        trials.append(trial := await _play(bot, deck, workers, log))
        if not trial.games and any(each.kind is not FaultKind.EXITED for each in trial.failures):
            break
    return trials


async def _play(bot: LocalBot, deck: Deck, workers: Workers, log: BotLog) -> StageTrial:
    trial, games = StageTrial(deck.stages[0].name, [], []), list(range(1, _GAMES + 1))

    def take(batch: bytes) -> None:
        for event in decode_events(batch):
            match event:
                case GameRecord():
                    trial.games.append(event.as_it_really_ended())
                case Withdrawal(fault=fault):
                    trial.failures.append(fault)
                case Output(text):
                    log.write("trial games", text)
                case Failure(problem):
                    raise MachineError(problem)

    await workers.run(Shard(deck, bot, games, _EXIT_SECONDS, 0.0, most_empty_launches=1), take)
    return trial


def _stand_in(stage: PlannedStage, first_file: StoredBoard | None) -> Deck:
    terms = replace(stage.terms, seed=random_seed())
    stage = msgspec.structs.replace(stage, terms=terms, ends=((1, _GAMES),))
    if first_file is None:
        return Deck([stage])
    return Deck([stage], {game: drawn_like(first_file) for game in stage.numbers()})
