"""Holds the standings to `--require`. A check fails unless the games show that it holds."""

from collections.abc import Iterable, Iterator
from itertools import islice

from maifi_udp.text.wording import counted, in_runs
from maifi_udp.tournament.analysis.review import CERTAIN_MISTAKES, Review
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import CHECKS_AGAINST_THE_BASELINE, CHECKS_OF_TIME, Check
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import phrases, reviews, time_phrases
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standing, Standings
from maifi_udp.tournament.storage.reader import ResultsFile

_GAMES_NAMED = 5
_FORBIDDEN: dict[Check, list[Outcome]] = {
    Check.NO_FAULTS: [*FAULTS, Outcome.FORFEIT],
    Check.ALL_WINS: [outcome for outcome in Outcome if outcome is not Outcome.WON],
}


def failures(checks: Iterable[str], standings: Standings, file: ResultsFile) -> Iterator[str]:
    """A line for each check and bot that fails."""
    for check in dict.fromkeys(map(Check, checks)):
        if standings.race and standings.race.final is None:
            yield f"--require {check} fails: the race is not over; finish the tournament"
        for bot in _held(standings):
            if check in CHECKS_AGAINST_THE_BASELINE:
                why = _against_the_baseline(check, bot, standings)
            elif check is Check.NO_MISTAKES:
                why = _mistakes(bot, file) or _has_games_left(bot, standings.contest)
            else:
                whys = _forbidden_games(check, bot, standings.contest), _later_faults(check, bot)
                why = "; ".join(filter(None, whys)) or _beyond_its_stop(
                    check, bot, standings.contest
                )
                why = why or _has_games_left(bot, standings.contest)
            if why:
                yield f"--require {check} fails for {bot.name}: {why}"


def _held(standings: Standings) -> list[Standing]:
    """The baseline is held to no check, and nor are the losers of a race."""
    if standings.race:
        return [standings.bot(pair.a) for pair in standings.pairs]
    return [bot for bot in standings.bots if bot.name != standings.judging.baseline]


def _mistakes(bot: Standing, file: ResultsFile) -> str | None:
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
        + "".join(f"; {each}" for each in reviews.on_the_core())
    )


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


def _later_faults(check: Check, bot: Standing) -> str | None:
    if check is not Check.NO_FAULTS or not (later := sorted(bot.sheet.later_faults)):
        return None
    return f"it had a fault after its fatal guess in game {in_runs(later, _GAMES_NAMED)}"


def _beyond_its_stop(check: Check, bot: Standing, contest: Contest) -> str | None:
    if fault := bot.entry.late_fault:
        return f"it had a fault after its verdict: {fault}"
    for stage in contest.stages if check is Check.ALL_WINS else ():
        played = stage.games_up_to(contest.last_game(bot.name, stage))
        if stage.terms.from_files and played < stage.games:
            boards = f"{played} of the {stage.games} boards"
            return f"it was stopped after {boards}; leave out {contest.judging.stop_flag}"
    return None


def _has_games_left(bot: Standing, contest: Contest) -> str | None:
    is_unfinished = contest.games_left(bot.name) > 0
    return f"{bot.name} has games left to play; finish the tournament" if is_unfinished else None


def _against_the_baseline(check: Check, bot: Standing, standings: Standings) -> str | None:
    if not standings.pairs:  # Each stage was decided for itself, so it must hold in each.
        whys = ((part, _against_the_baseline(check, bot, part)) for part in standings.parts)
        return next((f"{part.contest.stages[0].name}: {why}" for part, why in whys if why), None)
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
    margin, verdict = (
        standings.judging.margin,
        phrases.verdict(pair, can_go_on=not (standings.parts or standings.race)),
    )
    if check is Check.BETTER:
        return None if pair.verdict is Verdict.A else verdict
    (low, high), more = pair.ci95, f"by more than {counted(margin, 'point')}"
    if low > -margin / 100:
        return None
    return f"it {'is' if high < -margin / 100 else 'may be'} worse {more}: {verdict}"


def success(checks: Iterable[str], standings: Standings) -> str:
    games = counted(sum(bot.sheet.games for bot in _held(standings)), "game")
    return f"required, and shown to hold: {', '.join(checks)} (by {games})"
