"""What the figures alone do not show of a bot. Each remark is worded to follow the bot's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.summary import Summary

_CAUSES_SHOWN = 4


def remarks(bot: BotSummary) -> Iterator[str]:
    contest = bot.contest
    entry = bot.entry
    for what, cause in _withdrawals(bot):
        yield f"forfeits {what}: {cause}"
    for stage in contest.stages:
        if stage.id in entry.withdrawals and not contest.first_forfeit(bot.name, stage):
            yield f"ended {_named(stage)}with {entry.withdrawals[stage.id].cause}"
    yield from on_its_submission(entry)
    if entry.changed_files:
        yield _may_mix_versions(entry)
    if entry.unchanged_despite:
        yield f"was declared unchanged, despite changes to {listed(entry.unchanged_despite)}"
    if earlier := contest.earlier_versions_of(bot.name):
        scores = listed([f"{each.wins} of {each.games}" for each in earlier])
        yield f"was played afresh {_times(len(earlier))}; before that it won {scores}"
    if entry.late_fault:
        yield f"had a fault after its verdict, in a game that does not count: {entry.late_fault}"
    if later := bot.sheet.later_faults:
        yield (
            f"had {counted(len(later), 'fault')} while playing on after a fatal guess, "
            f"and such a game scores 0; see game {min(later)}"
        )
    if entry.series and contest.draws_boards:
        yield "played fresh boards, in place of those drawn for the others"
    if bot.only_forfeits:  # Its launches would only repeat that cause.
        return
    for what, causes in (
        ("was launched again", bot.relaunch_causes),
        ("did not exit cleanly", bot.bad_exits),
    ):
        shown = causes.most_common(_CAUSES_SHOWN)
        for cause, count in shown:
            yield f"{what} {_times(count)}: {cause}"
        if others := causes.total() - sum(count for _, count in shown):
            yield f"{what} {_times(others)} for other causes"
    if contest.was_finished and bot.games_left:
        deleted = counted(bot.games_left, "game")
        yield f"had {deleted} deleted after the run, so its figures are wrong"


def with_its_progress(bot: BotSummary) -> Iterator[str]:
    """The bot's `remarks`, and then how far it has got if it has games left."""
    yield from remarks(bot)
    contest = bot.contest
    if contest.was_finished or not bot.games_left:
        return
    if contest.stop_rule and any(s.id not in bot.entry.stops for s in contest.stages):
        yield f"has played {counted(bot.sheet.games, 'game')}, and is not decided yet"
    else:
        yield f"has played {bot.sheet.games} of {counted(contest.games_planned(bot.name), 'game')}"


def on_its_submission(entry: Entry) -> Iterator[str]:
    if entry.submission is None:
        return
    if len(entry.students) > 1:
        yield f"counts for {', '.join(student.id for student in entry.students)}"
    if refusal := entry.submission.refusal:
        yield f"keeps its earlier version, since the new one cannot play: {refusal.cause}"
    yield from entry.submission.remarks


def mixed_versions(entries: Iterable[Entry]) -> list[str]:
    """Whole lines, for an output that has no other remarks."""
    return [f"{each.name} {_may_mix_versions(each)}" for each in entries if each.changed_files]


def why_it_lost_games(bot: BotSummary) -> list[tuple[str, str]]:
    """What it forfeits, and why. With too few games to be withdrawn in, it is what ended them."""
    faults = bot.sheet.faults
    found = list(_withdrawals(bot))
    if faults and not found and len(faults) == bot.sheet.games:
        return [("every game", faults[max(faults)].note)]
    return found


def each_once(by_bot: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """Whole lines, in which a remark on several bots is made once."""
    by_remark: dict[str, list[str]] = defaultdict(list)
    for name, own in by_bot.items():
        for remark in own:
            by_remark[remark].append(name)
    for remark, names in by_remark.items():
        yield f"each of {', '.join(names)} {remark}" if len(names) > 1 else f"{names[0]} {remark}"


def roll_call(summary: Summary) -> Iterator[tuple[str, str]]:
    """Which submissions played and which could not, as lines that each have a colour."""
    entries = [bot for bot in summary.bots if bot.entry.submission]
    played = []
    said = {}
    by_cause: dict[str, list[str]] = defaultdict(list)
    for bot in entries:
        said[bot.name] = with_its_progress(bot)
        if bot.sheet.played() > len(bot.sheet.faults):
            played.append(bot.name)
        elif losses := why_it_lost_games(bot):
            by_cause[losses[0][1]].append(_with_its_student(bot))
            said[bot.name] = on_its_submission(bot.entry)
    if entries:
        count = f"{len(played)} of {counted(len(entries), 'submission')} played"
        yield f"{count}: {', '.join(played)}" if played else count, ""
    if by_cause:
        yield f"{sum(map(len, by_cause.values()))} could not:", "yellow"
    for cause, names in sorted(by_cause.items(), key=lambda each: -len(each[1])):
        yield f"  {', '.join(names)}: {cause}", "yellow"
    yield from ((line, "yellow") for line in each_once(said))


def _withdrawals(bot: BotSummary) -> Iterator[tuple[str, str]]:
    own = bot.entry.withdrawals
    sheet = bot.sheet
    stages = bot.contest.stages
    causes = {each.cause for each in own.values()}
    if 1 < len(stages) == len(own) and len(causes) == 1 and not sheet.played():
        yield "every stage", causes.pop()
        return
    for stage in stages:
        if first := bot.contest.first_forfeit(bot.name, stage):
            has_later = any(sheet.played(range(max(first, b.start), b.stop)) for b in stage.blocks)
            what = f"what it lacks from game {first}" if has_later else f"from game {first}"
            yield _named(stage) + what, own[stage.id].cause


def _may_mix_versions(entry: Entry) -> str:
    return f"may mix two versions in its games: {listed(entry.changed_files)} changed between them"


def _named(stage: PlannedStage) -> str:
    return f"the stage {stage.name!r} " if stage.name else ""


def _with_its_student(bot: BotSummary) -> str:
    students = bot.entry.students
    if len(students) > 1:
        return f"{bot.name} ({listed([student.id for student in students])})"
    row = students[0].row if students else {}
    names = [text for title, text in row.items() if re.search("(?i)name|^student$", title)]
    name = " ".join(text for text in names if text and text != bot.name)
    return f"{bot.name} ({name})" if name else bot.name


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
