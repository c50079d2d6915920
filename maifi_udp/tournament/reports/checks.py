"""Holds the standings to `--require`. A check fails unless the games show that it holds."""

from collections.abc import Iterable, Iterator
from itertools import islice

from maifi_udp.text.wording import counted
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import CHECKS_OF_TIME, Check
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import phrases, time_phrases
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standing, Standings

_GAMES_NAMED = 5
_FORBIDDEN: dict[Check, list[Outcome]] = {
    Check.NO_FAULTS: [*FAULTS, Outcome.FORFEIT],
    Check.ALL_WINS: [outcome for outcome in Outcome if outcome is not Outcome.WON],
}


def failures(checks: Iterable[str], standings: Standings) -> Iterator[str]:
    """A line for each check and bot that fails. The baseline is held to none."""
    for check in dict.fromkeys(map(Check, checks)):
        for bot in standings.bots:
            if bot.name == standings.judging.baseline:
                continue
            if check in _FORBIDDEN:
                why = _forbidden_games(check, bot, standings.contest)
                why = why or _beyond_its_stop(check, bot, standings.contest)
                why = why or _has_games_left(bot, standings.contest)
            else:
                why = _against_the_baseline(check, bot, standings)
            if why:
                yield f"--require {check} fails for {bot.name}: {why}"


def _forbidden_games(check: Check, bot: Standing, contest: Contest) -> str | None:
    forbidden = _FORBIDDEN[check]
    if not (count := sum(map(bot.sheet.count, forbidden))):
        return None
    named = [
        f"{bot.sheet.outcome(game)} in {contest.deck.title(game)}"
        for game in islice(bot.sheet.games_ending(*forbidden), _GAMES_NAMED)
    ]
    more = f" and {count - len(named)} more" if count > len(named) else ""
    how = " to faults or forfeits" if check is Check.NO_FAULTS else ""
    return f"it lost {counted(count, 'game')} of {bot.sheet.games}{how}: {', '.join(named)}{more}"


def _beyond_its_stop(check: Check, bot: Standing, contest: Contest) -> str | None:
    if fault := bot.entry.late_fault:
        return f"it had a fault after its verdict: {fault}"
    stop = contest.last_game(bot.name)
    if check is Check.ALL_WINS and not contest.draws_boards and stop < contest.highest_number:
        boards = f"{stop} of the {contest.highest_number} boards"
        return f"it was stopped after {boards}; leave out --until-decided"
    return None


def _has_games_left(bot: Standing, contest: Contest) -> str | None:
    is_unfinished = contest.games_left(bot.name) > 0
    return f"{bot.name} has games left to play; finish the tournament" if is_unfinished else None


def _against_the_baseline(check: Check, bot: Standing, standings: Standings) -> str | None:
    pair = next(pair for pair in standings.pairs if pair.a == bot.name)
    for each in (each for each in standings.bots if each.name in (pair.a, pair.b)):
        # Anything beats a baseline that cannot run, and is no worse than one that is as broken.
        if each.entry.withdrawal:
            return f"{each.name} was withdrawn: {each.entry.withdrawal.cause}"
        # Only the stop rule's verdict may be read before the end.
        if not standings.judging.until_decided and (
            why := _has_games_left(each, standings.contest)
        ):
            return why
    if check in CHECKS_OF_TIME:
        ratio = standings.time_ratio(pair)
        if ratio and (ratio.is_faster if check is Check.FASTER else ratio.is_not_slower):
            return None
        return time_phrases.shortfall(standings, pair, of_being_faster=check is Check.FASTER)
    margin, verdict = standings.judging.margin, phrases.verdict(pair, can_go_on=not standings.parts)
    if check is Check.BETTER:
        return None if pair.verdict is Verdict.A else verdict
    (low, high), more = pair.ci95, f"by more than {counted(margin, 'point')}"
    if low > -margin / 100:
        return None
    return f"it {'is' if high < -margin / 100 else 'may be'} worse {more}: {verdict}"


def success(checks: Iterable[str], standings: Standings) -> str:
    held = (bot for bot in standings.bots if bot.name != standings.judging.baseline)
    games = counted(sum(bot.sheet.games for bot in held), "game")
    return f"required, and shown to hold: {', '.join(checks)} (by {games})"
