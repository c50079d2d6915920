"""Holds the standings to `--require`. A check fails unless the games show that it holds."""

from collections.abc import Iterable, Iterator
from itertools import islice

from maifi_udp.text.wording import counted, in_runs
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import (
    CHECKS_AGAINST_THE_BASELINE,
    CHECKS_OF_TIME,
    Check,
    StopRule,
)
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import time_phrases, verdicts
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.comparisons import BOUNDS
from maifi_udp.tournament.summary.summary import Summary

_GAMES_NAMED = 5
_FORBIDDEN: dict[Check, list[Outcome]] = {
    Check.NO_FAULTS: [*FAULTS, Outcome.FORFEIT],
    Check.ALL_WINS: [outcome for outcome in Outcome if outcome is not Outcome.WON],
}


def failures(checks: Iterable[str], summary: Summary) -> Iterator[Message]:
    """A line for each check and bot that fails."""
    for check in dict.fromkeys(map(Check, checks)):
        option = Option("require", check.value)
        if summary.race and summary.race.final is None:
            yield Message("{} fails: the race is not over; finish the tournament", option)
        for bot in _held(summary):
            if why := _why_it_fails(check, bot, summary):
                yield Message("{} fails for {}: {}", option, bot.name, why)


def _why_it_fails(check: Check, bot: BotSummary, summary: Summary) -> str | Message | None:
    if check in CHECKS_AGAINST_THE_BASELINE:
        return _against_the_baseline(check, bot, summary)
    if check is Check.NO_MISTAKES:
        return _mistakes(bot, summary.file) or _has_games_left(bot)
    lost = _forbidden_games(check, bot, summary.contest), _later_faults(check, bot)
    return (
        "; ".join(filter(None, lost))
        or _beyond_its_stop(check, bot, summary.contest)
        or _has_games_left(bot)
    )


def _held(summary: Summary) -> list[BotSummary]:
    """The baseline is held to no check, and nor are the losers of a race."""
    if summary.race:
        return [summary.bot(pair.a) for pair in summary.main_comparisons]
    return [bot for bot in summary.bots if bot.name != summary.judging.baseline]


def _mistakes(bot: BotSummary, file: ResultsFile) -> str | None:
    # Grading is slow to load, and no other check needs it.
    from maifi_udp.tournament.summary.review import CERTAIN_MISTAKES, Review

    if withdrawal := bot.entry.withdrawal:  # Games that it never played show nothing.
        return f"it was withdrawn: {withdrawal.cause}"
    review = Review(file, bot.contest, [bot.name])
    for _ in review.grade(jobs=None):
        pass
    own = review.whole[bot.name]
    if not (count := sum(own.guesses[grade] for grade in CERTAIN_MISTAKES)):
        return None
    _, game, guess, _ = own.worst[0]
    return (
        f"it made {counted(count, 'mistake')}; in {bot.contest.deck.title(game)}, move "
        f"{guess.move} had {guess.odds_in_words()}"
    )


def _forbidden_games(check: Check, bot: BotSummary, contest: Contest) -> str | None:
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


def _later_faults(check: Check, bot: BotSummary) -> str | None:
    if check is not Check.NO_FAULTS or not (later := sorted(bot.sheet.later_faults)):
        return None
    return f"it had a fault after its fatal guess in game {in_runs(later, _GAMES_NAMED)}"


def _beyond_its_stop(check: Check, bot: BotSummary, contest: Contest) -> str | Message | None:
    if fault := bot.entry.late_fault:
        return f"it had a fault after its verdict: {fault}"
    if check is not Check.ALL_WINS:
        return None
    for stage in contest.stages:
        played = stage.games_up_to(contest.last_game(bot.name, stage))
        if stage.stop_rule and stage.settings.from_files and played < stage.games:
            hint = "it was stopped after {} of the {} boards; leave out {}"
            if stage.stop_rule is StopRule.UNTIL_DECIDED:
                hint = "it was stopped after {} of the {} boards; play on with {}"
                return Message(hint, played, stage.games, Option("require", check.value))
            return Message(hint, played, stage.games, Option(stage.stop_rule))
    return None


def _has_games_left(bot: BotSummary) -> str | None:
    return f"{bot.name} has games left to play; finish the tournament" if bot.games_left else None


def _against_the_baseline(check: Check, bot: BotSummary, summary: Summary) -> str | Message | None:
    if not summary.comparison_count:  # Each stage was decided for itself, so it must hold in each.
        for part in summary.parts:
            if why := _against_the_baseline(check, bot, part):
                return Message("{}: {}", part.contest.stages[0].name, why)
        return None
    pair = next(pair for pair in summary.main_comparisons if pair.a == bot.name)
    for each in sorted(map(summary.bot, (pair.a, pair.b)), key=lambda each: each.rank):
        # Anything beats a baseline that cannot run, and is no worse than one that is as broken.
        if each.entry.withdrawal:
            return f"{each.name} was withdrawn: {each.entry.withdrawal.cause}"
        if pair.is_provisional and each.games_left:
            return _has_games_left(each)
    if check in CHECKS_OF_TIME:
        if pair.times and pair.times.are_below(BOUNDS[check]):
            return None
        return time_phrases.shortfall(pair, BOUNDS[check])
    if check is Check.BETTER:
        return None if pair.winner == bot.name else verdicts.verdict(pair)
    if pair.is_no_worse:
        return None
    verb = "is" if pair.is_worse else "may be"
    margin = counted(summary.judging.margin, "point")
    return f"it {verb} worse by more than {margin}: {verdicts.verdict(pair)}"


def success(checks: Iterable[str], summary: Summary) -> str:
    games = counted(sum(bot.sheet.games for bot in _held(summary)), "game")
    return f"required, and shown to hold: {', '.join(checks)} (by {games})"
