"""Ledgers to order."""

from msgspec.structs import replace

from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.judging import Judging, StopRule
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage, only_stage
from maifi_udp.tournament.summary.summary import Summary

MARKS = {
    "W": Outcome.WON,
    "L": Outcome.MINE,
    "C": Outcome.CRASH,
    "T": Outcome.TIMEOUT,
    "F": Outcome.FORFEIT,
}


def stages_of(*sizes, points=(), shard_games=200):
    settings, stages, first = StageSettings(seed="s", shard_games=shard_games), [], 1
    if len(sizes) == 1:
        return [only_stage(settings, *sizes)]
    for number, (size, worth) in enumerate(zip(sizes, points or [1] * len(sizes), strict=True), 1):
        ends = ((first, first + size - 1),)
        stages.append(
            PlannedStage(id=number, name=f"s{number}", settings=settings, points=worth, ends=ends)
        )
        first += size
    return stages


def in_turns(games, stages, turn):
    """Stages that share the numbers up to `games`, a few at a time."""
    blocks = [(first, min(games, first + turn - 1)) for first in range(1, games + 1, turn)]
    return [
        PlannedStage(
            id=n + 1, name=f"s{n + 1}", settings=StageSettings(seed="s"), ends=(*blocks[n::stages],)
        )
        for n in range(stages)
    ]


def contest_of(stages, until_decided=False, until_best=False, **judging):
    rule = StopRule.UNTIL_BEST if until_best else StopRule.UNTIL_DECIDED if until_decided else None
    stages = [replace(stage, stop_rule=rule) for stage in stages]
    return Contest(stages, judging=Judging(**judging))


def ledger_of(names, stages=None, **judging):
    ledger = Ledger(contest_of(stages or stages_of(30), **judging))
    for name in names:
        ledger.enter(name, command=[name])
        ledger.present.add(name)
    return ledger


def record(game, mark):
    if mark in "CT":
        return GameRecord(game, MARKS[mark], note=f"fault {game}", fault=FaultKind.EXITED)
    return GameRecord(game, MARKS[mark])


def fault(note):
    return Fault(FaultKind.CANNOT_RUN, note)


def play(ledger, name, marks):
    """Takes a letter of `MARKS` for each game, or a space for one that is not played."""
    for game, mark in enumerate(marks, 1):
        if mark != " ":
            ledger.add(name, record(game, mark))


def summary_of(field, sizes, points=(), **judging):
    """Takes each bot's marks, as `play` does."""
    ledger = ledger_of(field, stages_of(*sizes, points=points), **judging)
    for name, marks in field.items():
        play(ledger, name, marks)
    return Summary(ledger.contest)


def marks_of(contest, name):
    letters, sheet = (
        {None: " "} | {outcome: mark for mark, outcome in MARKS.items()},
        contest.sheets[name],
    )
    return "".join(letters[sheet.outcome(game)] for game in range(1, sheet.highest_game + 1))
