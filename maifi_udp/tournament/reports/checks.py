"""Holds the standings to `--require`. A check fails unless the games show that it holds."""

from collections.abc import Iterable, Iterator
from itertools import islice

from maifi_udp.text.wording import counted
from maifi_udp.tournament.model.judging import Check
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standing, Standings
from maifi_udp.tournament.storage.results import Results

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
                why = _forbidden_games(check, bot, standings.results)
                why = why or _beyond_its_stop(check, bot, standings.results)
                why = why or _has_games_left(bot, standings.results)
            else:
                why = _against_the_baseline(check, bot, standings)
            if why:
                yield f"--require {check} fails for {bot.name}: {why}"


def _forbidden_games(check: Check, bot: Standing, results: Results) -> str | None:
    forbidden = _FORBIDDEN[check]
    if not (count := sum(map(bot.sheet.count, forbidden))):
        return None
    named = [
        f"{bot.sheet.outcome(game)} in {results.deck.title(game)}"
        for game in islice(bot.sheet.games_ending(*forbidden), _GAMES_NAMED)
    ]
    more = f" and {count - len(named)} more" if count > len(named) else ""
    how = " to faults or forfeits" if check is Check.NO_FAULTS else ""
    return f"it lost {counted(count, 'game')} of {bot.sheet.games}{how}: {', '.join(named)}{more}"


def _beyond_its_stop(check: Check, bot: Standing, results: Results) -> str | None:
    if fault := results.late_faults.get(bot.name):
        return f"it had a fault after its verdict: {fault}"
    stop = results.last_game(bot.stored)
    if check is Check.ALL_WINS and not results.draws_boards and stop < results.games:
        return (
            f"it was stopped after {stop} of the {results.games} boards; leave out --until-decided"
        )
    return None


def _has_games_left(bot: Standing, results: Results) -> str | None:
    is_unfinished = results.games_left(bot.stored) > 0
    return f"{bot.name} has games left to play; finish the tournament" if is_unfinished else None


def _against_the_baseline(check: Check, bot: Standing, standings: Standings) -> str | None:
    pair = next(pair for pair in standings.pairs if pair.a == bot.name)
    for each in (each for each in standings.bots if each.name in (pair.a, pair.b)):
        # Anything beats a baseline that cannot run, and is no worse than one that is as broken.
        if each.stored.withdrawal:
            return f"{each.name} was withdrawn: {each.stored.withdrawal.cause}"
        # Only the stop rule's verdict may be read before the end.
        if not standings.judging.until_decided and (
            why := _has_games_left(each, standings.results)
        ):
            return why
    margin = standings.judging.margin
    if check is Check.BETTER:
        return None if pair.verdict is Verdict.A else phrases.verdict(pair)
    (low, high), more = pair.ci95, f"by more than {counted(margin, 'point')}"
    if low > -margin / 100:
        return None
    return f"it {'is' if high < -margin / 100 else 'may be'} worse {more}: {phrases.verdict(pair)}"


def success(checks: Iterable[str], standings: Standings) -> str:
    held = (bot for bot in standings.bots if bot.name != standings.judging.baseline)
    games = counted(sum(bot.sheet.games for bot in held), "game")
    return f"required, and shown to hold: {', '.join(checks)} (by {games})"
