"""Checks one hand-in, or this machine, without playing a contest."""

import os
from collections.abc import Callable, Collection
from contextlib import closing, nullcontext
from pathlib import Path
from typing import NamedTuple

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.schedule import plan_schedule
from maifi_udp.tournament.engine.admission import check_the_default_command
from maifi_udp.tournament.engine.plan import resolve
from maifi_udp.tournament.engine.trial import try_out
from maifi_udp.tournament.engine.workers.connecting import check_that_dask_is_installed, cluster_of
from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.entries.downloads.inbox import lone_hand_in
from maifi_udp.tournament.entries.kinds import sources_of
from maifi_udp.tournament.entries.members import MAX_BYTES
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.entries.source import surroundings_of
from maifi_udp.tournament.entries.staging import StagingArea
from maifi_udp.tournament.entries.submitted import Rejected
from maifi_udp.tournament.errors import CannotRunError
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.play.commands import cannot_run
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.reports import trials
from maifi_udp.tournament.storage.botlog import BotLog, Log, builds_folder


class EntryCheck(NamedTuple):
    name: str
    #: The hash that a contest would know it by. It is empty if the hand-in makes no bot.
    version: str
    #: Why it would not play, with a hint. None if it finished a game in every stage.
    problem: str | None = None
    #: Whether it got as far as a game, however that ended.
    has_started: bool = False
    #: The end of what it and its build printed.
    output: str = ""


def trial_log(results: Path) -> BotLog:
    """The log that `check_entry` leaves beside this path."""
    return BotLog(results, Entry(id=0, name="trial"), Log.BUILD)


async def check_entry(
    config: Config,
    path: Path,
    results: Path,
    say: Callable[[str], None],
    *,
    name: str | None = None,
    most_bytes: int = MAX_BYTES,
    known: Collection[str] = (),
) -> EntryCheck:
    """Build and try the hand-in at `path` as a contest would, on none of the contest's boards.

    It works beside the path `results`, and makes no file there. A version that is `known` is not
    tried. It raises only for a fault of the settings or of the machine.
    """
    schedule = plan_schedule(config, None)
    settings = schedule.stages[0].settings
    if config.cluster is None:
        check_the_machine(settings)
    store = builds_folder(results)
    secrets = Secrets(config, None)
    with closing(StagingArea(store, config, secrets, min(most_bytes, MAX_BYTES))) as staging:
        staging.clear_up_after_others()
        bot = staging.receive(lone_hand_in(path, name))
        if isinstance(bot, Rejected):
            return EntryCheck(bot.name, "", bot.flaw)
        version = bot.version
        if version in known:
            return EntryCheck(bot.name, version)
        for line in trials.how_it_runs(bot.command, bot.build):
            say(line)
        for remark in bot.submission.remarks:
            say(f"note: it {remark}")
        if mistake := bot.likely_mistake():
            say(f"warning: {mistake}")
        log = trial_log(results)
        async with (
            cluster_of(config, settings) as cluster,
            nullcontext(cluster) if cluster else LocalWorkers(1) as workers,
        ):
            if cluster:
                cluster.priority = 1  # Somebody is waiting for a trial.
            site = staging.site_for(settings, surroundings_of([bot], ()), cluster)
            trial = await try_out(bot, site, schedule, workers, log)
    for stage in trial.stages:
        say(trials.outcome_of(stage))
    problem = trials.with_a_hint(trial.problem) if trial.problem else None
    output = log.tail().replace(f"{bot.folder}{os.sep}", "")
    return EntryCheck(bot.name, version, problem, trial.has_started, output)


def check_the_sandbox_and_the_bots(config: Config) -> None:
    """Raise unless this machine has the sandbox, the default command and the config's own bots."""
    plan = resolve(config)
    if config.cluster:  # Its workers check their own machines.
        return check_that_dask_is_installed()
    check_the_machine(plan.settings, may_do_without=False)
    check_the_default_command(plan)
    reasons = {bot.name: bot.why_it_cannot_run(True) for bot in sources_of(config)}
    if unfit := {name: reason for name, reason in reasons.items() if reason}:
        raise CannotRunError(*cannot_run(unfit), bots=unfit)
    return None
