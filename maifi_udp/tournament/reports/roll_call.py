"""The summary of a contest's submissions: who played, who could not, and each cause once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from maifi_udp.text.wording import counted
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.scoring.standings import Standing, Standings


def lines(standings: Standings) -> Iterator[tuple[str, str]]:
    """Each with its colour. They stand in for the remarks on each submission."""
    contest, played = standings.contest, []
    entries = [bot for bot in standings.bots if bot.entry.submission]
    by_cause: dict[str, list[str]] = defaultdict(list)
    said: dict[str, list[str]] = {}
    for bot in entries:
        remarks = [*phrases.remarks(bot, contest), phrases.unfinished(bot, contest)]
        if bot.sheet.played() > len(bot.sheet.faults):
            played.append(bot.name)
        elif losses := phrases.why_it_lost_games(bot):
            by_cause[losses[0][1]].append(_with_its_student(bot))
            remarks = list(phrases.on_its_submission(bot.entry))
        said[bot.name] = list(filter(None, remarks))
    if entries:
        count = f"{len(played)} of {counted(len(entries), 'submission')} played"
        yield f"{count}: {', '.join(played)}" if played else count, ""
    if by_cause:
        yield f"{sum(map(len, by_cause.values()))} could not:", "yellow"
    for cause, names in sorted(by_cause.items(), key=lambda each: -len(each[1])):
        yield f"  {', '.join(names)}: {cause}", "yellow"
    yield from ((line, "yellow") for line in each_once(said))


def each_once(remarks: Mapping[str, list[str]]) -> Iterator[str]:
    """Takes each bot's. One that starts with the bot's name is shared with those that are alike."""
    by_remark: dict[str, list[str]] = defaultdict(list)
    for name, own in remarks.items():
        for remark in own:
            by_remark[remark.removeprefix(f"{name} ")].append(name)
    for remark, names in by_remark.items():
        who = f"each of {', '.join(names)}" if names[1:] else names[0]
        yield remark if remark in remarks[names[0]] else f"{who} {remark}"


def _with_its_student(bot: Standing) -> str:
    row = bot.entry.submission.student if bot.entry.submission else {}
    names = [text for title, text in row.items() if re.search("(?i)name|^student$", title)]
    name = " ".join(text for text in names if text and text != bot.name)
    return f"{bot.name} ({name})" if name else bot.name
