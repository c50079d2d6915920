"""Tells an author what an edit did: a new version of a bot against the old one."""

from collections.abc import Iterator
from heapq import nlargest

from maifi_udp.system.shell import as_a_command
from maifi_udp.text.wording import counted
from maifi_udp.tournament.errors import CannotRunError
from maifi_udp.tournament.model.judging import Verdict
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import time_phrases, verdicts
from maifi_udp.tournament.summary.comparisons import Comparison
from maifi_udp.tournament.summary.summary import Summary

_GAMES_NAMED = 3


def on_an_edit(summary: Summary) -> Iterator[str]:
    """The summary is of two bots, and the old one is its baseline.

    It raises `CannotRunError` if either could not go on playing.
    """
    (pair,) = summary.main_comparisons
    for bot in summary.bots:
        if withdrawal := bot.entry.withdrawal:  # Its forfeits say nothing of its strength.
            raise CannotRunError(f"{bot.name} was withdrawn: {withdrawal.cause}", bots=[bot.name])
    yield _on_strength(summary, pair)
    unknown = f"Whether {pair.a} is faster is not known, since {time_phrases.shortfall(pair, 1)}"
    yield f"{time_phrases.verdict(summary, pair) or unknown}."
    yield from verdicts.on_boards_from_files(summary.contest)
    if summary.twins[pair.a]:
        yield "They made the same moves in every game, so the edit changed none, or was not built."
    for bot in summary.bots:
        if faults := list(bot.sheet.games_ending(*FAULTS)):
            yield f"{bot.name} crashed or ran out of time in {counted(len(faults), 'game')}:"
            yield f"    {_replay(summary, bot.name, faults[0])}"
    if contrasts := list(_contrasts(summary, pair)):
        yield "\nThey differ most in these games:"
        yield from contrasts


def _on_strength(summary: Summary, pair: Comparison) -> str:
    unit = verdicts.unit_in_a_report(summary)
    low, high, _ = verdicts.points(pair.ci95, pair.margin, unit=unit)
    finding = {
        Verdict.A: "is stronger than",
        Verdict.B: "is weaker than",
        Verdict.WITHIN_MARGIN: "is about as strong as",
    }.get(pair.verdict, "is not shown to be stronger or weaker than")
    evidence = f"95% interval, from {counted(pair.games, 'game')}"
    return f"{pair.a} {finding} {pair.b}: its lead is {low} to {high} {unit.many} ({evidence})."


def _contrasts(summary: Summary, pair: Comparison) -> Iterator[str]:
    """The greatest losses and gains take turns, and a loss comes first, since it teaches more."""
    new, old = (_scores(summary, name) for name in (pair.a, pair.b))
    leads = {game: new[game] - old[game] for game in sorted(new.keys() & old.keys())}
    losses, gains = (
        nlargest(
            _GAMES_NAMED, (g for g in leads if sign * leads[g] > 0), key=lambda g: abs(leads[g])
        )
        for sign in (-1, 1)
    )
    for game in [*losses[:1], *gains[:1], *losses[1:], *gains[1:]][:_GAMES_NAMED]:
        yield f"  game {game}: {pair.a} scored {new[game]:.2f}, and {pair.b} {old[game]:.2f}"
        yield f"    {_replay(summary, pair.a, game)}"


def _scores(summary: Summary, name: str) -> dict[int, float]:
    """Of the games that it has played."""
    sheet = summary.contest.sheets[name]
    games = range(1, sheet.last_played + 1)
    wins = (float(sheet.outcome(game) is Outcome.WON) for game in games)
    scores = sheet.scores(games) if summary.contest.settings.is_graded else wins
    return {
        game: score
        for game, score in zip(games, scores, strict=False)
        if sheet.outcome(game) not in (None, Outcome.FORFEIT)
    }


def _replay(summary: Summary, name: str, game: int) -> str:
    path = str(summary.file.path)
    return as_a_command(["maifi-udp", "replay", path, "--bot", name, "--game", str(game)])
