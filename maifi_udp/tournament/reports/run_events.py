"""Words what the engine tells as the public events."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

from maifi_udp.system.shell import relative
from maifi_udp.text.wording import counted, listed, printable
from maifi_udp.tournament import events
from maifi_udp.tournament.messages import Message, Option, Spelling, spelt
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import StopRule
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.updates import (
    Advanced,
    Attendance,
    Began,
    Ended,
    Note,
    RoundEnded,
    SeatOpened,
    Update,
    Withdrew,
)
from maifi_udp.tournament.reports import phrases, rounds, verdicts
from maifi_udp.tournament.reports.stages import describe_stages, shows_points
from maifi_udp.tournament.summary.summary import Summary

_Line = str | Message | Note


def as_event(update: Update, spelling: Spelling, db: Path | str | None) -> events.Event:
    """`db` is the results file, or None if that and its logs will be deleted after the run."""
    where = [f"results: {db}"] if db else []

    def text(lines: Iterable[_Line]) -> str:
        return "\n".join(as_line(line, spelling) for line in lines)

    match update:
        case Note():
            return events.Notice(text([update]))
        case Began(_, kept, left):
            return events.Started(text(_began(update, where)), kept, left)
        case SeatOpened():
            return events.Invited(" ".join(update), *update)
        case Withdrew(entry, withdrawal):
            lines = _withdrew(update, keeps_its_logs=bool(db))
            return events.Withdrawn(text(lines), entry.name, withdrawal.cause)
        case Advanced(contest, scores, left):
            played = sum(score.games for score in scores)
            total = None if contest.stop_rule else played + left
            return events.Progress(text(_advanced(update, played)), played, total, scores)
        case Attendance():
            return events.Notice(text([_waiting_for(update)]))
        case RoundEnded(contest, game):
            return events.Notice(text([rounds.round_in_a_line(contest, game)]))
        case Ended(contest):
            digest = (contest.last_run and contest.last_run.digest) or ""
            last = [f"digest of all records: {digest}", *where]
            return events.Finished(text([*_ended(update), *last]), digest)


def as_line(line: _Line, spelling: Spelling) -> str:
    if isinstance(line, Note):
        return ("warning: " if line.is_a_warning else "") + as_line(line.text, spelling)
    return printable(spelt(line, spelling))


def _began(update: Began, where: list[str]) -> Iterator[str]:
    contest, kept, left = update
    yield from describe_stages(contest)
    yield from where
    if contest.has_a_secret_seed:
        yield f"seed SHA-256: {contest.settings.seed_hash}"
    if kept:
        at_most = "at most " if contest.stop_rule and left else ""
        yield f"kept {counted(kept, 'game')} from the file; {at_most}{left} to play"


def _waiting_for(update: Attendance) -> str:
    line = f"waiting for {listed(update.awaited)}"
    if any(entrant.is_ready for entrant in update.entrants):
        line += "; press Enter to start without the absent"
    return line


def _withdrew(update: Withdrew, *, keeps_its_logs: bool) -> Iterator[str]:
    name = update.entry.name
    cause = update.withdrawal.cause
    stage = update.stage
    where = f" from the stage {stage.name!r}" if stage and stage.name else ""
    log = relative(update.log) if update.log and update.output and keeps_its_logs else None
    if update.entry.submission:  # The roll call gives each cause once.
        yield f"{name} is withdrawn{where}; see {log}" if log else f"{name} is withdrawn{where}"
        return
    yield (
        f"{name} is withdrawn{where}: {cause}"
        if update.forfeits_games
        else f"{name} ended with {cause}"
    )
    if update.output:
        yield f"  its output ends ({log}):" if log else "  its output ends:"
        yield from (f"  | {line}" for line in update.output.splitlines())


def _advanced(update: Advanced, played: int) -> Iterator[str]:
    contest = update.contest
    if update.race:
        yield phrases.progress_of_a_race(played, update.race)
    elif update.duels:
        yield phrases.progress_until_decided(played, len(contest.decisions), update.duels)
        for stage, a, b, interval, games in update.open_duels:
            low, high, _ = verdicts.points(interval, contest.judging.margin)
            where = f"{stage.name}: " if stage.name else ""
            yield f"  {where}{a} less {b}: {low} to {high} points as of game {games}"
    else:
        line = f"{played} of {counted(played + update.left, 'game')} played"
        if update.seconds_left is not None:
            line += f", about {timedelta(seconds=round(update.seconds_left))} left"
        yield line


def _ended(update: Ended) -> Iterator[_Line]:
    contest = update.contest
    summary = Summary(update.contest)
    is_short = len(contest.bots) <= verdicts.MOST_BOTS_UNGROUPED
    if is_short and not (contest.draws_boards or contest.has_stages):
        yield from _lost_boards(contest)
    yield from update.notes
    yield from _how_to_mend(contest, update.players)
    if is_short and summary.is_complete and not shows_points(contest):
        yield from _ways_to_a_verdict(summary)
    yield ""
    if not summary.is_complete:
        players = set(update.players)
        absent = [name for name in contest.bots if contest.games_left(name) and name not in players]
        how = "values to {vary}" if any(contest.bots[name].variant for name in absent) else "{bot}"
        template = "a bot plays only if the command names it; to finish, add " + how + " for {}"
        yield Message(template, listed(absent))
    elif contest.draws_boards:
        yield f"seed: {contest.settings.seed}"


def _lost_boards(contest: Contest) -> Iterator[str]:
    for name, sheet in contest.sheets.items():
        if lost := list(sheet.games_ending(Outcome.MINE, Outcome.RESIGNED, *FAULTS)):
            yield f"{name} lost {listed(list(map(contest.deck.title, lost)))}"


def _how_to_mend(contest: Contest, players: list[str]) -> Iterator[Message]:
    withdrawn = [entry for name in players if (entry := contest.bots[name]).withdrawals]
    if any(entry.submission and entry.submission.source for entry in withdrawn):
        yield Message("once an entry is mended, run this again with {accept_changes}")
    for entry in (entry for entry in withdrawn if not (entry.submission or entry.is_remote)):
        redo = Option("redo", entry.name)
        if any(each.is_provisional for each in entry.withdrawals.values()):
            yield Message(
                "the next run tries {} again; if its files change, add {}", entry.name, redo
            )
        else:
            yield Message("once {} is mended, {} plays it afresh", entry.name, redo)


def _ways_to_a_verdict(summary: Summary) -> Iterator[Message]:
    close = [
        (part, pair)
        for part in summary.by_stage
        for pair in part.main_comparisons
        if pair.can_go_on and not pair.winner
    ]
    if any(pair.decided_at is None for _, pair in close):
        yield Message(
            "the cap was reached first; to play on, run again with a higher {games}"
            if summary.contest.stop_rule is StopRule.UNTIL_DECIDED
            else "to play on until there is a verdict, give {until_decided} in place of {games}"
        )
    has_entries = any(bot.entry.submission for bot in summary.bots)
    if not has_entries and any(_could_use_the_odds(part.contest.settings) for part, _ in close):
        odds = Option("score", "odds")
        yield Message("to tell close bots apart in far fewer games, start again with {}", odds)


def _could_use_the_odds(settings: StageSettings) -> bool:
    return settings.deals_evenly and not settings.is_graded
