"""A trial is a short run with no results file, which shows whether a bot plays at all.

The bot's team gets to see its output, so the boards are drawn afresh and are never the contest's.
"""

from dataclasses import replace

from msgspec import structs

from maifi_udp.text.seeds import random_seed
from maifi_udp.tournament.config.stand_ins import drawn_like
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.runner import Runner
from maifi_udp.tournament.engine.workers.shard import Workers
from maifi_udp.tournament.entries.site import Site
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.model.contest import Contest, Schedule
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.model.trial import StageTrial, Trial
from maifi_udp.tournament.storage.botlog import BotLog

_GAMES = 3
_EXIT_SECONDS = 1.0


async def try_out(
    source: Source, site: Site, schedule: Schedule, workers: Workers, log: BotLog
) -> Trial:
    """Prepare the bot, and play each stage, unless it never asks for a board."""
    program = await source.prepare(site, log)
    if not isinstance(program, Program):
        return Trial([], program)
    played = []
    for stage in schedule.stages:
        ledger = Ledger(_stand_in(stage, schedule))
        ledger.enter(source.name, command=source.command)
        bots = {source.name: (program, log)}
        await Runner(ledger, workers, bots, exit_time=_EXIT_SECONDS, most_empty_launches=1).run()
        entry = ledger.contest.bots[source.name]
        sheet = ledger.contest.sheets[source.name]
        failure = entry.withdrawal.fault if entry.withdrawal else None
        faults = list(sheet.faults.values())
        played.append(StageTrial(stage.name, sheet.played(), sheet.wins, faults, failure))
        if failure and failure.kind is not FaultKind.EXITED and not sheet.played():
            break
    return Trial(played)


def _stand_in(stage: PlannedStage, schedule: Schedule) -> Contest:
    first_file = schedule.boards.get(stage.number_of(1))
    settings = replace(stage.settings, seed=random_seed(), shard_games=_GAMES)
    stage = structs.replace(stage, settings=settings, ends=((1, _GAMES),), stop_rule=None)
    boards = {game: drawn_like(first_file) for game in stage.numbers()} if first_file else {}
    return Contest([stage], boards)
