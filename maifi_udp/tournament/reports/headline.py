"""A report's title, and the one sentence that says who won, by how much and how surely."""

from maifi_udp.text.wording import counted, in_digits, listed
from maifi_udp.tournament.model.judging import StopRule
from maifi_udp.tournament.model.race import RaceState
from maifi_udp.tournament.reports import phrases, verdicts
from maifi_udp.tournament.reports.rounds import result_in_a_paragraph
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.summary import Summary

_MOST_NAMED = 3


def title(names: list[str], *, is_a_match: bool) -> str:
    if len(names) == 1:
        return f"How {names[0]} played"
    if len(names) == 2:
        return " against ".join(names)
    return f"A {'match' if is_a_match else 'tournament'} of {_several(names)}"


def on_one_bot(summary: Summary, bot: BotSummary) -> str:
    """A sentence that names no other bot."""
    contest = summary.contest
    score = _score(bot)
    if not bot.games:
        return f"{bot.name} has played no game yet."
    if bot.only_forfeits and bot.entry.withdrawal:
        return f"{bot.name} forfeits every game: {bot.entry.withdrawal.cause}."
    so_far = "" if summary.is_complete else "So far, "
    if len(summary.bots) == 1:
        if contest.draws_boards and not shows_points(contest):
            score += f" (95% interval {phrases.mean_score(bot)[1]})"
        return f"{so_far}{bot.name} has {score}."
    verb = "shares rank" if summary.shares_its_rank(bot) else "ranks"
    doubt = "; that can change, since games remain" if so_far else ""
    place = f"{in_digits(bot.rank)} of {in_digits(len(summary.bots))}"
    return f"{so_far}{bot.name} {verb} {place}, with {score}{doubt}."


def on_the_winner(summary: Summary) -> str:
    bots = summary.bots
    if summary.contest.is_a_match and summary.is_complete:
        return result_in_a_paragraph(summary)
    if len(bots) == 1:
        return on_one_bot(summary, bots[0])
    if not any(bot.sheet.played() for bot in bots):
        return "No bot could play." if summary.is_complete else "No bot has played a game yet."
    leader, runner_up, *_ = bots
    if summary.final and summary.race:
        return _on_the_race(summary, summary.race)
    if summary.games_in_common == 0:
        return "The bots have no game in common yet."
    if summary.shares_its_rank(leader):
        tied = [bot.name for bot in bots if bot.rank == 1]
        who = listed(tied) if len(tied) > _MOST_NAMED else _several(tied)
        if not summary.is_complete:
            return f"So far, {who} are level in the games that they have in common."
        return f"{who} share first place, each with {_score(leader)}."
    pair = next((p for p in summary.main_comparisons if leader.name in (p.a, p.b)), None)
    if pair is None or not pair.games:
        is_by_stage = summary.parts and summary.contest.stop_rule is StopRule.UNTIL_DECIDED
        ending = "; each stage has its own verdict." if is_by_stage else "."
        return _place(summary, is_clear=False) + ending
    met_the_runner_up = runner_up.name in (pair.a, pair.b)
    place = _place(summary, is_clear=met_the_runner_up and pair.winner == leader.name)
    lead, certainty = verdicts.lead_and_certainty(summary, pair)
    if summary.is_complete and not met_the_runner_up:
        certainty += f", but it was not compared with the runner-up {runner_up.name}"
    return f"{place}, {lead}; {certainty}."


def _several(names: list[str]) -> str:
    if 1 < len(names) <= _MOST_NAMED:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return counted(len(names), "bot")


def _place(summary: Summary, *, is_clear: bool) -> str:
    leader = summary.bots[0]
    if summary.games_in_common:
        return f"So far, {leader.name} leads on {verdicts.in_common(summary)}"
    if not summary.is_complete:
        return f"So far, {leader.name} leads with {_score(leader)}"
    return f"{leader.name} {'wins' if is_clear else 'comes first'} with {_score(leader)}"


def _on_the_race(summary: Summary, race: RaceState) -> str:
    """A sentence for the race, and one for its final, which is told from the best bot's side."""
    (pair,) = summary.main_comparisons
    leader = race.left[0]
    first = summary.bots[0].name
    verb = "led" if race.reached_its_cap else "won"
    result = f"{leader} {verb} the race, after {counted(race.games, 'game')}."
    if summary.best is None:
        return f"{result} It was then withdrawn, so no bot is named the best."
    if not pair.games:
        return f"{result} The final has yet to be played."
    lead, certainty = verdicts.lead_and_certainty(summary, pair)
    so_far = "so far" if pair.is_provisional else f"on {counted(pair.games, 'fresh board')}"
    return f"{result} In the final {so_far}, {first} is {lead}; {certainty}."


def _score(bot: BotSummary) -> str:
    contest = bot.contest
    if shows_points(contest) and contest.games_left(bot.name):
        return f"{counted(bot.points, 'point')} from {counted(bot.sheet.games, 'game')}"
    if shows_points(contest):
        return f"{in_digits(bot.points)} of {counted(contest.most_points, 'point')}"
    article = "an estimated" if contest.is_scored_by_the_odds else "a"
    return f"{article} {phrases.name_of_the_mean(contest)} of {phrases.mean_score(bot)[0]}"
