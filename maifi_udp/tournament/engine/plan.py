"""Settles what a run will play: the config, held against the results file. It only reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from maifi_udp.text.names import KnownNames
from maifi_udp.tournament.config.agreement import check_that_settings_agree
from maifi_udp.tournament.config.bots import check_distinct
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.schedule import check_against_the_file, plan_schedule
from maifi_udp.tournament.entries.downloads.enrolment import with_their_stored_names
from maifi_udp.tournament.entries.downloads.inbox import Inbox
from maifi_udp.tournament.entries.kinds import sources_of, usual_sources
from maifi_udp.tournament.entries.secrets import Secrets, run_files
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.errors import ConflictError, SettingError
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.contest import Contest, Schedule
from maifi_udp.tournament.model.entrants import RemoteEntrant
from maifi_udp.tournament.model.judging import refuse_hopeless_checks
from maifi_udp.tournament.model.settings import StageSettings


@dataclass(frozen=True)
class Plan:
    config: Config
    #: The results file, if there is one.
    path: Path | None
    schedule: Schedule
    #: What the run goes on with, or starts from.
    contest: Contest
    inbox: Inbox
    #: The bots that are named, and not handed in.
    sources: list[Source]
    #: The config's lists of names, as the contest spells them.
    redo: list[str]
    unchanged: list[str]
    remove: list[str]

    @property
    def settings(self) -> StageSettings:
        """The first stage's settings. The seed, the sandbox and the limits are the same in all."""
        return self.schedule.stages[0].settings

    @cached_property
    def run_files(self) -> list[Path]:
        """The results, the contest file and any board files, which belong to no bot."""
        return run_files(self.config, self.path)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.config, self.path, self.inbox.sources)

    @property
    def names(self) -> list[str]:
        """The names of all the bots of this run."""
        return [*(each.name for each in self.sources), *(each.name for each in self.inbox.hand_ins)]

    @property
    def invitations(self) -> list[RemoteEntrant]:
        return list(filter(None, (source.invitation for source in self.sources)))


def resolve(config: Config, path: Path | None = None, kept: Contest | None = None) -> Plan:
    """`kept` is what the file at `path` holds. It raises for wrong settings."""
    config.check()
    if kept and kept.is_published:
        problem = (
            "{} holds a league's final or a public copy, which must not change; give another {db}"
        )
        raise ConflictError(Message(problem, path), path=path)
    if kept and kept.is_a_match != (config.match is not None):
        kind = "match" if kept.is_a_match else "tournament"
        problem = "{} holds a {}; go on with maifi-udp {}, or give another {db}"
        raise ConflictError(Message(problem, path, kind, kind), path=path)
    schedule = plan_schedule(config, kept)
    contest = kept or Contest(*schedule, seed_was_drawn=config.seed is None)
    inbox = Inbox(config, run_files(config, path))
    sources = sources_of(config)
    given = [*(each.name for each in sources), *(each.name for each in inbox.hand_ins)]
    check_distinct(given)
    stored = _names_as_stored(set(given), contest)
    sources = [replace(each, name=stored[each.name]) for each in sources]
    inbox.hand_ins = [each._replace(name=stored[each.name]) for each in inbox.hand_ins]
    if inbox.roster and config.submissions:
        hand_ins = inbox.hand_ins
        inbox.hand_ins = with_their_stored_names(
            hand_ins, inbox.roster, contest, {*stored.values()}
        )
    names = KnownNames({*contest.bots, *stored.values()})
    teams = {one.id: each.name for each in inbox.hand_ins for one in each.submission.students}
    redo = [teams.get(name, name) for name in map(names.meant_by, config.redo)]
    unchanged = list(map(names.meant_by, config.unchanged))
    remove = list(map(names.meant_by, config.remove))
    if baseline := schedule.judging.baseline:
        judging = replace(schedule.judging, baseline=names.meant_by(baseline))
        schedule = schedule._replace(judging=judging)
    if kept and path and not _is_still_in_its_lobby(kept, schedule):
        check_against_the_file(schedule, kept, path)
    if not given:
        sources = [each for each in usual_sources(kept) if each.name not in remove]
    if kept and kept.is_a_match:
        _check_that_it_is_the_same_match(kept, set(stored.values()), schedule, path)
        remove = sorted(kept.bots.keys() - stored.values())
    plan = Plan(config, path, schedule, contest, inbox, sources, redo, unchanged, remove)
    check_that_settings_agree(config, schedule, contest, has_remote_entrants=bool(plan.invitations))
    _check_the_names(plan)
    return plan


def _names_as_stored(given: set[str], contest: Contest) -> dict[str, str]:
    """A bot stays itself when a spreadsheet or another system has respelt its name."""
    absent = KnownNames(contest.bots.keys() - given)
    new = KnownNames(given - contest.bots.keys())
    stored = {name: absent.spelling_of(name) for name in given}
    return {name: old if new.spelling_of(old) == name else name for name, old in stored.items()}


def _is_still_in_its_lobby(kept: Contest, schedule: Schedule) -> bool:
    """A match's rules can then change, as when the lobby has shown what floor the lags need."""
    has_dealt = kept.redeals or any(entry.dealt for entry in kept.bots.values())
    keeps_its_seed = schedule.stages[0].settings.seed == kept.settings.seed
    return kept.is_a_match and keeps_its_seed and not (has_dealt or kept.rounds_played)


def _check_that_it_is_the_same_match(
    kept: Contest, names: set[str], schedule: Schedule, path: Path | None
) -> None:
    """Until its first round the names can change, since nobody has played."""
    if kept.rounds_played and names != kept.bots.keys():
        problem = "{} holds the match of {}; name just those to go on with it, or give another {db}"
        raise ConflictError(Message(problem, path, ", ".join(kept.bots)), path=path)
    if kept.has_been_complete and schedule.stages[0].games > kept.stages[0].games:
        problem = (
            "the match in {} is over, and its seed is known; for more rounds give another {db}"
        )
        raise ConflictError(Message(problem, path), path=path)


def _check_the_names(plan: Plan) -> None:
    contest = plan.contest
    entrants = dict.fromkeys(plan.names)
    for name in plan.redo:
        if any(each.name == name and not each.can_be_redone for each in plan.sources):
            problem = f"remote entrant {name!r} has seen its boards; start a new file"
            raise SettingError(problem, setting="redo")
        if name not in entrants:
            problem = "{} names no bot of this run; add it with {bot}"
            raise SettingError(Message(problem, Option("redo", name)), setting="redo")
    for name in plan.unchanged:
        if name not in entrants:
            problem = "{} names no bot of this run; add it with {bot}"
            raise SettingError(Message(problem, Option("unchanged", name)), setting="unchanged")
        if name in plan.redo:
            both = Option("redo", name), Option("unchanged", name)
            raise SettingError(Message("{} and {} disagree; give one", *both), setting="unchanged")
    for name in plan.remove:
        if name not in contest.bots and not contest.earlier_versions_of(name):
            problem = "{} names no bot of the results; check the name"
            raise SettingError(Message(problem, Option("remove", name)), setting="remove")
        if name in entrants:
            problem = "{!r} would play again; take away its folder, or leave out {bot} for it"
            raise SettingError(Message(problem, name), setting="remove")
    names = [name for name in {**contest.bots, **entrants} if name not in plan.remove]
    judging = plan.schedule.judging
    stop_rule = plan.schedule.stages[0].stop_rule
    judging.check_the_baseline(names)
    if stop_rule and not judging.count_comparisons(len(names)):
        problem = "{} needs two bots to compare; add one with {bot}"
        raise SettingError(Message(problem, Option(stop_rule)), setting=stop_rule.value)
    refuse_hopeless_checks(plan.config.require, names, judging, stop_rule)
