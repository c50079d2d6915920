"""Takes one hand-in through a contest's own steps, with no results file and none of its boards."""

from collections.abc import Callable, Iterator

from maifi_udp.system.shell import as_a_command, line_in
from maifi_udp.text.wording import counted
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.schedule import plan_schedule
from maifi_udp.tournament.engine.visibility import with_their_views
from maifi_udp.tournament.entries import building
from maifi_udp.tournament.entries.bot_files import Surroundings
from maifi_udp.tournament.entries.identity import fingerprint, known_files
from maifi_udp.tournament.entries.inbox import HandIn
from maifi_udp.tournament.entries.receiving import Desk
from maifi_udp.tournament.entries.trial import StageTrial, try_out
from maifi_udp.tournament.model.contest import version_of
from maifi_udp.tournament.model.entrants import PYTHON, LocalBot
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.play.commands import likely_mistake
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.workers.local import LocalWorkers

#: The notes of the other kinds have their own.
_HINTS = {
    FaultKind.BUILD: "mend what it says, or give another build in bot.toml",
    FaultKind.SILENT: "it must play at MAIFI_HOST and MAIFI_PORT, as `maifi-udp init` shows",
    FaultKind.MOVE_TIME: "it must open a cell within that time",
    FaultKind.EXITED: "it must go on playing until the state is none",
}


class Rehearsal:
    """Making it opens the hand-in. It raises only for a fault of the settings or the machine."""

    def __init__(self, config: Config, hand_in: HandIn, desk: Desk) -> None:
        self._config, self._schedule = config, plan_schedule(config, None)
        self._terms = self._schedule.stages[0].terms
        check_the_machine(self._terms)
        self.bot, self.submission = desk.receive(hand_in)
        #: Whether it has got as far as a game, however that ended.
        self.has_started = False
        around = Surroundings([] if self.bot.flaw else [self.bot], ())
        #: The hash that a contest would know it by.
        self.version = version_of(fingerprint(self.bot, around), known_files(self.bot, around))
        if self._terms.sandbox:
            (self.bot,) = with_their_views(
                [self.bot], around, [], desk.secrets, config.mounts or []
            )

    async def play(self, log: BotLog, say: Callable[[str], None]) -> str | None:
        """Build it and try it. Unless it finishes a game in every stage, say why, and the cure."""
        bot, schedule = self.bot, self._schedule
        if bot.flaw:
            return bot.flaw
        for line in _about(bot, self.submission.remarks):
            say(line)
        problem = await building.build(bot, self._terms, self._config.build_time, log)
        if problem is None:
            async with LocalWorkers(1) as workers:
                trials = await try_out(bot, schedule.stages, schedule.boards, workers, log)
            self.has_started = any(trial.games for trial in trials)
            for trial in trials:
                say(_outcome_of(trial))
            problem = next(filter(None, (trial.problem for trial in trials)), None)
        if problem is None:
            return None
        hint = _HINTS.get(problem.kind)
        if problem.output and problem.kind in (FaultKind.EXITED, FaultKind.SILENT):
            hint = "mend what it says"
        return f"{problem.note}; {hint}" if hint else problem.note


def _about(bot: LocalBot, remarks: list[str]) -> Iterator[str]:
    if bot.build:
        yield f"build: {line_in(bot.build) or as_a_command(bot.build)}"
    words = ["python" if word == PYTHON else word for word in bot.command]
    yield f"command: {as_a_command(words)}"
    yield from (f"note: it {remark}" for remark in remarks)
    if mistake := likely_mistake(bot):
        yield f"warning: {mistake}"


def _outcome_of(trial: StageTrial) -> str:
    where = f"{trial.stage}: " if trial.stage else ""
    if trial.problem:
        return f"{where}it finished no game"
    wins = sum(game.outcome is Outcome.WON for game in trial.games)
    line = f"{where}it won {wins} of {counted(len(trial.games), 'game')}"
    if faults := trial.faults:
        line += f", and lost {len(faults)} to a fault: {faults[0].note}"
    return line
