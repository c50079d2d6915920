"""Refuses settings that are each valid, and cannot hold together."""

import os
from itertools import filterfalse, product

from maifi_udp.text.wording import in_seconds
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.contest import Contest, Schedule
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.judging import CHECKS_OF_TIME, StopRule
from maifi_udp.tournament.model.scores import QUICKEST_SECONDS
from maifi_udp.tournament.model.settings import BLITZ_SECONDS
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring.race import FEWEST_GAMES


def check_that_settings_agree(
    config: Config, schedule: Schedule, contest: Contest, *, has_remote_entrants: bool
) -> None:
    """Raises `SettingError`."""
    stages = schedule.stages
    if has_remote_entrants and (config.seed is not None or not contest.seed_was_drawn):
        problem = "remote entrants could guess a chosen seed; leave out {seed}"
        raise _refusal("seed", problem + (", and start a new file" if contest.runs else ""))
    if config.deadline is not None and not has_remote_entrants:
        raise _refusal(
            "deadline", "{deadline} is for remote entrants; add {remote}, or leave it out"
        )
    # In a match the network is part of the contest, and every bot is timed with it.
    _check_that_times_compare(config, stages, has_remote_entrants and config.match is None)
    for clock in ("move_time", "game_time"):
        if (floor := stages[0].settings.min_turn) >= getattr(stages[0].settings, clock):
            problem = "{min_turn} is {}, and must be below {}; give less, with a unit, as 50ms"
            raise _refusal("min_turn", problem, in_seconds(floor), Option(clock))
    _check_the_stop_rule(stages, has_remote_entrants)
    if all(stage.settings.from_files for stage in stages):
        as_given = "boards from files are played as given; leave out {}"
        if config.fresh_boards:
            raise _refusal("fresh_boards", as_given, Option("fresh_boards"))
        if config.independent_boards and not stages[0].name:
            raise _refusal("independent_boards", as_given, Option("independent_boards"))
    # Rules with too many mines give no board without a guess, and must leave no results file.
    Deck(stages).make_ahead("", (stage.number_of(1) for stage in stages))
    for mount in filterfalse(os.path.exists, config.mounts or ()):
        raise _refusal("mounts", "{!r} in mounts does not exist; check the path", mount)
    if config.provide and not os.path.isdir(config.provide):
        problem = "provide names {!r}, which is not a folder; check the path"
        raise _refusal("provide", problem, str(config.provide))
    if config.mounts and not stages[0].settings.sandbox:
        raise _refusal("mounts", "mounts is for the sandbox; add {sandbox}, or leave it out")


def _check_the_stop_rule(stages: list[PlannedStage], has_remote_entrants: bool) -> None:
    first, *others = stages
    if first.stop_rule is StopRule.UNTIL_BEST and others:
        raise _refusal(
            "until_best",
            "{until_best} finds the best bot on one kind of board, and this has stages; "
            "keep one, or give {until_decided}",
        )
    if first.stop_rule is StopRule.UNTIL_BEST and first.games < FEWEST_GAMES:
        problem = "{until_best} needs {} games or more, since half are the final's; give more"
        raise _refusal("games", problem, FEWEST_GAMES)
    if first.stop_rule and others and has_remote_entrants:
        raise _refusal(
            "until_decided",
            "a remote entrant is shown its boards in one order, so no stage can end early; "
            "leave out {until_decided}",
        )


def _check_that_times_compare(
    config: Config, stages: list[PlannedStage], has_remote_entrants: bool
) -> None:
    timed = [stage.settings for stage in stages if stage.settings.is_scored_for_speed]
    if any(settings.game_time <= QUICKEST_SECONDS for settings in timed):
        problem = "a win in {} scores in full for speed; give a longer {game_time}"
        raise _refusal("game_time", problem, in_seconds(QUICKEST_SECONDS))
    needs = [Option("score", settings.score) for settings in timed]
    needs += [Option("require", check) for check in config.require if check in CHECKS_OF_TIME]
    for stage, clock in product(stages, ("move_time", "game_time")):
        if has_remote_entrants and getattr(stage.settings, clock) < BLITZ_SECONDS:
            problem = (
                "with {} under {}, distance would rank the remote entrants; "
                "give more time, or let them race with maifi-udp match"
            )
            raise _refusal(clock, problem, Option(clock), in_seconds(BLITZ_SECONDS))
    problem = "{} compares times, and {} has a speed of its own; leave out {}"
    if needs and has_remote_entrants:
        problem += ", or let them race with maifi-udp match"
        raise _refusal(
            needs[0].name, problem, needs[0], "a remote entrant's network", Option("remote")
        )
    if needs and config.cluster:
        raise _refusal(
            needs[0].name, problem, needs[0], "each machine of a cluster", Option("cluster")
        )


def _refusal(setting: str, template: str, *values: object) -> SettingError:
    return SettingError(Message(template, *values), setting=setting)
