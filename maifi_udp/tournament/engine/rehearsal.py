"""Takes one hand-in through a contest's own steps, with none of its secrets and no results file."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maifi_udp.settings import Given
from maifi_udp.text.wording import counted
from maifi_udp.tournament.engine.staging import plan_schedule
from maifi_udp.tournament.engine.visibility import with_their_views
from maifi_udp.tournament.errors import CannotRunError, MachineError, SettingError
from maifi_udp.tournament.intake import building
from maifi_udp.tournament.intake.inbox import lone_hand_in
from maifi_udp.tournament.intake.receiving import Desk
from maifi_udp.tournament.intake.trial import StageTrial, try_out
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.play.commands import likely_mistake
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.sandbox import bubblewrap
from maifi_udp.tournament.spec.contest_file import read_contest
from maifi_udp.tournament.spec.settings import Spec
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.versions.bot_files import Surroundings
from maifi_udp.tournament.workers.local import LocalWorkers

_OF_THE_WHOLE_CONTEST = ("bots", "vary", "roster", "cluster", "until_decided", "until_best")
#: By what a cause holds. The other causes name their own cures.
_CURES = {
    "its build failed": "mend what it says, or give another build in bot.toml",
    "it said": "mend what it says",
    "nothing arrived": "it must play at MAIFI_HOST and MAIFI_PORT, as `maifi-udp init` shows",
    "no cell opened for": "it must open a cell within that time",
    "it exited": "it must go on playing until the state is none",
}


async def rehearse(
    source: Path, contest_file: Path | None, *, sandbox: bool | None, say: Callable[[str], None]
) -> str:
    """Return the bot's name if it would play, and else raise `CannotRunError`."""
    if not os.path.exists(source):
        raise SettingError(f"{source} does not exist; give a bot's folder, archive or source file")
    keys = read_contest(contest_file, {}) if contest_file else {}
    keys |= {"submissions": source, "sandbox": _uses_the_sandbox(keys, sandbox, say)}
    spec = Spec(**_with_what_is_here(keys, say))
    schedule, hand_in = plan_schedule(spec, None), lone_hand_in(source)
    check_the_machine(terms := schedule.stages[0].terms)
    secrets = spec.organisers_files()
    with TemporaryDirectory() as store, closing(Desk(Path(store, "bots"), spec, secrets)) as desk:
        bot, submission = desk.receive(hand_in)
        log = BotLog(desk.scratch / "check", Entry(id=1, name=bot.name))
        if terms.sandbox:
            (bot,) = with_their_views([bot], Surroundings([], []), [], secrets, spec.mounts or [])
        problem = bot.flaw
        if problem is None:
            for line in _about(bot, submission.remarks):
                say(line)
            problem = await building.build(bot, terms, spec.build_time, log)
        if problem is None:
            async with LocalWorkers(1) as workers:
                trials = await try_out(bot, schedule.stages, schedule.boards, workers, log)
            for trial in trials:
                say(_outcome_of(trial))
            problem = next(filter(None, (trial.problem for trial in trials)), None)
    if problem is None:
        return bot.name
    for line in ["its output ends:"] * bool(log.tail()) + [f"| {line}" for line in log.tail()]:
        say(line.replace(f"{bot.cwd}{os.sep}", ""))
    cure = next((f"; {cure}" for sign, cure in _CURES.items() if sign in problem), "")
    raise CannotRunError(f"{bot.name} would not play: {problem}{cure}", bots=[bot.name])


def _uses_the_sandbox(keys: Given, wanted: bool | None, say: Callable[[str], None]) -> bool:
    if wanted is not None or keys.get("sandbox") is False:
        return bool(wanted)
    try:
        bubblewrap.check()
    except MachineError as error:
        say(f"note: it runs with no sandbox, since {error}")
        return False
    return True


def _with_what_is_here(keys: Given, say: Callable[[str], None]) -> dict[str, Any]:
    def with_its_boards(table: Given) -> dict[str, Any]:
        if "boards" not in table or os.path.exists(table["boards"]):
            return dict(table)
        say(f"note: the boards in {table['boards']} are not here, so drawn ones stand in")
        return {**table, "boards": None, "first_click": "opening"}

    here = with_its_boards({key: keys[key] for key in keys.keys() - _OF_THE_WHOLE_CONTEST})
    here["stages"] = list(map(with_its_boards, keys.get("stages", ())))
    here["mounts"] = list(filter(os.path.exists, keys.get("mounts", ()))) if here["sandbox"] else []
    if sys.platform != "linux":
        here["memory"] = None
    if "provide" in here and not os.path.isdir(here["provide"]):
        raise SettingError(f"the contest adds the files in {here['provide']}; get that folder too")
    return here


def _about(bot: LocalBot, remarks: list[str]) -> Iterator[str]:
    if bot.build:
        is_a_line = bot.build[:2] == ["/bin/sh", "-c"]
        yield f"build: {bot.build[-1] if is_a_line else shlex.join(bot.build)}"
    yield f"command: {shlex.join(bot.words())}"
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
